import math

import pytest
from fleet.labs import CALIBRATED, fleet_with

from firmware_bridge import Calibration, calibration_path
from odrace_ros import run
from odrace_ros.errors import InputError
from odrace_ros.fleet.file import fleet_of, read_fleet
from odrace_ros.fleet.fitting import calibration_steps, fit
from odrace_ros.fleet.ports import load_calibration

CLEAN = """gate: tracker
arena_size: 1.5
robots:
  epuck_0: {port: /dev/rfcomm0, marker: 7, start: [0.2, 0.3, 90]}
  epuck_1: {port: /dev/rfcomm1, marker: 8}
"""
AS_SAVED = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "comments": "---\n# Our lab\n\n" + CLEAN.replace("\n", "   # note\n\n") + "tracker:\n#  frame: world\n",
    "quoted": CLEAN.replace("1.5", '"1.5"').replace("/dev/rfcomm1", "' /dev/rfcomm1 '"),
    "capitals": 'version: "1"\n' + CLEAN.replace("tracker", "Tracker"),
    "leading zero": CLEAN.replace("marker: 8", "marker: 08"),
    "named start": CLEAN.replace("[0.2, 0.3, 90]", "{x: .2, y: 3e-1, degrees: 90}"),
    "another order": "\n".join(CLEAN.splitlines()[index] for index in (2, 4, 3, 1, 0)),
}


def read(folder, text):
    (folder / "fleet.yaml").write_bytes(text.encode())
    return read_fleet(folder / "fleet.yaml")


@pytest.mark.parametrize("text", AS_SAVED.values(), ids=AS_SAVED)
def test_a_file_as_people_save_it(tmp_path, text):
    fleet = read(tmp_path, text)
    assert fleet == read(tmp_path, CLEAN)
    assert [robot.port for robot in fleet.members] == ["/dev/rfcomm0", "/dev/rfcomm1"]
    assert fleet.members[0].start.pose == (0.2, 0.3, math.pi / 2)
    assert fleet.pose_topic(1) == "/tracker/marker_8/pose"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("gate: tracker", "gate: camera", "'proximity', 'range_bearing' or 'tracker'"),
        ("gate:", "version: 2\ngate:", "version"),
        ("arena_size", "arena-size", "nearest valid one is 'arena_size'"),
        ("1.5", "1,5", "arena_size"),
        ("epuck_1", "epuck_0", "repeated"),
        ("epuck_1", "epuck_2", "epuck_0 to epuck_1"),
        ("rfcomm1", "rfcomm0", "same port"),
        ("marker: 8", "marker: '7'", "same marker"),
        (", marker: 8", "", "epuck_1.marker is missing"),
        ("marker: 8", "marker: 8, host: desk", "epuck_0.host is missing"),
        ("marker: 8", "marker: a-b", "no ROS topic"),
        ("0.2, 0.3, 90", "0,2, 0,3, 90", "start"),
        ("90", "nan", "finite"),
        ("  epuck_1", "\tepuck_1", "line 5"),
        ("  epuck", "  - epuck", "a line for each robot"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, CLEAN.replace(old, new))


def test_hosts():
    fleet = read_fleet("fleet-tracked")
    assert (fleet.hosts, list(fleet.robots_on("shelf")), fleet.is_local) == (["desk", "shelf"], [2, 3], False)
    assert fleet.robot_at("/dev/rfcomm0", "shelf") == 2
    with pytest.raises(InputError, match="--host: desk, shelf"):
        fleet.host_named(None)


def test_ports_alone_are_a_fleet_that_stays_on_this_machine():
    fleet = fleet_of(None, ["/dev/rfcomm0", "/dev/rfcomm1", "/dev/rfcomm2"])
    assert (fleet.robots, fleet.gate, fleet.is_local) == (read_fleet("fleet").robots, "proximity", True)
    for file, ports in ((None, []), ("fleet", ["a"]), (None, ["a", "a"])):
        with pytest.raises(InputError, match="--port"):
            fleet_of(file, ports)


@pytest.mark.parametrize(
    ("gate", "task", "layout", "steps"),
    [
        ("proximity", "phototaxis", "onboard", ["dark", "light"]),
        ("range_bearing", "navigation", "onboard", ["dark", "board"]),
        ("tracker", "foraging", "paper", []),
    ],
)
def test_the_fleet_decides_the_layout_and_the_calibration(gate, task, layout, steps):
    fleet = fleet_with(gate=gate)
    spec = fit(fleet, task, {}, None, False)
    assert (spec.settings.robots, spec.settings.arena.size, spec.settings.robot.layout) == (3, 1.5, layout)
    assert calibration_steps(fleet, spec) == steps


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"task": "foraging"}, "cannot run on the `onboard`.*overhead camera"),
        ({"robot.layout": "paper"}, "lack the paper's"),
        ({"robots": 4}, "the fleet has 3"),
        ({"changes": [{"hour": 1, "swap_motors": True}]}, "real robot"),
    ],
)
def test_what_stock_robots_cannot_do_is_refused(overrides, message):
    with pytest.raises(InputError, match=message):
        fit(fleet_with(), None, overrides, None, False)


def test_a_controller_of_another_layout_is_refused():
    result = run(hours=0.001)
    with pytest.raises(InputError, match="was evolved for"):
        fit(fleet_with(), None, {"controller": str(result.folder)}, None, False)


def test_a_robot_must_be_calibrated_for_what_it_will_do(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    robot, path = fleet_with().members[0], calibration_path("port0")
    with pytest.raises(InputError, match="calibrate port0 --step=dark --step=light"):
        load_calibration(0, robot, ["dark", "light"])
    path.parent.mkdir(parents=True)
    path.write_text(Calibration(measured={"dark": "today"}).model_dump_json())
    with pytest.raises(InputError, match=r"port0 --step=light$"):
        load_calibration(0, robot, ["dark", "light"])
    path.write_text(CALIBRATED.model_dump_json())
    assert load_calibration(0, robot, ["dark", "light"]) == CALIBRATED
