"""The floor that a mission runs on, and the room that vehicles need there. Points are complex numbers, in metres."""

import math

import numpy as np
from pydantic import Field

from odrace_ros.compiled.records import Array
from odrace_ros.errors import InputError
from odrace_ros.mpda import Task
from odrace_ros.settings.world import Arena, Robot
from odrace_ros.validation import Model

GAP = 0.025
"""What vehicles leave between their rims."""
INSET = 0.02
"""How far inside the service radius a vehicle stays, so that a noisy pose does not put it outside."""
PACKING = 0.5
"""The share of a circle that a crew fills. Discs that come one by one jam at 0.55, well short of a honeycomb."""


def _honeycomb(spacing: float, radius: float) -> Array:
    """The points of a hexagonal lattice within the radius, from the centre outwards."""
    steps = np.arange(-(most := math.ceil(2 * radius / spacing)), most + 1)
    points = spacing * (steps[:, None] + steps * np.exp(1j * math.pi / 3)).ravel()
    points = points[np.abs(points).round(9).argsort(kind="stable")]
    return points[np.abs(points) <= radius + 1e-9]


class Floor(Model):
    arena: Arena = Arena()
    robot: Robot = Robot()
    service_radius: float = Field(0.2, ge=0.05, le=2)
    """A vehicle works on its task while its centre is within so many metres of it."""

    @property
    def spacing(self) -> float:
        """Centre to centre."""
        return 2 * self.robot.radius + GAP

    @property
    def places(self) -> int:
        """How many vehicles can work on one task."""
        return int(PACKING * (2 * (self.service_radius - INSET) / self.spacing + 1) ** 2)

    @property
    def margin(self) -> float:
        """From a task to a wall, for all of its places to be usable."""
        return self.service_radius + self.robot.radius

    def depth(self, points: Array) -> Array:
        """How far each point is from the nearest wall; negative outside."""
        half = self.arena.size / 2
        return half - np.maximum(np.abs(np.real(points) - half), np.abs(np.imag(points) - half))

    def check_task(self, task: Task) -> None:
        if self.depth(complex(task.x, task.y)) < self.margin - 1e-9:
            raise InputError(
                f"task '{task.name}' at ({task.x:g}, {task.y:g}) leaves its crew no room: with a service radius of "
                f"{self.service_radius:g} m, x and y must be from {self.margin:g} to {self.arena.size - self.margin:g}"
            )

    def spread(self, wanted: list[complex]) -> list[complex]:
        """The nearest starts that are clear of each other and the walls. Benchmarks stack vehicles on a depot."""
        offsets = _honeycomb(self.spacing * 1.2, self.spacing * (2 + 2 * math.sqrt(len(wanted))))
        starts: list[complex] = []
        for point in wanted:
            spots = point + offsets
            apart = np.abs(spots[:, None] - np.array(starts)).min(axis=1, initial=math.inf) >= self.spacing
            if not (free := spots[apart & (self.depth(spots) >= self.spacing / 2)]).size:
                raise InputError(f"{len(wanted)} vehicles do not fit an arena of {self.arena.size:g} m")
            starts.append(complex(free[0]))
        return starts
