"""Between motor steps and SI units."""

import math
from typing import NamedTuple

WHEEL_RADIUS = 0.0205
AXLE = 0.053
STEP = 2 * math.pi * WHEEL_RADIUS / 1000
"""Metres that a wheel rolls in one motor step."""


class Odometry(NamedTuple):
    """The pose relative to the start, in metres and radians, and the mean speeds since the previous reading."""

    x: float = 0.0
    y: float = 0.0
    heading: float = 0.0
    linear: float = 0.0
    angular: float = 0.0


def wheel_speeds(linear: float, angular: float, limit: int) -> tuple[int, int]:
    """Steps a second. Too fast a command is slowed along the same curve, and one that is not finite means stop."""
    left, right = (linear - angular * AXLE / 2) / STEP, (linear + angular * AXLE / 2) / STEP
    if not (math.isfinite(left) and math.isfinite(right)):
        return 0, 0
    scale = limit / max(abs(left), abs(right), limit)
    return round(left * scale), round(right * scale)


def twist(left: float, right: float) -> tuple[float, float]:
    """The forward and turning motion that the wheels' motion in steps gives."""
    return (left + right) * STEP / 2, (right - left) * STEP / AXLE


def wrap_counter(steps: int) -> int:
    return (steps + 0x8000) % 0x10000 - 0x8000


class Odometer:
    """Adds up the 16-bit step counters."""

    def __init__(self) -> None:
        self._pose = Odometry()
        self._last: tuple[tuple[int, ...], float] | None = None

    def forget_counters(self) -> None:
        """Keep the pose, though the counters may have started again."""
        self._last = None

    def update(self, steps: tuple[int, ...], time: float, limit: int) -> Odometry:
        before, then = self._last or (steps, time)
        self._last = steps, time
        seconds = time - then
        left, right = (wrap_counter(new - old) for new, old in zip(steps, before, strict=True))
        # Further than the wheels can roll, with half a second for radio delay: the counters were reset.
        if max(abs(left), abs(right)) > limit * (seconds + 0.5):
            left = right = 0
        distance, turn = twist(left, right)
        x, y, heading = self._pose[:3]
        self._pose = Odometry(
            x + distance * math.cos(heading + turn / 2),
            y + distance * math.sin(heading + turn / 2),
            math.remainder(heading + turn, math.tau),
            distance / seconds if seconds else 0.0,
            turn / seconds if seconds else 0.0,
        )
        return self._pose
