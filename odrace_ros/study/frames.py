"""Where a replay's frames come from: the run simulated again, or else its recording."""

from collections.abc import Iterable, Iterator

import numpy as np

from odrace_ros.errors import InputError
from odrace_ros.results.recording import RECORDING, Frame, frame_of
from odrace_ros.results.result import Result
from odrace_ros.simulation.simulator import Simulator
from odrace_ros.simulation.spec import code_hash
from odrace_ros.simulation.stage import Stage


def is_simulated(result: Result) -> bool:
    return result.manifest.repeatable or not result.manifest.journals.get(RECORDING)


def frames_of(result: Result, cycles: range) -> Iterator[Frame]:
    """May raise after its last frame, so keep nothing until then."""
    if not is_simulated(result):
        yield from recorded(result.frames(), cycles)
        return
    simulator = Simulator(result.spec)
    yield from simulated(simulator, cycles)
    if not (result.manifest.repeatable and result.manifest.code == [code_hash()]):
        _confirm(simulator, result)


def simulated(simulator: Simulator, cycles: range) -> Iterator[Frame]:
    """A cycle's poses are those at its start. Its contacts and scenery are known once it has run."""
    for cycle in cycles:
        simulator.run_to(cycle)
        poses = frame_of(simulator.stage)["poses"]
        simulator.run_to(cycle + 1)
        yield frame_of(simulator.stage) | {"cycle": cycle, "poses": poses}


def _confirm(simulator: Simulator, result: Result) -> None:
    """Other code made the run. This code went through the same one if every robot ends on the very same spot."""
    stored = Stage(result.spec)
    if checkpoint := result.checkpoint():
        checkpoint.restore(stored.state())
        simulator.run_to(checkpoint.cycle)
    if not (checkpoint and np.array_equal(stored.poses(), simulator.stage.poses())):
        raise InputError(
            f"{result.folder} has no recording, and this code does not go through the same run. "
            f"Replay it with the odrace that made it ({result.manifest.odrace}, code {'+'.join(result.manifest.code)})"
        )


def recorded(frames: Iterable[Frame], cycles: Iterable[int]) -> Iterator[Frame]:
    """For each cycle, the last frame up to it: a recording may skip cycles, and the replay must keep its pace."""
    stream = iter(frames)
    shown, coming = None, next(stream, None)
    for cycle in cycles:
        while coming is not None and coming["cycle"] <= cycle:
            shown, coming = coming, next(stream, None)
        if shown is not None:
            yield shown
