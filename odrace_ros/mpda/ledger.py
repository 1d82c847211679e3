"""Scores a change to a roster, most often without working through the rest of it.

The cost is the sum of (finish / makespan) ** power over the tasks: a smooth stand-in for the makespan, which also
rewards gains off the critical path. A finish time is linear in its crew's arrivals, so one backward pass gives the
cost of a second's delay anywhere. A change is worked out only over the slots that it touches; those prices then
estimate the rest, from below since the cost is convex. Only a change that may still pass is worked out to the end.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.records import Array
from odrace_ros.mpda.problem import Problem, Site
from odrace_ros.mpda.roster import WORD, Roster
from odrace_ros.mpda.state import finish_time

trailing_zeros: Any = numbers.trailing_zeros

ONE = np.uint64(1)
# A change that moves the cost by less than this share has changed nothing that matters.
NEUTRAL = 1e-13


class Ledger(NamedTuple):
    """What is known of the accepted roster. Its slots are sorted by finish time, and nobody in it arrives late."""

    roster: Roster
    slot: Array  # [task]
    finish: Array  # [place], 0 for a start
    size: Array  # [slot]
    members: Array  # [slot, k]
    behind: Array  # [slot, vehicle], its last place before this slot
    ahead: Array  # [slot, vehicle], its first slot from this one on; the number of tasks if it has none
    cost_before: Array  # [slot], with the whole cost last
    price: Array  # [slot], the cost of one unit of ability arriving a second later


class Trial(NamedTuple):
    """A copy of the accepted roster to make changes in, and room to work them out."""

    roster: Roster
    finish: Array  # [place]
    place: Array  # [vehicle]
    members: Array  # [k], of the crew in hand
    arrivals: Array  # [k]


def new_books(problem: Problem, roster: Roster) -> tuple[Ledger, Trial]:
    vehicles, tasks = problem.shape
    ledger = Ledger(
        roster=roster.copy(),
        slot=np.zeros(tasks, np.int64),
        finish=np.zeros(tasks + vehicles),
        size=np.zeros(tasks, np.int64),
        members=np.zeros((tasks, vehicles), np.uint16),
        behind=np.tile(np.arange(tasks, tasks + vehicles, dtype=np.uint16), (tasks + 1, 1)),
        ahead=np.full((tasks + 1, vehicles), tasks, np.uint16),
        cost_before=np.zeros(tasks + 1),
        price=np.zeros(tasks + 1),
    )
    members = np.zeros(vehicles, np.uint16)
    return ledger, Trial(roster.copy(), ledger.finish.copy(), ledger.behind[0].copy(), members, np.zeros(vehicles))


@inlined
def enrol(crews: Array, slot: int, vehicle: int, member: bool) -> None:
    bit = ONE << np.uint64(vehicle % WORD)
    others = crews[slot, vehicle // WORD] & ~bit
    crews[slot, vehicle // WORD] = others | bit if member else others


@inlined
def is_member(crews: Array, slot: int, vehicle: int) -> bool:
    return crews[slot, vehicle // WORD] >> np.uint64(vehicle % WORD) & ONE == ONE


@inlined
def copy_slots(source: Roster, target: Roster, first: int, end: int) -> None:
    for slot in range(first, end):
        target.order[slot] = source.order[slot]
        for word in range(source.crews.shape[1]):
            target.crews[slot, word] = source.crews[slot, word]


@inlined
def swap_slots(roster: Roster, one: int, other: int) -> None:
    roster.order[one], roster.order[other] = roster.order[other], roster.order[one]
    for word in range(roster.crews.shape[1]):
        roster.crews[one, word], roster.crews[other, word] = roster.crews[other, word], roster.crews[one, word]


@inlined
def _copy_row(source: Array, target: Array) -> None:
    for k in range(len(source)):
        target[k] = source[k]


@inlined
def _list_crew(crews: Array, slot: int, members: Array) -> int:
    size = 0
    for word in range(crews.shape[1]):
        bits = crews[slot, word]
        while bits:
            members[np.uint64(size)] = word * WORD + np.int64(trailing_zeros(bits))
            bits &= bits - ONE
            size += 1
    return size


@inlined
def _raised(share: float, squarings: int) -> float:
    for _ in range(squarings):
        share *= share
    return share


@inlined
def _arrival(site: Site, finish: Array, vehicle: int, place: int, task: int) -> float:
    return finish[place] + site.distance[place, task] * site.pace[vehicle]


@inlined
def makespan(ledger: Ledger) -> float:
    return ledger.finish[ledger.roster.order[-1]]


@inlined
def _work(site: Site, trial: Trial, slot: int) -> float:
    """Finish the slot's task. Whoever would come too late is taken off its crew, and does not make the trip."""
    task, members, arrivals = trial.roster.order[slot], trial.members, trial.arrivals
    size = _list_crew(trial.roster.crews, slot, members)
    if size > site.max_crew:
        return math.inf
    for k in range(size):
        arrivals[k] = _arrival(site, trial.finish, members[k], trial.place[members[k]], task)
    finish = finish_time(site.demand[task], site.growth[task], site.ability, members, arrivals, size)
    for k in range(size):
        if arrivals[k] <= finish:
            trial.place[members[k]] = task
        else:
            enrol(trial.roster.crews, slot, members[k], False)
    trial.finish[task] = finish
    return finish


