import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from odrace_ros.errors import InputError
from odrace_ros.mpda import SOLVERS, Problem, Stop, Task, Unfinishable, Vehicle, generate, read_instance, score, solve
from odrace_ros.mpda.decoder import decode, new_trace


def needing_everyone(tasks, growth=0.95):
    vehicles = [Vehicle(x=k, y=0, ability=0.125) for k in range(8)]
    return Problem(vehicles, [Task(x=k % 7, y=k % 5, growth=growth, demand=1) for k in range(tasks)])


@pytest.mark.parametrize("family", ["mixed", "lab"])
@pytest.mark.parametrize("shape", [(1, 1), (3, 1), (1, 6), (2, 5), (3, 4), (5, 3)])
def test_tiny_instances_match_exhaustive_search(shape, family):
    plans = np.array(list(itertools.product(itertools.permutations(range(shape[1])), repeat=shape[0])))
    for seed in range(5):
        problem = generate(*shape, seed, family)
        optimum = decode(problem.site, new_trace(problem), plans).min()
        assert solve(problem, Stop(evaluations=50_000), seed).makespan == pytest.approx(optimum, rel=1e-9)


@pytest.mark.parametrize(("name", "optimum"), [("5_4", 105.1746757641), ("5_5", 1134.5034737462)])
def test_published_optima(public_data, name, optimum):
    problem = read_instance(next((public_data / "mpda/cec2020").glob(f"{name}_*")))
    assert solve(problem, Stop(evaluations=200_000)).makespan == pytest.approx(optimum, rel=1e-9)


@pytest.mark.parametrize("solver", SOLVERS)
def test_evaluations_repeat_exactly_and_improve(solver):
    problem = generate(8, 8, 1, "lab")
    first, again, other = (solve(problem, Stop(evaluations=2345), seed, solver) for seed in (1, 1, 2))
    assert (first.plan, first.history, first.evaluations) == (again.plan, again.history, 2345)
    assert first.history != other.history
    assert all(sorted(order) == list(range(8)) for order in first.plan)
    assert first.makespan == score(problem, first.plan).makespan == pytest.approx(first.history[-1][1])
    assert first.makespan < first.history[0][1]


@given(st.integers(1, 70), st.integers(1, 9), st.integers(0, 999), st.integers(1, 3000), st.integers(1, 80))
def test_always_feasible_and_within_the_cap(vehicles, tasks, seed, evaluations, cap):
    problem = generate(vehicles, tasks, seed, "lab")
    try:
        problem = replace(problem, max_crew=cap)
    except Unfinishable:
        cap = vehicles
    result = solve(problem, Stop(evaluations=evaluations), seed)
    assert result.makespan == pytest.approx(result.history[-1][1], rel=1e-9)
    assert result.evaluations == evaluations
    assert max(map(len, result.crews)) <= cap


def test_one_evaluation_is_enough_where_random_plans_deadlock():
    assert solve(needing_everyone(12), Stop(evaluations=1)).makespan is not None
    assert solve(needing_everyone(12), Stop(evaluations=100), solver="de-eda").makespan is None


def test_graded_deadlocks_lead_de_eda_to_a_plan():
    assert solve(needing_everyone(4), Stop(evaluations=10_000), solver="de-eda").makespan is not None


def test_times_past_the_largest_float_are_refused():
    with pytest.raises(Unfinishable, match="nearly as fast"):
        solve(needing_everyone(100, growth=0.999999), Stop(evaluations=100))


def test_the_default_improves_with_its_budget_and_beats_de_eda():
    problem = generate(15, 15, 3)
    short, long = (solve(problem, Stop(evaluations=count)).makespan for count in (3000, 300_000))
    assert long < short < solve(problem, Stop(evaluations=3000), solver="de-eda").makespan


def test_a_large_instance_gets_a_plan():
    result = solve(generate(200, 200), Stop(evaluations=20_000))
    assert result.makespan < result.history[0][1]


def test_seconds_are_read_from_the_clock():
    ticks = itertools.count()
    assert 500 <= solve(generate(5, 5), Stop(seconds=500, clock=lambda: next(ticks))).seconds < 520


def test_another_thread_can_stop_the_search():
    stop, started = Stop(), threading.Event()
    with ThreadPoolExecutor() as pool:
        future = pool.submit(solve, generate(10, 10), stop, on_improvement=lambda _: started.set())
        started.wait(200)
        stop.trip()
        assert future.result(60).makespan is not None


@pytest.mark.parametrize("solver", ["de-eda-ls", "de-eda"])
def test_a_warm_start_is_not_lost(solver):
    problem = generate(10, 12, 5)
    earlier = solve(problem, Stop(evaluations=100_000))
    shuffled = Problem(problem.vehicles[::-1], problem.tasks[::-1])
    assert solve(shuffled, Stop(evaluations=1), solver=solver, start=earlier).makespan <= earlier.makespan * (1 + 1e-9)


def test_replanning_from_the_present_state():
    problem = read_instance("instances/wildfire")
    earlier = solve(problem, Stop(evaluations=10_000))
    added = Task(name="shed", x=0, y=4, growth=0.1, demand=1)
    now = problem.remaining({"tanker": (3, 0), "jeep-2": (1, 2)}, {"barn": 0, "camp": 7, "sawmill": 2}, [added])
    assert [(vehicle.name, vehicle.x) for vehicle in now.vehicles] == [("tanker", 3), ("jeep-2", 1)]
    assert [(task.name, task.demand) for task in now.tasks] == [("camp", 7), ("sawmill", 2), ("shed", 1)]
    assert solve(now, Stop(evaluations=1), start=earlier).makespan is not None
    with pytest.raises(Unfinishable, match="sawmill"):
        problem.remaining({"jeep-1": (0, 0)}, {"sawmill": 1})
    with pytest.raises(InputError, match="nearest valid one is 'tanker'"):
        problem.remaining({"tankr": (0, 0)}, {"barn": 1})
