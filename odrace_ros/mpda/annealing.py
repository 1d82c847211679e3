"""Simulated annealing on a roster."""

import math
from typing import NamedTuple

from odrace_ros.compiled.jit import concurrent
from odrace_ros.compiled.records import Array, Record
from odrace_ros.compiled.rng import below, uniform
from odrace_ros.mpda.budget import Budget
from odrace_ros.mpda.ledger import Ledger, Trial, accept, copy_slots, makespan, new_books, open_books, passes, reprice
from odrace_ros.mpda.moves import MENU, change, neighbours_of
from odrace_ros.mpda.problem import Problem, Site
from odrace_ros.mpda.roster import Roster, plan_of

# The temperature is a share of the makespan, times the number of tasks.
HOT = 0.15
COLD = 0.004
# The cost's power is 2 ** squarings. It rises as the search cools, until the cost is all but the makespan.
SQUARINGS = ((0.3, 3), (0.7, 4), (0.88, 5), (0.98, 6), (math.inf, 8))
# Moves between two looks at the stop rule.
STRIDE = 4000


class Walk(NamedTuple):
    ledger: Ledger
    trial: Trial
    best: Roster
    neighbours: Array
    menu: Array


@concurrent  # So that a node's callbacks go on running while a thread plans.
def wander(site: Site, walk: Walk, rng: Record, moves: int, temperature: float, squarings: int, best: float) -> float:
    """Try that many moves. Returns the best makespan so far, whose roster is kept in the walk."""
    ledger, trial = walk.ledger, walk.trial
    reprice(site, ledger, squarings)
    for _ in range(moves):
        first, end = change(ledger, trial.roster, walk.neighbours, walk.menu[below(rng, len(walk.menu))], rng)
        # Metropolis on the logarithm of the smoothed makespan, with the threshold drawn first.
        limit = ledger.cost_before[-1] * math.exp(-temperature * (1 << squarings) * math.log(1.0 - uniform(rng)))
        if passes(site, ledger, trial, first, end, squarings, limit):
            accept(ledger, trial, first)
            reprice(site, ledger, squarings)
            if makespan(ledger) < best:
                best = makespan(ledger)
                copy_slots(ledger.roster, walk.best, 0, len(ledger.slot))
    return best


class Annealer:
    def __init__(self, problem: Problem, budget: Budget, rng: Record) -> None:
        self.problem, self.budget, self.rng = problem, budget, rng
        self.neighbours = neighbours_of(problem)

    def assess(self, roster: Roster) -> float:
        """The roster's makespan, for one evaluation."""
        self.budget.take(1)
        ledger, trial = new_books(self.problem, roster)
        cost = open_books(self.problem.site, ledger, trial)
        self._offer(cost, ledger.roster)
        return cost

    def refine(self, roster: Roster, moves: float, heat: float) -> Roster:
        """Cool over that many moves, or what is left of the budget. A heat of 1 starts at HOT, and 0 at COLD."""
        site, budget = self.problem.site, self.budget
        ledger, trial = new_books(self.problem, roster)
        best = open_books(site, ledger, trial)
        walk = Walk(ledger, trial, ledger.roster.copy(), self.neighbours, MENU)
        began, used = budget.evaluations, budget.used
        stride = int(min(STRIDE, 1 + min(moves, budget.stop.evaluations or moves) / 50))
        while best < math.inf and used < 1:
            progress = max((budget.evaluations - began) / moves, (budget.used - used) / (1 - used))
            if progress >= 1 or not (granted := budget.take(stride)):
                break
            cooled = 1 - heat * (1 - progress)
            temperature = HOT * (COLD / HOT) ** cooled / len(roster.order)
            squarings = next(count for until, count in SQUARINGS if cooled < until)
            best = wander(site, walk, self.rng, granted, temperature, squarings, best)
            self._offer(best, walk.best)
        return walk.best

    def _offer(self, cost: float, roster: Roster) -> None:
        if cost < self.budget.best_cost:
            self.budget.offer(cost, plan_of(self.problem, roster, full=not self.problem.capped))
