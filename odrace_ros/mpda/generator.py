"""Random instances, each of which some plan can finish."""

import numpy as np

from odrace_ros.compiled.records import Array
from odrace_ros.compiled.rng import seeded
from odrace_ros.errors import InputError, unknown
from odrace_ros.mpda.problem import Problem, Task, Vehicle, check_size
from odrace_ros.mpda.state import demand_of


def _lab(vehicles: int, tasks: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """The ranges that the DE-EDA paper's lab drew from. A fleet too weak for any task is drawn again."""
    while (tenths := rng.integers(1, 10, vehicles)).sum() < 2:
        pass
    growth = rng.integers(1, min(10, tenths.sum()), tasks) / 10
    demand = [demand_of(state, 0.1) for state in rng.integers(5, 21, tasks)]
    return (
        np.column_stack([rng.integers(0, 21, (vehicles, 2)), np.ones(vehicles), tenths / 10]),
        np.column_stack([rng.integers(0, 21, (tasks, 2)), growth, demand]),
    )


def _mixed(vehicles: int, tasks: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Unequal speeds and demands. Together the tasks grow 0.5 to 2 times as fast as the fleet works."""
    ability = rng.uniform(0.03, 0.17, vehicles)
    growth = rng.uniform(0.3, 1.7, tasks)
    growth = np.minimum(growth * rng.uniform(0.5, 2) * ability.sum() / growth.sum(), 0.6 * ability.sum())
    return (
        np.column_stack([rng.uniform(0, 100, (vehicles, 2)), rng.uniform(0.5, 2, vehicles), ability]).round(4),
        np.column_stack([rng.uniform(0, 100, (tasks, 2)), growth, rng.uniform(0.5, 8, tasks)]).round(4),
    )


FAMILIES = {"mixed": _mixed, "lab": _lab}


def generate(vehicles: int, tasks: int, seed: int = 0, family: str = "mixed") -> Problem:
    check_size(vehicles, tasks)
    if family not in FAMILIES:
        raise InputError(unknown("family", family, FAMILIES))
    fleet, work = FAMILIES[family](vehicles, tasks, np.random.default_rng(int(seeded(seed, "instance").state)))
    return Problem(
        [Vehicle(x=x, y=y, speed=speed, ability=ability) for x, y, speed, ability in fleet.tolist()],
        [Task(x=x, y=y, growth=growth, demand=demand) for x, y, growth, demand in work.tolist()],
    )
