"""DE-EDA and its baselines (Hao et al., GECCO 2018 Companion). An individual is one task permutation a vehicle."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from odrace_ros.compiled.jit import allocating
from odrace_ros.compiled.records import Array
from odrace_ros.mpda.budget import Budget
from odrace_ros.mpda.decoder import INDEX, decode, new_trace
from odrace_ros.mpda.problem import Problem

# Individuals are made and scored in batches of about this many genes, with a look at the stop rule between them.
BATCH_GENES = 50_000


class Scheme(NamedTuple):
    """The paper gives no values. Np and alpha are those of its lab's earlier EDA; the rest are conventional."""

    eda: bool = True
    de: bool = True
    size: int = 100  # Np
    selection_rate: float = 0.3  # alpha
    decisive_factor: float = 0.5  # R: the chance of rand/1 rather than best/2
    scaling: float = 0.5  # F
    crossover_rate: float = 0.9  # CR
    patience: float = 20  # generations without a better best before the restart


SCHEMES = {
    "de-eda": Scheme(),
    "eda": Scheme(de=False, patience=math.inf),
    "de-rand": Scheme(eda=False, decisive_factor=1.0, patience=math.inf),
    "de-best": Scheme(eda=False, decisive_factor=0.0, patience=math.inf),
}


def random_key(keys: Array) -> Array:
    """Replace each row's keys by their ranks, so that a permutation maps to itself."""
    ranks = np.empty(keys.shape, INDEX)
    np.put_along_axis(ranks, keys.argsort(kind="stable"), np.arange(keys.shape[-1], dtype=INDEX), axis=-1)
    return ranks


@allocating
def sample_umda(selected: Array, draws: Array, plans: Array) -> None:
    """Fill the plans from equation 4, position by position, among the tasks that a row has not used yet.

    P[task, position] is the share of selected individuals with the task there, so a draw among them is a draw from P.
    """
    count, vehicles, tasks = plans.shape
    choices = np.empty(max(len(selected), tasks), np.int64)
    for individual in range(count):
        for vehicle in range(vehicles):
            used = np.zeros(tasks, np.bool_)
            for position in range(tasks):
                found = 0
                for parent in range(len(selected)):
                    choices[found] = selected[parent, vehicle, position]
                    found += not used[choices[found]]
                if found == 0:
                    for task in range(tasks):
                        choices[found] = task
                        found += not used[task]
                task = choices[int(draws[individual, vehicle, position] * found)]
                plans[individual, vehicle, position], used[task] = task, True


class Population:
    def __init__(self, problem: Problem, scheme: Scheme, budget: Budget, rng: np.random.Generator) -> None:
        self.problem, self.scheme, self.budget, self.rng = problem, scheme, budget, rng
        self.trace = new_trace(problem)
        self.plans = np.zeros((scheme.size, *problem.shape), INDEX)
        self.costs = np.full(scheme.size, math.inf)
        self.stagnant = 0

    def randomise(self, first: int = 0) -> None:
        """Replace the individuals from that rank on."""
        for rows, plans, costs in self._breed(first, lambda rows: random_key(self._draws(rows))):
            self.plans[rows], self.costs[rows] = plans, costs
        self._sort()

    def admit(self, plan: Array) -> None:
        """Put a plan in the place of the worst."""
        for _, plans, costs in self._breed(self.scheme.size - 1, lambda _: plan[None]):
            self.plans[-1], self.costs[-1] = plans[0], costs[0]
        self._sort()

    def generation(self) -> None:
        """Table 1, and the restart."""
        best = self.costs[0]
        if self.scheme.eda:
            self._eda_step()
        if self.scheme.de:
            self._de_step()
        self.stagnant = 0 if self.costs[0] < best else self.stagnant + 1
        if self.stagnant >= self.scheme.patience:
            self.stagnant = 0
            self.randomise(first=1)

    def _eda_step(self) -> None:
        """Steps 1 to 5."""
        selected = self.plans[: round(self.scheme.size * self.scheme.selection_rate)]

        def sample(rows: Array) -> Array:
            plans = np.empty((len(rows), *self.problem.shape), INDEX)
            sample_umda(selected, self._draws(rows), plans)
            return plans

        for rows, plans, costs in self._breed(len(selected), sample):
            self.plans[rows], self.costs[rows] = plans, costs
        self._sort()

    def _de_step(self) -> None:
        """Steps 7 to 10."""
        offspring = self.plans.copy()
        for rows, trials, costs in self._breed(0, lambda rows: self._cross(rows, random_key(self.mutants(rows)))):
            wins = costs <= self.costs[rows]
            offspring[rows[wins]], self.costs[rows[wins]] = trials[wins], costs[wins]
        self.plans = offspring
        self._sort()

    def mutants(self, rows: Array) -> Array:
        """Equation 3, with four partners that differ from each other and from the individual."""
        others = self.rng.random((len(rows), self.scheme.size - 1)).argsort()[:, :4]
        x1, x2, x3, x4 = self.plans[(others + (others >= rows[:, None])).T]
        rand_1 = x1 + self.scheme.scaling * (x2 - x3)
        best_2 = self.plans[0] + self.scheme.scaling * (x1 + x2 - x3 - x4)
        return np.where(self.rng.random((len(rows), 1, 1)) < self.scheme.decisive_factor, rand_1, best_2)

    def _cross(self, rows: Array, mutants: Array) -> Array:
        """Binomial crossover. It repeats tasks, so the random key mends it too, with ties broken by chance."""
        taken = self._draws(rows) < self.scheme.crossover_rate
        taken.reshape(len(rows), -1)[np.arange(len(rows)), self.rng.integers(taken[0].size, size=len(rows))] = True
        return random_key(np.where(taken, mutants, self.plans[rows]) + self._draws(rows))

    def _draws(self, rows: Array) -> Array:
        return self.rng.random((len(rows), *self.problem.shape))

    def _breed(self, first: int, make: Callable[[Array], Array]) -> Iterator[tuple[Array, Array, Array]]:
        """Make and score a plan for each rank from the first on, as far as the budget goes."""
        batch = max(1, BATCH_GENES // self.plans[0].size)
        while count := self.budget.take(min(batch, self.scheme.size - first)):
            rows = np.arange(first, first + count)
            plans = make(rows)
            costs = decode(self.problem.site, self.trace, plans)
            self.budget.offer(costs.min(), plans[costs.argmin()])
            yield rows, plans, costs
            first += count

    def _sort(self) -> None:
        ranking = self.costs.argsort(kind="stable")
        self.plans, self.costs = self.plans[ranking], self.costs[ranking]
