"""A swarm over ROS goes through the very run of the fast simulator."""

from contextlib import ExitStack
from pathlib import Path

import pytest
from nodes.rigs import LIVELY, Program, as_options, needs_ros, swarm

import odrace_ros
from odrace_ros.results.resuming import prepare
from odrace_ros.swarm import run_swarm

pytestmark = needs_ros
ABSENCE = [{"hour": 0.004, "robots": [1], "present": False}, {"hour": 0.012, "robots": [1], "present": True}]


def test_three_swarms_at_once_each_match_the_fast_simulator(tmp_path):
    runs = {
        "phototaxis": (1, {"parameters.penalty": -0.1, "infrared.loss": 0.3, "changes": ABSENCE}),
        "foraging": (2, {"parameters.upkeep": -0.1}),
        "concurrent-foraging": (1, {"variant": "racing-ppc-rem"}),
    }
    settings = {task: LIVELY | {"task": task, "hours": 0.03} | extra for task, (_, extra) in runs.items()}
    with ExitStack() as stack:
        swarms = {
            task: stack.enter_context(swarm(tmp_path / task, f"--processes={processes}", *as_options(settings[task])))
            for task, (processes, _) in runs.items()
        }
        for task, program in swarms.items():
            facts, fast = program.finish().facts, odrace_ros.run(set=settings[task])
            assert fast.controllers > 20 and fast.clonings > 5 and "replacement" in set(fast.events.event)
            assert {key: facts[key] for key in fast.summary} == fast.summary
            over_ros = odrace_ros.Result(tmp_path / task / "out")
            assert over_ros.manifest.repeatable
            assert over_ros.series.equals(fast.series) and over_ros.events.equals(fast.events)
    assert len({program.domain for program in swarms.values()}) == 3


def test_champion_matches_the_fast_simulator_in_each_task(tmp_path):
    quick = {"variant": "champion", "hours": 0.06, "robots": 3, "arena.size": 0.7, "champion.batch": 100}
    quick |= {"champion.least_trial": 100, "champion.proof": 1, "champion.alarm": 1, "champion.step_spread": 2}
    quick |= {"changes": [*ABSENCE, {"hour": 0.04, "robots": [0], "swap_motors": True}]}
    with ExitStack() as stack:
        swarms = {
            task: stack.enter_context(swarm(tmp_path / task, "--processes=1", *as_options(quick | {"task": task})))
            for task in ("phototaxis", "foraging", "concurrent-foraging")
        }
        clonings = 0
        for task, program in swarms.items():
            facts, fast = program.finish().facts, odrace_ros.run(task=task, set=quick)
            assert fast.controllers > 10 and "promotion" in set(fast.events.event)
            assert {key: facts[key] for key in fast.summary} == fast.summary
            clonings += fast.clonings
    assert clonings > 0


def test_fifty_nodes_in_two_processes_continue_a_fast_run(tmp_path, monkeypatch):
    monkeypatch.delenv("ROS_DOMAIN_ID", raising=False)
    settings = LIVELY | {"robots": 50, "arena.size": 3, "infrared.range": 0.5}
    odrace_ros.run(set=settings, hours=0.01, out=tmp_path)
    spec = prepare(None, {"hours": 0.012}, tmp_path, resume=True)
    statuses = []
    result = run_swarm(spec, tmp_path, resume=True, processes=2, timeout=200, stamped=False, progress=statuses.append)
    assert result.digest == odrace_ros.run(set=settings, hours=0.012).digest
    assert (statuses[-1]["cycle"], len(statuses[-1]["robots"])) == (432, 50)


def test_the_launch_file_gives_the_same_run(tmp_path):
    pytest.importorskip("ros2launch")
    (tmp_path / "ros2.py").write_text("from ros2cli.cli import main\nraise SystemExit(main())\n")
    file = Path(__file__).parents[2] / "launch" / "swarm.launch.py"
    arguments = ("robots:=2", "hours:=0.01", "out:=out", "timeout:=200", "set:=arena.size=0.5 noise.wheels=0")
    with Program(tmp_path, "ros2", "launch", file, *arguments) as program:
        program.finish()
    fast = odrace_ros.run(robots=2, hours=0.01, set={"arena.size": 0.5, "noise.wheels": 0})
    assert odrace_ros.Result(tmp_path / "out").digest == fast.digest
