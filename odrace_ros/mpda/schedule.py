"""A plan, checked, and what follows from it: arrivals, crews and finish times."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from odrace_ros.compiled.records import Array
from odrace_ros.errors import InputError
from odrace_ros.mpda.decoder import DEADLOCK, INDEX, NO_TASK, decode, new_trace
from odrace_ros.mpda.problem import Problem


class Visit(NamedTuple):
    task: int
    arrival: float
    departure: float | None
    """None if the task is never done. Equal to the arrival if it was done before."""

    @property
    def works(self) -> bool:
        return self.departure is None or self.departure > self.arrival


@dataclass(frozen=True)
class Schedule:
    problem: Problem
    plan: list[list[int]]
    """A task order for each vehicle."""
    finish_times: list[float | None]
    """For each task. None if it is never done."""
    visits: list[list[Visit]]
    """For each vehicle, the trips that it makes, in order."""

    @property
    def makespan(self) -> float | None:
        """None for a deadlock."""
        done = [time for time in self.finish_times if time is not None]
        return max(done) if len(done) == len(self.finish_times) else None

    @property
    def routes(self) -> list[list[int]]:
        """For each vehicle, the tasks that it works on, in order."""
        return [[visit.task for visit in visits if visit.works] for visits in self.visits]

    @property
    def crews(self) -> list[list[int]]:
        """For each task, the vehicles that work on it."""
        crews: list[list[int]] = [[] for _ in self.finish_times]
        for vehicle, route in enumerate(self.routes):
            for task in route:
                crews[task].append(vehicle)
        return crews

    def carried_over(self, problem: Problem) -> list[list[int]]:
        """The routes as a plan for another problem, whose vehicles and tasks are matched by name."""
        index = {task.name: number for number, task in enumerate(problem.tasks)}
        names = [task.name for task in self.problem.tasks]
        routes = {vehicle.name: route for vehicle, route in zip(self.problem.vehicles, self.routes, strict=True)}
        return [
            [index[names[task]] for task in routes.get(vehicle.name, []) if names[task] in index]
            for vehicle in problem.vehicles
        ]


def score(problem: Problem, plan: Sequence[Sequence[int]]) -> Schedule:
    """Work out a plan of one 0-based task order a vehicle. An order may leave tasks out."""
    _check(problem, plan)
    return schedule_of(problem, as_array(problem, plan))


def as_array(problem: Problem, plan: Sequence[Sequence[int]]) -> Array:
    rows = np.full(problem.shape, NO_TASK, INDEX)
    for row, order in zip(rows, plan, strict=True):
        row[: len(order)] = order
    return rows


def schedule_of(problem: Problem, rows: Array) -> Schedule:
    trace = new_trace(problem)
    decode(problem.site, trace, rows[None])
    finish_times = [time if time < DEADLOCK else None for time in trace.finish.tolist()]
    trips: list[dict[int, Visit]] = [{} for _ in problem.vehicles]
    for task, (finish, size) in enumerate(zip(finish_times, trace.size, strict=True)):
        members, arrivals = trace.members[task, :size].tolist(), trace.arrivals[task, :size].tolist()
        for vehicle, arrival in zip(members, arrivals, strict=True):
            if arrival < DEADLOCK:
                trips[vehicle][task] = Visit(task, arrival, None if finish is None else max(arrival, finish))
    plan = [row[row != NO_TASK].tolist() for row in rows]
    visits = [[made[task] for task in order if task in made] for order, made in zip(plan, trips, strict=True)]
    return Schedule(problem, plan, finish_times, visits)


def _check(problem: Problem, plan: Any) -> None:
    vehicles, tasks = problem.shape
    lists = list | tuple | np.ndarray
    if not isinstance(plan, lists) or not all(isinstance(order, lists) for order in plan):
        raise InputError("a plan is a list with one list of task numbers for each vehicle")
    if len(plan) != vehicles:
        raise InputError(f"the plan has {len(plan)} task orders, but the instance has {vehicles} vehicles")
    for vehicle, order in zip(problem.vehicles, plan, strict=True):
        seen = set()
        for task in order:
            if isinstance(task, bool) or not isinstance(task, Real) or task not in range(tasks):
                raise InputError(
                    f"the order of vehicle '{vehicle.name}' holds {task!r:.40}; tasks are numbered 0 to {tasks - 1}"
                )
            if task in seen:
                raise InputError(f"the order of vehicle '{vehicle.name}' holds task {task} twice")
            seen.add(task)
