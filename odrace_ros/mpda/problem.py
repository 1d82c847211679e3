"""The multi-point dynamic aggregation (MPDA) problem: vehicles, and tasks that grow until they are worked off."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple, TypeVar

import numpy as np
from pydantic import ConfigDict, Field, field_validator

from odrace_ros.compiled.records import Array
from odrace_ros.errors import InputError, unknown
from odrace_ros.mpda.state import TOLERANCE
from odrace_ros.validation import Model

MAX_VEHICLES = 500
MAX_TASKS = 500
LARGEST = 1e12

Coordinate = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]
Positive = Annotated[float, Field(gt=0, le=LARGEST)]
Growth = Annotated[float, Field(ge=0, le=LARGEST)]


class Unfinishable(InputError):
    """No plan can finish the tasks with these vehicles."""


class Point(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    name: str = Field("", max_length=100)
    x: Coordinate
    y: Coordinate

    @field_validator("name")
    @classmethod
    def _one_line(cls, name: str) -> str:
        if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
            raise ValueError("a name may hold no line break, tab or other control character")
        return name


class Vehicle(Point):
    speed: Positive = 1.0
    ability: Positive
    """The paper's beta: the demand that it works off in a second."""


class Task(Point):
    growth: Growth
    """The paper's alpha: the demand that it gains in a second."""
    demand: Positive
    """At time 0. For an exponential state, see `demand_of`."""


P = TypeVar("P", bound=Point)


class Site(NamedTuple):
    """A problem as arrays. A place is a task, or the number of tasks plus a vehicle for that vehicle's start."""

    distance: Array  # [place, task]
    pace: Array  # [vehicle], 1 / speed
    ability: Array  # [vehicle]
    growth: Array  # [task]
    demand: Array  # [task]
    max_crew: int


@dataclass(frozen=True)
class Problem:
    """A problem that some plan can finish. Vehicles and tasks without a name become v0, v1, ... and t0, t1, ..."""

    vehicles: Sequence[Vehicle]
    tasks: Sequence[Task]
    max_crew: int | None = None
    """The most vehicles that may be sent to one task."""
    reach: float = 0.0
    """Work begins this far from a task, which shortens each trip. A mission sets it to its service radius."""

    def __post_init__(self) -> None:
        check_size(len(self.vehicles), len(self.tasks))
        if self.max_crew is not None and self.max_crew < 1:
            raise InputError(f"max_crew must be at least 1 (got {self.max_crew})")
        object.__setattr__(self, "vehicles", _named(self.vehicles, "vehicle"))
        object.__setattr__(self, "tasks", _named(self.tasks, "task"))
        self._refuse_unfinishable()

    def _refuse_unfinishable(self) -> None:
        task = max(self.tasks, key=lambda task: task.growth)
        ability = sum(self.vehicles[vehicle].ability for vehicle in self.strongest_crew)
        # Twice the tolerance, so that the crew is strong enough in whichever order its abilities are added.
        if ability - task.growth <= 2 * TOLERANCE * task.growth:
            crew = f"the strongest crew of {self.max_crew}" if self.capped else "the whole fleet"
            raise Unfinishable(
                f"no plan can finish task '{task.name}': it grows at {task.growth:g}, "
                f"and {crew} has an ability of only {ability:g}"
            )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.vehicles), len(self.tasks)

    @property
    def capped(self) -> bool:
        return self.max_crew is not None and self.max_crew < len(self.vehicles)

    @cached_property
    def strongest_crew(self) -> list[int]:
        return sorted(range(len(self.vehicles)), key=lambda vehicle: -self.vehicles[vehicle].ability)[: self.max_crew]

    @cached_property
    def site(self) -> Site:
        places = np.array([complex(point.x, point.y) for point in (*self.tasks, *self.vehicles)])
        return Site(
            distance=np.maximum(np.abs(places[:, None] - places[: len(self.tasks)]) - self.reach, 0),
            pace=np.array([1 / vehicle.speed for vehicle in self.vehicles]),
            ability=np.array([vehicle.ability for vehicle in self.vehicles]),
            growth=np.array([task.growth for task in self.tasks]),
            demand=np.array([task.demand for task in self.tasks]),
            max_crew=len(self.strongest_crew),
        )

    def remaining(
        self, positions: Mapping[str, tuple[float, float]], demands: Mapping[str, float], added: Iterable[Task] = ()
    ) -> "Problem":
        """What is left, with now as time 0: the named vehicles where they are, and the named tasks not yet done."""
        vehicles = [
            Vehicle(**{**dict(vehicle), "x": positions[vehicle.name][0], "y": positions[vehicle.name][1]})
            for vehicle in _chosen(self.vehicles, positions, "vehicle")
        ]
        tasks = [
            Task(**{**dict(task), "demand": demands[task.name]})
            for task in _chosen(self.tasks, demands, "task")
            if not demands[task.name] <= 0
        ]
        return Problem(vehicles, [*tasks, *added], self.max_crew, self.reach)


def check_size(vehicles: float, tasks: float) -> None:
    for kind, count, limit in (("vehicles", vehicles, MAX_VEHICLES), ("tasks", tasks, MAX_TASKS)):
        if count > limit:
            raise InputError(f"{count:.0f} {kind} are more than the limit of {limit}")
    if tasks < 1:
        raise InputError("there are no tasks")
    if vehicles < 1:
        raise Unfinishable("there are no vehicles")


def _named(points: Sequence[P], kind: str) -> tuple[P, ...]:
    named = tuple(point.model_copy(update={"name": point.name or f"{kind[0]}{i}"}) for i, point in enumerate(points))
    name, count = Counter(point.name for point in named).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} {kind}s are named '{name}'")
    return named


def _chosen(points: Sequence[P], names: Mapping[str, object], kind: str) -> list[P]:
    valid = {point.name for point in points}
    for name in names:
        if name not in valid:
            raise InputError(unknown(kind, name, valid))
    return [point for point in points if point.name in names]