@inlined
def _knock_on(site: Site, ledger: Ledger, trial: Trial, first: int, end: int) -> float:
    """What the change in these slots costs in the later ones, through the next arrival of each vehicle in it."""
    cost = 0.0
    for word in range(trial.roster.crews.shape[1]):
        bits = np.uint64(0)
        for slot in range(first, end):
            bits |= trial.roster.crews[slot, word] | ledger.roster.crews[slot, word]
        while bits:
            vehicle = np.uint64(word * WORD) + trailing_zeros(bits)
            bits &= bits - ONE
            ahead = ledger.ahead[end, vehicle]
            if ahead < len(ledger.slot):
                task = ledger.roster.order[ahead]
                was = _arrival(site, ledger.finish, vehicle, ledger.behind[end, vehicle], task)
                now = min(_arrival(site, trial.finish, vehicle, trial.place[vehicle], task), ledger.finish[task])
                cost += ledger.price[ahead] * site.ability[vehicle] * (now - was)
    return cost


@inlined
def passes(site: Site, ledger: Ledger, trial: Trial, first: int, end: int, squarings: int, limit: float) -> bool:
    """Whether the trial, changed from slot `first` up to `end`, costs less than the limit. If not, it is undone."""
    tasks, scale = len(ledger.slot), 1 / makespan(ledger)
    cost, present = ledger.cost_before[first], ledger.cost_before[tasks]
    _copy_row(ledger.behind[first], trial.place)
    slot, hopeful = first, True
    while hopeful and slot < tasks:
        cost += _raised(_work(site, trial, slot) * scale, squarings)
        slot += 1
        hopeful = cost < limit
        if hopeful and slot == end:
            estimate = cost + present - ledger.cost_before[end] + _knock_on(site, ledger, trial, first, end)
            hopeful = estimate < limit and abs(estimate - present) > NEUTRAL * present
    if not hopeful:
        for worked in range(first, slot):
            task = trial.roster.order[worked]
            trial.finish[task] = ledger.finish[task]
        copy_slots(ledger.roster, trial.roster, first, max(slot, end))
    return hopeful


@inlined
def _sort_by_finish(trial: Trial, first: int) -> int:
    """Insertion sort, which leaves each vehicle's order as it is. Returns the first slot that changed."""
    order, lowest = trial.roster.order, first
    for start in range(first, len(order)):
        slot = start
        while slot > 0 and trial.finish[order[slot]] < trial.finish[order[slot - 1]]:
            swap_slots(trial.roster, slot, slot - 1)
            slot -= 1
        lowest = min(lowest, slot)
    return lowest


@compiled
def reprice(site: Site, ledger: Ledger, squarings: int) -> None:
    order, scale, power = ledger.roster.order, 1 / makespan(ledger), 1 << squarings
    for slot in range(len(order)):
        ledger.price[slot] = _raised(ledger.finish[order[slot]] * scale, squarings)
        ledger.cost_before[slot + 1] = ledger.cost_before[slot] + ledger.price[slot]
    for slot in range(len(order) - 1, -1, -1):
        _copy_row(ledger.ahead[slot + 1], ledger.ahead[slot])
        delay, surplus = power * ledger.price[slot] / ledger.finish[order[slot]], -site.growth[order[slot]]
        for k in range(ledger.size[slot]):
            vehicle = ledger.members[slot, k]
            delay += ledger.price[ledger.ahead[slot + 1, vehicle]] * site.ability[vehicle]
            surplus += site.ability[vehicle]
            ledger.ahead[slot, vehicle] = slot
        ledger.price[slot] = delay / surplus


@compiled
def accept(ledger: Ledger, trial: Trial, first: int) -> None:
    """Enter a trial that is worked out to its end. The prices are stale until `reprice`."""
    first = _sort_by_finish(trial, first)
    copy_slots(trial.roster, ledger.roster, first, len(ledger.slot))
    for slot in range(first, len(ledger.slot)):
        task = trial.roster.order[slot]
        ledger.slot[task], ledger.finish[task] = slot, trial.finish[task]
        ledger.size[slot] = _list_crew(trial.roster.crews, slot, ledger.members[slot])
        _copy_row(ledger.behind[slot], ledger.behind[slot + 1])
        for k in range(ledger.size[slot]):
            ledger.behind[slot + 1, ledger.members[slot, k]] = task


@compiled
def open_books(site: Site, ledger: Ledger, trial: Trial) -> float:
    """Work out new books in full. Returns the makespan; if that is infinite, the books cannot be used."""
    for slot in range(len(ledger.slot)):
        if not _work(site, trial, slot) < math.inf:
            return math.inf
    accept(ledger, trial, 0)
    return makespan(ledger)
