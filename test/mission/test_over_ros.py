"""Missions with real processes."""

import json
from pathlib import Path

import pytest
from bodies.rigs import SIMULATORS, webots_at_hand
from mission.missions import Rehearsal, spec_of
from nodes.rigs import Program, needs_ros, probe_on
from PIL import Image

from odrace_ros.mission.record import MissionResult

pytestmark = needs_ros

PAIR = """
vehicles:
  - {x: 1, y: 1, speed: 0.11, ability: 0.1}
  - {x: 2, y: 1, speed: 0.11, ability: 0.1}
tasks:
  - {name: fire, x: 1.5, y: 2, growth: 0.15, demand: 1000}
"""


def mission(folder, *arguments):
    return Program(folder, "odrace_ros", "mission", "--out=out", "--json", "--evaluations=20000", *arguments)


def test_the_example_goes_as_in_one_process_and_replays(tmp_path, odrace):
    with mission(tmp_path, "config/mission.yaml", "--seed=1", "--timeout=200") as program:
        facts = program.finish().facts
    assert facts["tasks_done"] == 8 and facts["makespan"] == pytest.approx(facts["predicted_makespan"], rel=0.15)
    assert facts["makespan"] == Rehearsal(spec_of(seed=1)).run().makespan

    shown = json.loads(odrace("replay", "out", "--speed=200", "--json").stdout)
    with Image.open(tmp_path / shown["out"]) as gif:
        assert gif.n_frames == shown["frames"] == pytest.approx(facts["makespan"] / 10 + 1, abs=1)
    again = odrace("mission", "mission", "--out=out")
    assert again.returncode == 2 and "not empty" in again.stderr


@pytest.mark.parametrize("body", SIMULATORS)
def test_the_example_completes_in_a_simulator(tmp_path, body):
    with webots_at_hand(), mission(tmp_path, "mission", f"--body={body}", "--processes=1", "--timeout=200") as program:
        facts = program.finish().facts
    assert facts["tasks_done"] == 8 and facts["makespan"] == pytest.approx(facts["predicted_makespan"], rel=0.15)


def test_the_launch_file_runs_the_same_mission(tmp_path):
    pytest.importorskip("ros2launch")
    (tmp_path / "ros2.py").write_text("from ros2cli.cli import main\nraise SystemExit(main())\n")
    file = Path(__file__).parents[2] / "launch" / "mission.launch.py"
    arguments = ("out:=out", "timeout:=200", "evaluations:=20000", "seed:=2", "processes:=1")
    with Program(tmp_path, "ros2", "launch", file, *arguments) as program:
        program.finish()
    assert MissionResult.read(tmp_path / "out").facts()["makespan"] == Rehearsal(spec_of(seed=2)).run().makespan


def test_a_task_is_added_and_a_vehicle_killed_part_way(tmp_path):
    from std_msgs.msg import String

    from odrace_ros.nodes.mission_topics import ADD_TASK, PLAN, TASKS, VISIT_ORDER
    from odrace_ros.nodes.topics import MARKERS

    with mission(tmp_path, "mission", "--timeout=3", "--speed=60") as program, probe_on(program.domain) as probe:
        plans, tasks, markers = (probe.collect(topic) for topic in (PLAN, TASKS, MARKERS))
        orders, adding = probe.collect(VISIT_ORDER, 4), ADD_TASK.publisher(probe.node)
        program.wait_for(lambda: len(program.process.children()) == 6)
        victim = program.child("odrace_ros.nodes.vehicle", "4")
        victim.suspend()  # The mission does not start without it, so it cannot outrun this test.
        probe.wait_until(adding.get_subscription_count)
        victim.resume()
        program.wait_for(lambda: "plan 1" in program.errors)
        victim.kill()
        for text in ("{x: 99}", "{name: spark, x: 2, y: 1, growth: 0.01, demand: 0.5}"):
            adding.publish(String(data=text))
        probe.wait_until(lambda: tasks and json.loads(tasks[-1].data)["tasks"][-1]["name"] == "spark")
        probe.wait_until(lambda: plans and "silent" in json.loads(plans[-1].data)["reason"])
        probe.wait_until(lambda: orders and not orders[-1].data)
        probe.wait_until(lambda: any("spark" in marker.text for message in markers for marker in message.markers))
        assert program.finish().facts["tasks_done"] == 9
    assert {"refused", "added", "silent"} < {event["event"] for event in MissionResult.read(tmp_path / "out").events}


def test_survivors_that_cannot_finish_say_so_and_stop(tmp_path):
    (tmp_path / "pair.yaml").write_text(PAIR)
    with mission(tmp_path, "pair.yaml", "--timeout=2") as program:
        program.wait_for(lambda: "plan 1" in program.errors)
        program.child("odrace_ros.nodes.vehicle", "1").kill()
        facts = program.finish(1).facts
    assert "cannot finish: no plan can finish task 'fire'" in program.errors
    assert facts["makespan"] is None and facts["tasks_done"] == 0


def test_ctrl_c_keeps_the_mission_so_far(tmp_path):
    (tmp_path / "pair.yaml").write_text(PAIR)
    with mission(tmp_path, "pair.yaml", "--processes=1", "--timeout=200") as program:
        program.wait_for(lambda: "plan 1" in program.errors)
        program.press_ctrl_c()
        program.finish(130)
    result = MissionResult.read(tmp_path / "out")
    assert result.plans and len(list(result.frames(tmp_path / "out"))) == result.cycles


@pytest.mark.parametrize(
    ("option", "message"),
    [("--body=epuck", "--fleet"), ("--solver=deeda", "de-eda"), ("--service-radius=0.05", "'depot'")],
)
def test_a_bad_request_is_one_message_and_leaves_nothing(tmp_path, odrace, option, message):
    ended = odrace("mission", "mission", option)
    assert ended.returncode == 2 and message in ended.stderr and "Traceback" not in ended.stderr
    assert not list(tmp_path.iterdir())
