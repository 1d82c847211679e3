"""Missions on emulated e-pucks, on the wall clock."""

import math

import pytest
import yaml
from nodes.rigs import Program, needs_ros

from odrace_ros.errors import InputError
from odrace_ros.mission.record import MissionResult
from odrace_ros.swarm.mission import Mission, Request

pytestmark = needs_ros

# The emulator puts its robots at (0.375, 0.375) and (1.125, 0.375), and the starts given here are wrong on purpose.
SHORT = """
vehicles:
  - {x: 0.2, y: 1.3, speed: 0.11, ability: 0.5}
  - {x: 1.3, y: 1.3, speed: 0.11, ability: 0.5}
tasks:
  - {name: both, x: 0.75, y: 0.45, growth: 0.51, demand: 0.1}
"""


@pytest.mark.parametrize("options", [["--camera"], []], ids=["tracker", "odometry"])
def test_a_mission_completes_from_measured_poses(tmp_path, options):
    (tmp_path / "short.yaml").write_text(SHORT)
    with Program(tmp_path, "odrace_ros", "epuck", "emulate", "--robots=2", *options) as emulator:
        emulator.wait_for((tmp_path / "emulated" / "fleet.yaml").exists)
        arguments = ("short.yaml", "--body=epuck", "--fleet=emulated/fleet.yaml", "--out=out", "--json")
        with Program(tmp_path, "odrace_ros", "mission", *arguments, "--processes=1") as program:
            assert program.finish().facts["tasks_done"] == 1
    first, *_, last = MissionResult.read(tmp_path / "out").frames(tmp_path / "out")
    assert [*first["poses"][0][:2], *first["poses"][1][:2]] == pytest.approx([0.375, 0.375, 1.125, 0.375], abs=0.01)
    assert all(math.dist(pose[:2], (0.75, 0.45)) < 0.21 for pose in last["poses"])


@pytest.mark.parametrize(
    ("fleet", "options", "message"),
    [
        ({"robots": {"epuck_0": {"port": "a", "start": [1, 1]}}}, {}, "2 vehicles, and the fleet 1"),
        ({"robots": {"epuck_0": "a", "epuck_1": "b"}}, {}, "needs poses"),
        ({"arena_size": None}, {}, "arena_size"),
        ({}, {"arena": 3}, "differs"),
        ({}, {"speed": 2}, "for simulations"),
    ],
)
def test_a_fleet_that_cannot_run_the_mission_is_refused(tmp_path, fleet, options, message):
    robots = {f"epuck_{robot}": {"port": f"port{robot}", "start": [robot / 2 + 0.2, 1]} for robot in range(2)}
    (tmp_path / "fleet.yaml").write_text(yaml.safe_dump({"arena_size": 1.5, "robots": robots} | fleet))
    (tmp_path / "short.yaml").write_text(SHORT)
    with pytest.raises(InputError, match=message):
        Mission(Request(instance=str(tmp_path / "short.yaml"), body="epuck", fleet=tmp_path / "fleet.yaml", **options))
