"""Whole experiments: launchers, bridges, the gate and the unchanged agents, on emulated robots."""

import json
from contextlib import suppress
from itertools import pairwise

import psutil
import pytest
from fleet.labs import camera_over, lab_in
from nodes.rigs import Program, fill_disk, needs_ros, probe_on, swarm

from odrace_ros.fleet.log import read_log
from odrace_ros.odneat.packets import open_envelope
from odrace_ros.results.result import Result

pytestmark = needs_ros


def launcher(folder, *arguments):
    """This variant broadcasts from its first cycle."""
    return swarm(folder, "--body=epuck", "--variant=racing-ppc-norem", "--processes=1", *arguments)


def let_pass(probe, messages, count):
    goal = len(messages) + count
    probe.wait_until(lambda: len(messages) >= goal)


@pytest.mark.parametrize("gate", ["proximity", "range_bearing", "tracker"])
def test_only_robots_that_meet_exchange_genomes(tmp_path, gate):
    from odrace_ros.nodes import fleet_topics, topics

    with (
        lab_in(tmp_path, gate=gate) as lab,
        launcher(tmp_path, f"--fleet={lab.file}", "--set=infrared.hold=9999", "--set=infrared.onset=50") as run,
        probe_on(lab.domain) as probe,
    ):
        camera_over(lab, probe)
        lights = probe.collect(fleet_topics.LIGHTS)
        heard = [probe.collect(topics.IR_RX, robot) for robot in range(3)]
        let_pass(probe, probe.collect(topics.IR_TX, 2), 8)
        assert not any(heard)
        with lab.emulator.robot(0):
            lab.table.onboard[:2, 0], lab.table.places[1] = 0.5, (0.3, 0.5)
        probe.wait_until(lambda: min(map(len, heard[:2])) >= 3 and lights)
        run.press_ctrl_c()
        run.finish(130)
        assert not lab.moving()
    assert [{open_envelope(packet.data.tobytes()).sender for packet in own} for own in heard] == [{1}, {0}, set()]
    result = Result(tmp_path / "out")
    assert (result.manifest.body, result.manifest.gate) == ("epuck", gate)
    assert (result.series.groupby("robot")["genomes_received"].max() > 0).tolist() == [True, True, False]
    assert {tuple(pair) for line in read_log(result.folder, "cycle") for pair in line["passed"]} == {(0, 1), (1, 0)}
    (light,) = lights[0].poses
    assert next(result.frames())["scenery"]["light"][0][:2] == [light.position.x, light.position.y]


class Watch:
    """What the gate says of each robot, which is its agent's own account."""

    def __init__(self, probe):
        from odrace_ros.nodes.fleet_topics import STATUS

        self._probe, self._messages = probe, probe.collect(STATUS)
        probe.wait_until(lambda: self._messages)

    def row(self, robot):
        return json.loads(self._messages[-1].data)["robots"][robot]

    def assert_frozen(self, robot, reason):
        self._probe.wait_until(lambda: reason in str(self.row(robot)["holds"]))
        let_pass(self._probe, self._messages, 2)
        before = self.row(robot)
        let_pass(self._probe, self._messages, 2)
        for name in ("energy", "fitness", "age", "criterion", "cycles_run", "controllers", "aborts"):
            assert self.row(robot)[name] == before[name]


def kill_bridge(run):
    """Its successor is held back, since that would stop the wheels too."""
    bridge = run.child("odrace_ros.nodes.bridge")
    bridge.kill()

    def successor():
        with suppress(ValueError, psutil.Error):
            return (child := run.child("odrace_ros.nodes.bridge")) != bridge and child

    (following := run.wait_for(successor)).suspend()
    return following


def test_holds_and_stops_on_two_hosts(tmp_path, odrace):
    with (
        lab_in(tmp_path, 2, hosts=["desk", "shelf"]) as lab,
        launcher(tmp_path / "desk", f"--fleet={lab.file}", "--host=desk") as desk,
        launcher(tmp_path / "shelf", f"--fleet={lab.file}", "--host=shelf") as shelf,
        probe_on(lab.domain) as probe,
    ):

        def order(*words):
            done = odrace("epuck", *words, f"--fleet={lab.file}", "--wait=200")
            assert done.returncode == 0, done.stderr

        def wait_for_moving(*robots):
            probe.wait_until(lambda: lab.moving() == set(robots))

        watch = Watch(probe)
        wait_for_moving(0, 1)
        order("pause", "epuck_1")
        steps = watch.row(0)["cycles_run"]
        watch.assert_frozen(1, "paused")
        probe.wait_until(lambda: watch.row(0)["cycles_run"] > steps and "epuck_1 is frozen: paused" in desk.errors)
        wait_for_moving(0)
        order("pause", "epuck_1", "--release")

        wait_for_moving(0, 1)
        successor = kill_bridge(shelf)
        wait_for_moving(0)
        successor.resume()

        with lab.emulator.robot(0) as robot:
            robot.swap_battery(float("inf"))
        watch.assert_frozen(0, "disconnected")
        with lab.emulator.robot(0) as robot:
            robot.plug()
        wait_for_moving(0, 1)

        order("emergency")
        assert not lab.moving()
        watch.assert_frozen(1, "emergency stop")
        assert not lab.moving()
        order("emergency", "--release")
        wait_for_moving(0, 1)

        shelf.family()
        shelf.process.kill()
        wait_for_moving(0)


