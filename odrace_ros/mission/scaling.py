"""An instance in metres and seconds, fitted to the floor and the wheels."""

from dataclasses import replace

import numpy as np

from odrace_ros.errors import InputError
from odrace_ros.mission.floor import Floor
from odrace_ros.mpda import Problem, Task, Unfinishable, Vehicle
from odrace_ros.validation import Model, validate


class Scale(Model):
    """A point p of the instance is at `origin` + p * `metres` in the arena."""

    metres: float = 1.0
    seconds: float = 1.0
    """In one of the instance's units of time."""
    origin: tuple[float, float] = (0.0, 0.0)

    def apply(self, problem: Problem) -> Problem:
        """Demands stay as they are, so every plan's makespan is multiplied by `seconds`."""

        def moved(point: Task | Vehicle) -> dict[str, object]:
            x, y = self.origin
            return dict(point) | {"x": x + point.x * self.metres, "y": y + point.y * self.metres}

        pace = self.metres / self.seconds
        vehicles = [
            validate(Vehicle, moved(one) | {"speed": one.speed * pace, "ability": one.ability / self.seconds})
            for one in problem.vehicles
        ]
        tasks = [validate(Task, moved(task) | {"growth": task.growth / self.seconds}) for task in problem.tasks]
        return replace(problem, vehicles=vehicles, tasks=tasks)


def scale_for(problem: Problem, floor: Floor, cruise: float) -> Scale:
    """Fill the arena, with the fastest vehicle at `cruise`. An instance that e-pucks can drive as it is, stays so."""
    points = np.array([complex(point.x, point.y) for point in (*problem.vehicles, *problem.tasks)])
    fastest = max(vehicle.speed for vehicle in problem.vehicles)
    if floor.depth(points).min() >= 0 and fastest <= floor.robot.top_speed:
        return Scale()
    room = floor.arena.size - 2 * floor.margin
    if room <= 0:
        raise InputError(
            f"an arena of {floor.arena.size:g} m has no room for a service radius of {floor.service_radius:g} m"
        )
    low, high = complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
    extent = max((high - low).real, (high - low).imag)
    metres = room / extent if extent else cruise / fastest
    origin = floor.arena.size / 2 * (1 + 1j) - (low + high) / 2 * metres
    return Scale(metres=metres, seconds=fastest * metres / cruise, origin=(origin.real, origin.imag))


def crew_limit(problem: Problem, floor: Floor) -> int:
    """Raises if a task needs more vehicles than fit within the service radius."""
    limit = min(problem.max_crew or floor.places, floor.places)
    try:
        replace(problem, max_crew=limit)
    except Unfinishable as error:
        raise InputError(
            f"{error}. No larger crew fits a service radius of {floor.service_radius:g} m; raise --service-radius"
        ) from None
    return limit
