import re
import signal

import pytest
from bodies.rigs import SIMULATORS, webots_at_hand
from nodes.rigs import LIVELY, as_options, fill_disk, needs_ros, probe_on, swarm

import odrace_ros
from odrace_ros import Result
from odrace_ros.odneat.packets import open_envelope

pytestmark = needs_ros
OFTEN = LIVELY | {"record.checkpoint_seconds": 0.2}


def saved_cycle(folder):
    return Result(folder / "out").manifest.cycle if (folder / "out" / "run.json").exists() else 0


def wait_for_progress(program, folder, cycles=30):
    start = saved_cycle(folder)
    program.wait_for(lambda: saved_cycle(folder) >= start + cycles)
    program.family()


def test_ctrl_c_kill_9_and_a_full_disk_lose_nothing_and_leave_nothing(tmp_path):
    def resumed():
        return swarm(tmp_path, "--resume", "--processes=1", "--speed=20", *as_options(OFTEN))

    with resumed() as program:
        wait_for_progress(program, tmp_path)
        program.press_ctrl_c()
        assert "--resume" in program.finish(130).errors
    assert Result(tmp_path / "out").robot_steps == LIVELY["robots"] * saved_cycle(tmp_path)
    with resumed() as program:
        wait_for_progress(program, tmp_path)
        program.child("odrace_ros.nodes.body").kill()
        assert "killed by signal 9. Continue with" in program.finish(1).errors
    with resumed() as program:
        wait_for_progress(program, tmp_path)
        fill_disk(*program.family())
        assert re.search(r"out/\S+: File too large\n.*Continue with", program.finish(1).errors)
    with resumed() as program:
        wait_for_progress(program, tmp_path)
        program.process.kill()
        program.finish(-signal.SIGKILL)

    hours = (saved_cycle(tmp_path) + 200) / 36_000
    assert odrace_ros.run(out=tmp_path / "out", resume=True, hours=hours).digest == (
        odrace_ros.run(set=LIVELY, hours=hours).digest
    )


def test_a_node_that_dies_or_stalls_rejoins_with_its_population(tmp_path):
    from odrace_ros.nodes.topics import IR_TX

    starving = {"task": "foraging", "parameters.upkeep": -1, "parameters.reward_item": 0}
    settings = OFTEN | starving | {"robots": 2, "record.sample_cycles": 4}
    with swarm(tmp_path, "--speed=10", "--timeout=4", *as_options(settings)) as program:
        wait_for_progress(program, tmp_path, 150)
        for fault in (signal.SIGKILL, signal.SIGSTOP):
            node, said = program.child("odrace_ros.nodes.agent", "1"), len(program.errors)
            node.send_signal(fault)
            program.wait_for(lambda said=said: "epuck_1 does not answer" in program.errors[said:])
            if fault == signal.SIGSTOP:
                wait_for_progress(program, tmp_path)
                node.resume()
            program.wait_for(lambda said=said: "epuck_1 has rejoined" in program.errors[said:])
            wait_for_progress(program, tmp_path)
        with probe_on(program.domain) as probe:
            sent = probe.collect(IR_TX, 1)
            probe.wait_until(lambda: any(open_envelope(bytes(message.data)).broadcast for message in sent))
        program.press_ctrl_c()
        program.finish(130)

    result = Result(tmp_path / "out")
    assert not result.manifest.repeatable and result.timeouts >= 2
    assert [frame["cycle"] for frame in result.frames()][-1] == result.manifest.cycle - 1
    rows = result.series.query("robot == 1 and cycle >= 140")
    assert rows.population.min() > 5
    assert rows.cycles_run.is_monotonic_increasing and rows.controllers.is_monotonic_increasing
    assert rows.cycles_run.iloc[-1] <= result.manifest.cycle - 30


@pytest.mark.parametrize("body", SIMULATORS)
def test_a_simulator_that_dies_is_one_message_and_the_run_can_go_on(tmp_path, body):
    changes = [{"hour": 0.0002, "robots": [1], "present": False}, {"hour": 0.0004, "robots": [1], "present": True}]
    common = (f"--body={body}", "--processes=1", "--resume", *as_options(OFTEN | {"robots": 2, "changes": changes}))
    with webots_at_hand():
        with swarm(tmp_path, *common) as program:
            wait_for_progress(program, tmp_path)
            (simulator,) = program.child("odrace_ros.nodes.body").children()
            simulator.kill()
            (message,) = (line for line in program.finish(1).errors.splitlines() if "stopped unexpectedly" in line)
        assert "populations are saved" in message
        assert (tmp_path / "out" / "populations" / "epuck_1.json").exists()
        cut = saved_cycle(tmp_path)
        with swarm(tmp_path, *common, f"--hours={(cut + 10) / 36_000}") as program:
            assert program.finish().facts["finished"]

    frames = list(Result(tmp_path / "out").frames())
    assert [frame["cycle"] for frame in frames] == list(range(cut + 10))
    poses = [frame["poses"] for frame in frames]
    assert poses[10][1] is None and poses[0][0] != poses[cut][0]
    for cycle in (15, cut + 1):  # After a robot has joined, and after the resume.
        assert poses[cycle][1][:2] == pytest.approx(poses[cycle - 1][1][:2], abs=0.03)