def test_a_simulation_beside_a_fleet_moves_no_real_wheel(tmp_path):
    from fleet.test_bridge import bridge_of

    from odrace_ros.nodes.fleet_topics import READINGS

    with lab_in(tmp_path, 1) as lab, bridge_of(lab, tmp_path), probe_on(lab.domain) as probe:
        reports = probe.collect(READINGS, 0)
        probe.wait_until(lambda: reports)
        same = {"ROS_DOMAIN_ID": str(lab.domain)}
        with swarm(tmp_path / "beside", "--robots=1", "--hours=0.001", "--speed=4", environment=same) as simulation:
            assert simulation.finish().facts["robot_steps"] == 36
        assert not lab.table.travelled.any()


def test_a_run_goes_on_by_robot_name(tmp_path, odrace):
    out = tmp_path / "out"
    with lab_in(tmp_path, 2) as lab:
        first, second = (f"--port={port}" for port in lab.emulator.ports)
        lab.table.onboard[0, 8] = 0.7
        with launcher(tmp_path, first, second, "--hours=0.0004", "--set=parameters.light_seconds=1") as run:
            assert run.finish().facts["gate"] == "proximity"
            assert "move the light to" in run.errors
        before = Result(out).series.groupby("robot").last()
        (out / "copies" / "epuck_1.state").replace(out / "agents" / "epuck_1.state")
        with launcher(tmp_path, second, first, "--hours=0.0008", "--resume") as run:
            run.finish()
    result = Result(out)
    after = result.series.groupby("robot").last()
    steps = after["cycles_run"] - before["cycles_run"]
    assert before["earned"][0] > 0 > before["earned"][1]
    assert (after["age"] - before["age"]).tolist() == steps.tolist()
    assert (after["earned"] - before["earned"]).tolist() == pytest.approx(steps * [-0.01, 0.7], rel=0.01)

    assert [line["cycle"] for line in read_log(out, "cycle")] == [frame["cycle"] for frame in result.frames()]
    assert [line["cycle"] for line in read_log(out, "start", "end")] == [0, 14, 14, 29]
    assert all(one["wall"] <= next_one["wall"] for one, next_one in pairwise(read_log(out, "cycle")))
    assert {"report", "calibration", "holds"} <= {line["kind"] for line in read_log(out)}
    places = [line["places"][0] for line in read_log(out, "lights")]
    assert len(set(map(tuple, places))) == 3
    for verb in ("report", "replay"):
        assert (done := odrace(verb, out)).returncode == 0, done.stderr


def test_a_full_disk_stops_the_wheels_and_the_run_can_go_on(tmp_path):
    out = tmp_path / "out"
    with lab_in(tmp_path, 2) as lab:
        with launcher(tmp_path, f"--fleet={lab.file}", "--set=record.checkpoint_seconds=0.3") as run:
            run.wait_for(lambda: lab.moving() and (out / "run.json").exists() and Result(out).manifest.cycle > 10)
            fill_disk(*run.family())
            assert "File too large" in run.finish(1).errors
        assert not lab.moving()
        saved = Result(out).checkpoint().cycle
        with launcher(tmp_path, "--resume", f"--hours={(saved + 10) / 36_000}") as run:
            assert run.finish().facts["finished"]
    assert Result(out).series.groupby("robot")["age"].last().min() > 10


def test_a_robot_that_is_off_is_named_and_nothing_is_written(tmp_path, odrace):
    with lab_in(tmp_path, 2) as lab:
        with lab.emulator.robot(1) as robot:
            robot.unplug()
        done = odrace("swarm", "--body=epuck", f"--fleet={lab.file}", "--out=out")
    assert done.returncode == 2
    assert "epuck_1 (" in done.stderr and "no such port" in done.stderr
    assert not (tmp_path / "out").exists()


def test_the_tracker_drive_finds_a_wrong_heading_offset(tmp_path, odrace):
    file = tmp_path / "emulated" / "fleet.yaml"
    with Program(tmp_path, "odrace_ros", "epuck", "emulate", "--robots=2", "--gate=tracker") as emulator:
        emulator.wait_for(file.exists)
        (tmp_path / "wrong.yaml").write_text(file.read_text().replace("frame: map", "heading_offset_degrees: 90"))
        done = odrace("epuck", "check", "epuck_1", "--fleet=wrong.yaml", "--cycles=1", "--json")
        emulator.process.terminate()
        emulator.finish()
    trial = json.loads(done.stdout)["tracker"]
    assert done.returncode == 1
    assert trial["scale"] == pytest.approx(1, abs=0.1)
    assert trial["faults"] == ["it drove -90 degrees off its heading; set heading_offset_degrees to 0"]
    assert not (file.parent / "epuck_0").is_symlink()
