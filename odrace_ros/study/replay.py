"""An animation, or a still, of a stretch of a run."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import matplotlib

from odrace_ros.compiled.records import Array
from odrace_ros.errors import InputError
from odrace_ros.files import replacing
from odrace_ros.results.recording import Frame
from odrace_ros.results.result import Result
from odrace_ros.settings import CYCLES_PER_HOUR, PERIOD, cycles_in
from odrace_ros.study.frames import frames_of
from odrace_ros.study.gif import write_gif
from odrace_ros.study.painter import Layer, Painter
from odrace_ros.study.style import STYLE

FORMATS = (".gif", ".png", ".pdf")
FRAMES_A_SECOND = 20
MAX_FRAMES = 1200
PIXELS = 600
TITLE_LETTERS = 52


class Stretch(NamedTuple):
    cycles: range
    milliseconds: int
    """For which each frame shows. GIF counts in tens."""


def stretch_of(length: int, start: float | None, seconds: float, speed: float) -> Stretch:
    """Of a run of `length` cycles: from the hour `start`, or else up to the end."""
    if not 0 < seconds < 1e9:
        raise InputError("--seconds must be above 0 and below 1e9")
    if not 0.01 <= speed <= 1e6:
        raise InputError("--speed must be from 0.01 to 1e6")
    if not length or (start is not None and not 0 <= start * CYCLES_PER_HOUR < length - 0.5):
        raise InputError(f"--from must be an hour within the run, which lasted {length / CYCLES_PER_HOUR:g} h")
    span, step = math.ceil(seconds / PERIOD), max(round(speed / PERIOD / FRAMES_A_SECOND), 1)
    first = max(length - span, 0) if start is None else cycles_in(start)
    cycles = range(first, min(first + span, length), step)
    if len(cycles) > MAX_FRAMES:
        raise InputError(f"that is {len(cycles):,} frames; the limit is {MAX_FRAMES:,}. Raise --speed or cut --seconds")
    return Stretch(cycles, round(step * PERIOD / speed * 100) * 10)


def replay(
    result: Result,
    out: Path,
    stretch: Stretch,
    layers: Sequence[Layer] = (),
    progress: Callable[[int], object] = int,
) -> int:
    """Returns the number of frames."""
    settings = result.settings
    variant = settings.variant if settings.evolving else "evolution off"
    title = f"{Path(settings.task).stem}, {variant}, seed {settings.seed}"[:TITLE_LETTERS]
    with matplotlib.rc_context(STYLE):
        painter = Painter(settings.arena.size, settings.robot.radius, title, PIXELS, layers)
        return animate(frames_of(result, stretch.cycles), painter, out, stretch.milliseconds, progress)


def animate(
    frames: Iterable[Frame], painter: Painter, out: Path, milliseconds: int, progress: Callable[[int], object] = int
) -> int:
    """A GIF has all the frames. A PNG or PDF has the last, with the trails that lead to it."""
    suffix = out.suffix.lower()
    if suffix not in FORMATS:
        raise InputError(f"{out}: the name must end in {', '.join(FORMATS)}")
    count = 0

    def pictures() -> Iterator[Array]:
        nonlocal count
        for count, frame in enumerate(frames, 1):
            yield painter.paint(frame)
            progress(count)
        if not count:
            raise InputError("the recording has no frame in that stretch")

    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as file:
        if suffix == ".gif":
            write_gif(file, pictures(), milliseconds)
        else:
            deque(pictures(), maxlen=0)
            painter.figure.savefig(file, format=suffix[1:], dpi=300)
    return count
