"""Racing: equations 1 to 3 of Silva, Correia and Christensen (2016)."""

import math

from odrace_ros.compiled.jit import inlined
from odrace_ros.compiled.records import Record
from odrace_ros.odneat.population import ranked


@inlined
def percentile(population: Record, percent: float) -> float:
    """v_n, interpolated linearly between the two nearest fitness scores."""
    position = (population.count - 1) * percent * 0.01
    rank = int(position)
    lower = ranked(population, rank)
    return lower + (position - rank) * (ranked(population, min(rank + 1, population.count - 1)) - lower)


@inlined
def next_criterion(criterion: float, population: Record, racing: Record) -> float:
    """The minimal criterion M_c (equation 3)."""
    target = percentile(population, racing.percentile)
    if not racing.ratchet:
        return target
    # Written so that W = 1 gives the percentile itself, which cloning compares with fitness scores.
    return target - (1.0 - racing.weight) * (target - criterion) if target > criterion else criterion


@inlined
def lower_bound(criterion: float, population: Record, racing: Record, age: int) -> float:
    """L_b (equations 1 and 2)."""
    spread = ranked(population, population.count - 1) - ranked(population, 0)
    return criterion - 2.0 * spread * math.sqrt(racing.log_term / (2.0 * age))


@inlined
def loses_race(criterion: float, population: Record, racing: Record, age: int) -> bool:
    """A lone genome has only its own past peak to race against, so it does not race."""
    fitness = population.members[population.active].fitness
    return fitness < criterion and population.count > 1 and fitness < lower_bound(criterion, population, racing, age)
