"""`de-eda-ls`: DE-EDA, with one of its best plans annealed in each generation."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from odrace_ros.compiled.records import Array, Record
from odrace_ros.mpda.annealing import Annealer
from odrace_ros.mpda.budget import Budget
from odrace_ros.mpda.de_eda import Population, Scheme
from odrace_ros.mpda.decoder import DEADLOCK
from odrace_ros.mpda.problem import Problem
from odrace_ros.mpda.roster import Roster, greedy, plan_of, roster_of

SCHEME = Scheme(size=10)
# The margin and urgency of each greedy start.
STARTS = ((4.0, 0.0), (2.0, 0.0), (8.0, 0.0), (3.0, 0.5), (1e6, 0.0), (1e6, 1.0))
# Moves in an anneal. With p pairs of a vehicle and a task, they grow from SHORTEST * p to LONGEST * p ** 1.5.
SHORTEST = 10
LONGEST = 25
GROWTH = 5
# Instances freeze at different temperatures, so the anneals take turns among several.
HEATS = (1.0, 0.7, 0.85, 1.4, 0.7, 0.85)


def search(problem: Problem, budget: Budget, rng: np.random.Generator, moves_rng: Record, start: Array | None) -> None:
    annealer = Annealer(problem, budget, moves_rng)
    population = Population(problem, SCHEME, budget, rng)
    roster = _first_roster(problem, annealer, start)
    if budget.best_cost >= DEADLOCK:
        return
    population.randomise()
    for generation, (moves, heat) in enumerate(_anneals(math.prod(problem.shape))):
        if generation:
            # A reheat keeps much of the best plan. A full anneal starts from any of the better half.
            parent = budget.best_plan if heat < 1 else population.plans[rng.integers(SCHEME.size // 2)]
            roster, moves = roster_of(problem, parent), _stretched(moves, budget)
        population.admit(plan_of(problem, annealer.refine(roster, moves, heat), full=True))
        population.generation()
        if budget.spent:
            return


def _anneals(pairs: int) -> Iterator[tuple[float, float]]:
    """The moves and the heat of each anneal. Short ones come first, so that a good plan is there early."""
    moves, longest = SHORTEST * pairs, LONGEST * pairs**1.5
    while moves < longest:
        yield moves, 1.0
        moves *= GROWTH
    for heat in itertools.cycle(HEATS):
        yield longest, heat


def _first_roster(problem: Problem, annealer: Annealer, start: Array | None) -> Roster:
    rosters = [] if start is None else [roster_of(problem, start)]
    costs = [annealer.assess(roster) for roster in rosters]
    for margin, urgency in STARTS:
        if annealer.budget.spent and annealer.budget.best_cost < DEADLOCK:
            break
        rosters.append(greedy(problem, margin, urgency))
        costs.append(annealer.assess(rosters[-1]))
    return rosters[int(np.argmin(costs))]


def _stretched(moves: float, budget: Budget) -> float:
    """An anneal takes all that is left if no longer one would fit behind it."""
    left = budget.evaluations * (1 / budget.used - 1) if budget.used else math.inf
    return math.inf if left < 2.5 * moves else moves
