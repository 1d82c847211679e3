"""The plans that the local search works on: one order of the tasks, and a crew for each.

Every vehicle takes its tasks in that order, so a roster cannot deadlock while each crew outworks its task's growth.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from odrace_ros.compiled.records import Array
from odrace_ros.mpda.decoder import DEADLOCK, INDEX, NO_TASK, decode, new_trace
from odrace_ros.mpda.problem import Problem
from odrace_ros.mpda.state import TOLERANCE

WORD = 64


class Roster(NamedTuple):
    order: Array  # [slot], the task
    crews: Array  # [slot, word], a bit for each vehicle

    def copy(self) -> "Roster":
        return Roster(self.order.copy(), self.crews.copy())


def _roster(order: Array, on_task: Array) -> Roster:
    """From a table [task, vehicle] of who works where."""
    table = np.pad(on_task[order], ((0, 0), (0, -on_task.shape[1] % WORD)))
    return Roster(order.astype(np.uint16), np.packbits(table, axis=1, bitorder="little").view(np.uint64))


def plan_of(problem: Problem, roster: Roster, full: bool) -> Array:
    """Each vehicle's tasks in order. A full plan adds the others behind them, which can only help without a cap."""
    idle = np.unpackbits(roster.crews.view(np.uint8), axis=1, count=len(problem.vehicles), bitorder="little").T == 0
    slots = idle.argsort(kind="stable")
    plan = roster.order.astype(INDEX)[slots]
    if not full:
        plan[np.take_along_axis(idle, slots, axis=1)] = NO_TASK
    return plan


def roster_of(problem: Problem, plan: Array) -> Roster:
    """The crews that a plan brings about. Tasks that it never finishes go last, to the strongest crew."""
    trace = new_trace(problem)
    decode(problem.site, trace, plan[None])
    on_task = np.zeros(problem.shape[::-1], bool)
    for task, (finish, size) in enumerate(zip(trace.finish, trace.size, strict=True)):
        workers = trace.members[task, :size][trace.arrivals[task, :size] <= finish]
        on_task[task, workers if finish < DEADLOCK else problem.strongest_crew] = True
    return _roster(trace.finish.argsort(kind="stable"), on_task)


def greedy(problem: Problem, margin: float, urgency: float) -> Roster:
    """Take the task that can be reached first, and send the first to arrive until they have `margin` times its growth.

    With urgency, a task that grows fast counts as nearer.
    """
    site = problem.site
    vehicles, tasks = problem.shape
    arrivals = site.distance[tasks:] * site.pace[:, None]
    handicap = (site.growth + site.ability.mean()) ** -urgency
    on_task = np.zeros((tasks, vehicles), bool)
    order, left = [], np.arange(tasks)
    with np.errstate(over="ignore", invalid="ignore"):
        while len(left):
            task = left[(arrivals.min(axis=0) * handicap)[left].argmin()]
            crew = _first_to_arrive(problem, arrivals[:, task], site.growth[task], margin)
            ability = site.ability[crew]
            finish = (site.demand[task] + (ability * arrivals[crew, task]).sum()) / (ability.sum() - site.growth[task])
            arrivals[crew] = finish + site.distance[task] * site.pace[crew, None]
            on_task[task, crew] = True
            order.append(task)
            left = left[left != task]
    return _roster(np.array(order), on_task)


def _first_to_arrive(problem: Problem, arrivals: Array, growth: float, margin: float) -> Sequence[int]:
    queue = arrivals.argsort(kind="stable")[: problem.max_crew]
    ability = problem.site.ability[queue].cumsum()
    if ability[-1] - growth <= 2 * TOLERANCE * growth:
        return problem.strongest_crew
    return queue[: ability.searchsorted(margin * growth) + 1]
