"""A problem, a stop rule and a seed in; a result out."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np

from odrace_ros.compiled.records import Array
from odrace_ros.compiled.rng import seeded
from odrace_ros.errors import InputError, unknown
from odrace_ros.mpda import hybrid
from odrace_ros.mpda.budget import Budget, Stop
from odrace_ros.mpda.de_eda import SCHEMES, Population
from odrace_ros.mpda.decoder import DEADLOCK
from odrace_ros.mpda.problem import Problem, Task, Unfinishable, Vehicle
from odrace_ros.mpda.roster import plan_of, roster_of
from odrace_ros.mpda.schedule import Schedule, as_array, schedule_of

DEFAULT_SOLVER = "de-eda-ls"
SOLVERS = (DEFAULT_SOLVER, *SCHEMES)


@dataclass(frozen=True)
class Result(Schedule):
    """The best plan's schedule, and how it was found."""

    evaluations: int
    seconds: float
    history: list[tuple[int, float]]
    """The evaluations used and the makespan, at each improvement."""
    interrupted: bool
    """Whether Ctrl-C ended the search."""


def solve(
    problem: Problem,
    stop: Stop,
    seed: int = 0,
    solver: str = DEFAULT_SOLVER,
    start: Schedule | None = None,
    on_improvement: Callable[[float], None] | None = None,
) -> Result:
    """Search until the stop rule or Ctrl-C says so. Compiling comes first, and is not counted.

    `start` is an earlier schedule to begin from, which may have other vehicles and tasks: they are matched by name.
    """
    prepare(solver)
    budget = Budget(stop, on_improvement)
    with _catching_ctrl_c(budget):
        _search(problem, budget, seed, solver, as_array(problem, start.carried_over(problem)) if start else None)
    if solver == DEFAULT_SOLVER and budget.best_cost >= DEADLOCK:
        raise Unfinishable(f"the tasks grow so nearly as fast as the fleet works that times pass {DEADLOCK:g} seconds")
    schedule = schedule_of(problem, budget.best_plan)
    # Vehicles that have finished their own routes go to help, which a roster does not count on.
    if schedule.makespan is not None and schedule.makespan < budget.best_cost:
        budget.history.append((budget.evaluations, schedule.makespan))
    return Result(
        **vars(schedule),
        evaluations=budget.evaluations,
        seconds=budget.seconds,
        history=budget.history,
        interrupted=budget.interrupted,
    )


@cache
def prepare(solver: str = DEFAULT_SOLVER) -> None:
    """Compile or load all the code that the solver runs."""
    if solver not in SOLVERS:
        raise InputError(unknown("solver", solver, SOLVERS))
    problem = Problem([Vehicle(x=0, y=0, ability=1)], [Task(x=x, y=0, growth=0, demand=1) for x in (1, 2)])
    _search(problem, Budget(Stop(evaluations=200)), 0, solver, None)


def _search(problem: Problem, budget: Budget, seed: int, solver: str, start: Array | None) -> None:
    rng = np.random.default_rng(int(seeded(seed, "population").state))
    if solver == DEFAULT_SOLVER:
        hybrid.search(problem, budget, rng, seeded(seed, "moves"), start)
        return
    population = Population(problem, SCHEMES[solver], budget, rng)
    if start is not None:
        population.admit(plan_of(problem, roster_of(problem, start), full=True))
    population.randomise(first=int(start is not None))
    while not budget.spent:
        population.generation()


@contextmanager
def _catching_ctrl_c(budget: Budget) -> Iterator[None]:
    """A program that handles the signal itself keeps its own handler."""
    usual = signal.default_int_handler
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is not usual:
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: setattr(budget, "interrupted", True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
