"""Where a replay's frames come from: the run simulated again, or else its recording."""

from collections.abc import Iterable, Iterator

from odrace_ros.errors import InputError
from odrace_ros.results.recording import RECORDING, Frame, frame_of
from odrace_ros.results.result import Result
from odrace_ros.simulation.simulator import Simulator
from odrace_ros.simulation.spec import Spec, code_hash


def can_simulate(result: Result) -> bool:
    return result.manifest.repeatable and result.manifest.code == [code_hash()]


def frames_of(result: Result, cycles: range) -> Iterator[Frame]:
    if can_simulate(result):
        return simulated(result.spec, cycles)
    if not result.manifest.journals.get(RECORDING):
        raise InputError(
            f"{result.folder} has no recording, and this code would not go through the same run. "
            f"Replay it with the odrace that made it ({result.manifest.odrace}, code {'+'.join(result.manifest.code)})"
        )
    return recorded(result.frames(), cycles)


def simulated(spec: Spec, cycles: range) -> Iterator[Frame]:
    """A cycle's poses are those at its start. Its contacts and scenery are known once it has run."""
    simulator = Simulator(spec)
    for cycle in cycles:
        simulator.run_to(cycle)
        poses = frame_of(simulator.stage)["poses"]
        simulator.run_to(cycle + 1)
        yield frame_of(simulator.stage) | {"cycle": cycle, "poses": poses}


def recorded(frames: Iterable[Frame], cycles: Iterable[int]) -> Iterator[Frame]:
    """For each cycle, the last frame up to it: a recording may skip cycles, and the replay must keep its pace."""
    stream = iter(frames)
    shown, coming = None, next(stream, None)
    for cycle in cycles:
        while coming is not None and coming["cycle"] <= cycle:
            shown, coming = coming, next(stream, None)
        if shown is not None:
            yield shown
