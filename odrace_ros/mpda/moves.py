"""Random changes to a roster. Each works on two slots that are near in time or in space."""

import numpy as np

from odrace_ros.compiled.jit import inlined
from odrace_ros.compiled.records import Array, Record
from odrace_ros.compiled.rng import below, chance, uniform
from odrace_ros.mpda.ledger import Ledger, enrol, is_member, swap_slots
from odrace_ros.mpda.problem import Problem
from odrace_ros.mpda.roster import Roster

JOIN, LEAVE, TRANSFER, FOLLOW, EXCHANGE, CROSS, REGROUP, SHIFT, ADOPT, SWAP, REVERSE = range(11)
SHARES = {
    JOIN: 3,
    LEAVE: 2,
    TRANSFER: 4,
    FOLLOW: 5,
    EXCHANGE: 7,
    CROSS: 2,
    REGROUP: 2,
    SHIFT: 2,
    ADOPT: 6,
    SWAP: 3,
    REVERSE: 1,
}
MENU = np.repeat(list(SHARES), list(SHARES.values()))
NEIGHBOURS = 20


def neighbours_of(problem: Problem) -> Array:
    """[task, k]: the nearest other tasks. A lone task is its own neighbour."""
    tasks = len(problem.tasks)
    apart = problem.site.distance[:tasks] + np.diag(np.full(tasks, np.inf))
    return apart.argsort(kind="stable")[:, : max(1, min(NEIGHBOURS, tasks - 1))].copy()


@inlined
def _partner(ledger: Ledger, neighbours: Array, slot: int, rng: Record) -> int:
    tasks, draw = len(ledger.slot), uniform(rng)
    if chance(rng, 0.5):
        return ledger.slot[neighbours[ledger.roster.order[slot], int(draw * draw * neighbours.shape[1])]]
    offset = 1 + int(draw * draw * tasks / 2)
    forward = slot < offset or (slot + offset < tasks and chance(rng, 0.5))
    return min(slot + offset, tasks - 1) if forward else slot - offset


@inlined
def _exchange(crews: Array, one: int, other: int, first: int, end: int) -> None:
    """Two vehicles take over each other's tasks."""
    for slot in range(first, end):
        has_one, has_other = is_member(crews, slot, one), is_member(crews, slot, other)
        enrol(crews, slot, one, has_other)
        enrol(crews, slot, other, has_one)


@inlined
def _cross(ledger: Ledger, crews: Array, here: int, there: int) -> None:
    """Two crews take over each other's futures, vehicle for vehicle."""
    for k in range(min(ledger.size[here], ledger.size[there])):
        _exchange(crews, ledger.members[here, k], ledger.members[there, k], min(here, there), len(crews))


@inlined
def _regroup(ledger: Ledger, crews: Array, here: int, there: int, vehicle: int, rng: Record) -> None:
    """Those who came here together with the vehicle go there as well, or instead, or just stay away."""
    choice = below(rng, 3)
    for k in range(ledger.size[here]):
        member = ledger.members[here, k]
        if ledger.behind[here, member] == ledger.behind[here, vehicle]:
            enrol(crews, here, member, choice == 0)
            if choice < 2:
                enrol(crews, there, member, True)


@inlined
def _shift(roster: Roster, here: int, there: int) -> None:
    step = 1 if there > here else -1
    for slot in range(here, there, step):
        swap_slots(roster, slot, slot + step)


@inlined
def _adopt(roster: Roster, here: int, there: int, rng: Record) -> None:
    """The crew there takes on the task here, just before or after its own, at times with the task's old crew."""
    joint = chance(rng, 0.2)
    for word in range(roster.crews.shape[1]):
        roster.crews[here, word] = roster.crews[there, word] | (roster.crews[here, word] if joint else np.uint64(0))
    _shift(roster, here, there if chance(rng, 0.5) else there - np.sign(there - here))


@inlined
def _reverse(roster: Roster, vehicle: int, low: int, high: int) -> None:
    """Reverse a stretch of one vehicle's route. The crews keep their slots."""
    while low < high:
        if not is_member(roster.crews, low, vehicle):
            low += 1
        elif not is_member(roster.crews, high, vehicle):
            high -= 1
        else:
            roster.order[low], roster.order[high] = roster.order[high], roster.order[low]
            low, high = low + 1, high - 1


@inlined
def change(ledger: Ledger, roster: Roster, neighbours: Array, move: int, rng: Record) -> tuple[int, int]:
    """Make a move in a copy of the ledger's roster. Returns the first slot that it touched, and one past the last."""
    crews, tasks, vehicles = roster.crews, len(roster.order), ledger.members.shape[1]
    here = below(rng, tasks)
    there = _partner(ledger, neighbours, here, rng)
    first, end = min(here, there), max(here, there) + 1
    ours = ledger.members[here, below(rng, ledger.size[here])]
    theirs = ledger.members[there, below(rng, ledger.size[there])]
    if chance(rng, 0.25) or ours == theirs:
        theirs = below(rng, vehicles)
    if move in (JOIN, LEAVE):
        enrol(crews, here, theirs if move == JOIN else ours, move == JOIN)
        return here, here + 1
    if move == TRANSFER:
        enrol(crews, here, ours, False)
        enrol(crews, there, ours, True)
    elif move == FOLLOW:
        end = tasks if chance(rng, 0.25) else end
        for slot in range(first, end):
            enrol(crews, slot, theirs, is_member(crews, slot, ours))
    elif move == EXCHANGE:
        first, end = 0 if chance(rng, 0.2) else first, tasks if chance(rng, 0.5) else end
        _exchange(crews, ours, theirs, first, end)
    elif move == CROSS:
        _cross(ledger, crews, here, there)
        end = tasks
    elif move == REGROUP:
        _regroup(ledger, crews, here, there, ours, rng)
    elif move == SHIFT:
        _shift(roster, here, there)
    elif move == ADOPT:
        _adopt(roster, here, there, rng)
    elif move == SWAP:
        roster.order[here], roster.order[there] = roster.order[there], roster.order[here]
    else:
        _reverse(roster, ours, first, end - 1)
    return first, end
