"""Sensors and scenery, declared as data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from odrace_ros.compiled.lanes import WIDTH

# What a sensor can respond to. All but the last are layers of points too; the points of WALLS are obstacles.
SOURCE_NAMES = ("robots", "light", "item_a", "item_b", "floor", "walls", "proximity")
ROBOTS, LIGHT, ITEM_A, ITEM_B, FLOOR, WALLS, PROXIMITY = range(len(SOURCE_NAMES))
LAYERS = PROXIMITY
MAX_POINTS = 1_000_000


@dataclass(frozen=True)
class Ring:
    """Up to 8 like sensors around the robot. Each reads 1 - distance / range, or 0."""

    source: int
    sensors: int | Sequence[float] = 8
    """Their bearings in degrees, left positive; or how many, evenly spaced from straight ahead."""
    range: float = 0.25
    """In metres: centre to centre for robots, light and items, and from the rim for walls and proximity."""
    cone: float = 90.0
    """In degrees. A wall sensor averages 7 rays across its cone, and one with a cone of 0 casts a single ray."""

    def __post_init__(self) -> None:
        if self.source not in range(len(SOURCE_NAMES)):
            raise ValueError(f"a ring's source is one of {', '.join(SOURCE_NAMES).upper()}")
        if not 1 <= (self.sensors if isinstance(self.sensors, int) else len(self.sensors)) <= WIDTH:
            raise ValueError(f"a ring has 1 to {WIDTH} sensors")
        if not (0 < self.range < math.inf and 0 <= self.cone <= 360 and all(map(math.isfinite, self.degrees))):
            raise ValueError("a ring needs a positive range, a cone of 0 to 360 degrees and finite bearings")

    @property
    def degrees(self) -> list[float]:
        if isinstance(self.sensors, int):
            return [360 * sensor / self.sensors for sensor in range(self.sensors)]
        return [float(bearing) for bearing in self.sensors]

    def mirror(self) -> list[int] | None:
        """Each sensor's counterpart on the other side, if all have one."""
        bearings = [round(bearing, 6) % 360 for bearing in self.degrees]
        opposite = [round(-bearing % 360, 6) for bearing in bearings]
        bearings = [round(bearing, 6) for bearing in bearings]
        paired = len(set(bearings)) == len(bearings) and set(opposite) == set(bearings)
        return [bearings.index(bearing) for bearing in opposite] if paired else None

    def __str__(self) -> str:
        bearings = (
            self.sensors if isinstance(self.sensors, int) else "/".join(f"{bearing:g}" for bearing in self.degrees)
        )
        return f"{SOURCE_NAMES[self.source]}({bearings}, {self.range:g} m, {self.cone:g} deg)"


EPUCK_BEARINGS = (-17, -50, -90, -150, 150, 90, 50, 17)
ONBOARD = (Ring(PROXIMITY, EPUCK_BEARINGS, range=0.06, cone=0), Ring(LIGHT, EPUCK_BEARINGS, range=0.5))
"""What a stock e-puck senses: ps0 to ps7, which cannot tell robots from walls, and ambient light."""


@dataclass(frozen=True)
class Scenery:
    """How many of each thing the arena holds. They start at random places. Radii are in metres."""

    lights: int = 0
    items_a: int = 0
    items_b: int = 0
    patches: int = 0
    obstacles: int = 0
    item_radius: float = 0.025
    patch_radius: float = 0.25
    obstacle_radius: float = 0.1

    def __post_init__(self) -> None:
        for name, count in vars(self).items():
            if not 0 <= count <= MAX_POINTS or (count != int(count) and not name.endswith("radius")):
                raise ValueError(f"{name} must be a whole number from 0 to {MAX_POINTS}, not {count}")

    def layers(self) -> dict[int, tuple[int, float]]:
        """The count and radius of each layer."""
        return {
            LIGHT: (int(self.lights), 0.0),
            ITEM_A: (int(self.items_a), self.item_radius),
            ITEM_B: (int(self.items_b), self.item_radius),
            FLOOR: (int(self.patches), self.patch_radius),
            WALLS: (int(self.obstacles), self.obstacle_radius),
        }
