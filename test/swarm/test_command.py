import os
import subprocess
import sys

import pytest
from nodes.rigs import needs_ros
from rich.console import Console

from odrace_ros.cli._table import table_of
from odrace_ros.errors import OdraceError
from odrace_ros.nodes.domain import Domain
from odrace_ros.swarm.processes import Process, hosts
from odrace_ros.swarm.supervisor import Supervisor


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--body gazbo", "'gazebo'"),
        ("--speed fast", "speed"),
        ("--processes 0", "processes"),
        ("--gui", "rviz2"),
        ("--robots 201", "200 at most"),
    ],
)
def test_a_bad_option_exits_2_and_makes_no_folder(odrace, tmp_path, arguments, message):
    done = odrace("swarm", *arguments.split())
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())


def test_without_rclpy_it_says_how_to_get_it(tmp_path):
    hidden = "import sys; sys.modules['rclpy'] = None; from odrace_ros.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", hidden, "swarm"], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 1 and "pip install '.[ros]'" in done.stderr and "Traceback" not in done.stderr


@needs_ros
def test_a_missing_simulator_is_one_message(odrace):
    done = odrace("swarm", "--body=webots", env=os.environ | {"WEBOTS_HOME": ""})
    assert done.returncode == 1 and done.stderr.startswith("odrace: Webots is missing")


@pytest.mark.parametrize(("robots", "processes", "count"), [(5, None, 5), (50, 2, 2), (200, 24, 23), (3, 8, 3)])
def test_each_robot_has_one_host(robots, processes, count):
    listed = hosts("agent", range(robots), {}, processes)
    assert len(listed) == count
    assert [int(word) for host in listed for word in host.command if word.isdecimal()] == list(range(robots))


def test_a_process_that_keeps_failing_ends_the_run(tmp_path):
    leader = Process("leader", (sys.executable, "-c", "import time; time.sleep(600)"), leads=True)
    lines = []
    with Domain() as domain, pytest.raises(OdraceError, match="flaky keeps failing: it ended with status 3"):
        Supervisor(domain, tmp_path, log=lines.append).run([leader, Process("flaky", ("sh", "-c", "echo oh; exit 3"))])
    assert lines.count("oh") == 6


def test_the_table_has_a_row_a_robot_as_far_as_they_fit():
    row = {"energy": 12.34, "fitness": 56.78, "age": 900, "controllers": 7, "genomes_received": 1234, "clonings": 3}
    robots = [row | {"robot": robot, "live": robot != 1, "present": True} for robot in range(5)]
    console = Console(width=100, record=True)
    console.print(table_of({"cycle": 18_000, "speed": 41.0, "robots": robots}, 36_000, most_rows=2))
    text = " ".join(console.export_text().split())
    assert text.startswith("0.500 of 1 h, 41.0 times real time")
    assert "epuck_0 12.3 56.780 90 7 1,234 3 epuck_1 (no node)" in text and text.endswith("and 3 more robots")
