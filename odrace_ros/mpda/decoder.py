"""From a plan to its times, by the commit rule.

A vehicle follows its own order, passes over tasks that are done (or fully crewed) as it leaves, and stays until its
task is done. If the task is finished while it travels, it completes the trip and sets off again from there.
"""

import math
from typing import NamedTuple

import numpy as np

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.records import Array
from odrace_ros.mpda.problem import Problem, Site
from odrace_ros.mpda.state import finish_time

# Plans are arrays [vehicle, step] of tasks. A short row is filled up with NO_TASK.
INDEX = np.int16
NO_TASK = -1
# The cost of a deadlock is at least this.
DEADLOCK = 1e300


class Trace(NamedTuple):
    """The decoder's working memory, which holds the schedule afterwards."""

    finish: Array  # [task]
    size: Array  # [task], how many vehicles have set off for it
    members: Array  # [task, k], who they are
    arrivals: Array  # [task, k]
    place: Array  # [vehicle], where it is, or is heading
    step: Array  # [vehicle], how far it has read its order
    leaves: Array  # [vehicle], when it next sets off, as far as is known
    targets: Array  # the tasks that vehicles have just set off for


def new_trace(problem: Problem) -> Trace:
    vehicles, tasks = problem.shape
    return Trace(
        finish=np.zeros(tasks),
        size=np.zeros(tasks, np.int64),
        members=np.zeros((tasks, vehicles), np.uint16),
        arrivals=np.zeros((tasks, vehicles)),
        place=np.zeros(vehicles, np.uint16),
        step=np.zeros(vehicles, np.int64),
        leaves=np.zeros(vehicles),
        targets=np.zeros(vehicles, np.uint16),
    )


@inlined
def _set_off(site: Site, trace: Trace, plan: Array, vehicle: int, now: float) -> int:
    trace.leaves[vehicle] = math.inf
    for step in range(trace.step[vehicle], plan.shape[1]):
        task = plan[vehicle, step]
        if task == NO_TASK:
            break
        size = trace.size[task]
        if trace.finish[task] > now and size < site.max_crew:
            trace.members[task, size] = vehicle
            trace.arrivals[task, size] = now + site.distance[trace.place[vehicle], task] * site.pace[vehicle]
            trace.size[task] = size + 1
            trace.place[vehicle], trace.step[vehicle] = task, step + 1
            return task
    return NO_TASK


@inlined
def _foresee(site: Site, trace: Trace, task: int) -> None:
    """When the task ends and its crew leaves, if nobody else comes."""
    members, arrivals, size = trace.members[task], trace.arrivals[task], trace.size[task]
    finish = finish_time(site.demand[task], site.growth[task], site.ability, members, arrivals, size)
    trace.finish[task] = finish
    for k in range(size):
        trace.leaves[members[k]] = max(finish, arrivals[k])


@inlined
def _cost(site: Site, trace: Trace) -> float:
    """The makespan. Deadlocks are graded by the tasks left, then by how near a waiting crew is to being enough."""
    makespan, left, nearest = 0.0, 0, 0.0
    for task in range(len(trace.finish)):
        makespan = max(makespan, trace.finish[task])
        if not trace.finish[task] < DEADLOCK:
            left += 1
            ability = 0.0
            for k in range(trace.size[task]):
                ability += site.ability[trace.members[task, k]]
            if ability > 0:
                nearest = max(nearest, ability / (ability + site.growth[task]))
    return DEADLOCK * (1 + left - nearest) if left else makespan


@inlined
def _decode(site: Site, trace: Trace, plan: Array) -> float:
    vehicles, tasks = plan.shape
    for task in range(tasks):
        trace.finish[task], trace.size[task] = math.inf, 0
    for vehicle in range(vehicles):
        trace.place[vehicle], trace.step[vehicle], trace.leaves[vehicle] = tasks + vehicle, 0, 0.0
    now = 0.0
    while now < math.inf:
        count, last = 0, NO_TASK
        for vehicle in range(vehicles):
            if trace.leaves[vehicle] <= now:
                task = _set_off(site, trace, plan, vehicle, now)
                if task != NO_TASK and task != last:
                    trace.targets[count] = last = task
                    count += 1
        for k in range(count):
            _foresee(site, trace, trace.targets[k])
        now = math.inf
        for vehicle in range(vehicles):
            now = min(now, trace.leaves[vehicle])
    return _cost(site, trace)


@compiled
def _decode_each(site: Site, trace: Trace, plans: Array, costs: Array) -> None:
    for k in range(len(plans)):
        costs[k] = _decode(site, trace, plans[k])


def decode(site: Site, trace: Trace, plans: Array) -> Array:
    """The cost of each plan in an array [plan, vehicle, step]. The trace is left holding the last one."""
    costs = np.empty(len(plans))
    _decode_each(site, trace, np.ascontiguousarray(plans, INDEX), costs)
    return costs
