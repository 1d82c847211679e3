"""The contract between the shared world and a physics simulator."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Disc(NamedTuple):
    x: float
    y: float
    radius: float


class Prop(NamedTuple):
    """Something to look at. Robots pass through it."""

    kind: Literal["light", "item_a", "item_b", "patch", "task"]
    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class Scene:
    """The arena at the start of a run, in metres and radians. Its inside spans 0 to `size` in x and y."""

    size: float
    poses: Floats
    """A row of x, y and heading for each robot."""
    obstacles: Sequence[Disc] = ()
    props: Sequence[Prop] = ()
    robot_radius: float = 0.0375
    period: float = 0.1
    """The seconds in a control cycle."""
    onboard: bool = False
    """Whether the robots use the `onboard` sensor layout."""
    gui: bool = False


class Physics(Protocol):
    """Built from a Scene. A simulator that is missing, or dies, raises OdraceError."""

    def step(self, twists: Floats) -> Floats:
        """Hold each robot's (v, ω) for one control cycle, and return the poses."""

    def place(self, robot: int, x: float, y: float, heading: float) -> None:
        """Set a robot down at rest. Outside the walls is where an absent robot waits."""

    def show(self, props: Sequence[Prop]) -> None:
        """Move the scene's props, given in the same order."""

    def onboard_readings(self) -> Floats | None:
        """Each robot's 8 proximity and 8 light readings, 0 to 1, if the simulator has such sensors of its own."""

    def close(self) -> None:
        """End the simulator and all that it started."""
