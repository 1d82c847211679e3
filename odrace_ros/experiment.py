"""One experiment in the fast simulator, from settings to a result folder."""

from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from odrace_ros.interrupts import held_interrupts
from odrace_ros.results.result import Result
from odrace_ros.results.resuming import prepare
from odrace_ros.results.summary import gate_errors
from odrace_ros.results.tables import next_sample
from odrace_ros.results.writer import ResultWriter
from odrace_ros.simulation.logbook import take_samples
from odrace_ros.simulation.simulator import Simulator
from odrace_ros.simulation.spec import Spec

STEPS_AT_A_TIME = 500_000  # Between these, Python can show progress and notice Ctrl-C.


def run(
    config: str | Path | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    debug: bool = False,
    **settings: Any,
) -> Result:
    """Run an experiment: `run(task="foraging", hours=20, set={"arena.size": 4}).score`.

    Without `out`, the result's files last only as long as the Result. With `debug`, the task file runs uncompiled.
    """
    overrides = {
        key: str(value) if isinstance(value, Path) else value for key, value in (settings | dict(set or {})).items()
    }
    spec = prepare(config, overrides, None if out is None else Path(out), resume)
    if out is not None:
        return run_spec(spec, Path(out), resume, debug)
    scratch = TemporaryDirectory(prefix="odrace-")
    return Result(run_spec(spec, Path(scratch.name), debug=debug).folder, keeping=scratch)


def run_spec(
    spec: Spec, folder: Path, resume: bool = False, debug: bool = False, progress: Callable[[int], object] = int
) -> Result:
    """`progress` is told the cycle now and then. Ctrl-C and SIGTERM take effect once the run is saved."""
    simulator = Simulator(spec, debug)
    stage, agents = simulator.stage, simulator.agents
    state = stage.state() | {"agents": agents}
    with ResultWriter(folder, spec, "fast", resume) as writer, held_interrupts(not debug) as interrupted:
        if writer.resumed:
            writer.resumed.restore(state)
        stride = max(STEPS_AT_A_TIME // len(agents), 1)
        while stage.cycle < spec.settings.cycles and not interrupted.is_set():
            due = next_sample(spec.settings, stage.cycle)
            writer.add_events(simulator.advance(min(due, stage.cycle + stride)))
            if stage.cycle == due or interrupted.is_set():
                writer.add_samples(take_samples(agents, stage.cycle))
            if writer.checkpoint_is_due():
                writer.checkpoint(stage.cycle, state)
            progress(stage.cycle)
        writer.checkpoint(stage.cycle, state)
        return writer.conclude(agents, gate_errors(stage.world.arena))
