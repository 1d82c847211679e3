import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from odrace_ros.errors import InputError
from odrace_ros.mpda import (
    Problem,
    Task,
    Unfinishable,
    Vehicle,
    demand_after,
    demand_of,
    generate,
    read_instance,
    score,
)
from odrace_ros.mpda.decoder import DEADLOCK, decode, new_trace


def on_a_line(vehicles, tasks, **options):
    return Problem(
        [Vehicle(x=x, y=0, speed=speed, ability=ability) for x, speed, ability in vehicles],
        [Task(x=x, y=0, growth=growth, demand=demand) for x, growth, demand in tasks],
        **options,
    )


def near(times):
    return [None if time is None else pytest.approx(time, rel=1e-9) for time in times]


def simulate(problem, plan):
    """The commit rule the slow way: every demand is advanced from one event to the next."""
    now, demands, finish = 0.0, [task.demand for task in problem.tasks], [None] * len(problem.tasks)
    orders, places = [list(order) for order in plan], list(problem.vehicles)
    targets, arrivals = [None] * len(plan), [0.0] * len(plan)
    while None in finish:
        for v, vehicle in enumerate(problem.vehicles):
            if arrivals[v] <= now and (targets[v] is None or finish[targets[v]] is not None):
                targets[v] = next((task for task in orders[v] if finish[task] is None), None)
                if targets[v] is not None:
                    task = problem.tasks[targets[v]]
                    arrivals[v] = now + math.dist((places[v].x, places[v].y), (task.x, task.y)) / vehicle.speed
                    places[v] = task
        on_site = [0.0] * len(demands)
        for v, vehicle in enumerate(problem.vehicles):
            if targets[v] is not None and arrivals[v] <= now:
                on_site[targets[v]] += vehicle.ability
        ends = {
            t: now + demands[t] / (on_site[t] - task.growth)
            for t, task in enumerate(problem.tasks)
            if finish[t] is None and on_site[t] > task.growth + 1e-9
        }
        events = [*ends.values(), *(arrival for arrival in arrivals if arrival > now)]
        if not events:
            break
        for t, task in enumerate(problem.tasks):
            demands[t] = demand_after(demands[t], task.growth, on_site[t], min(events) - now)
        now = min(events)
        finish = [now if ends.get(t) == now else time for t, time in enumerate(finish)]
    return finish


def test_published_scores(public_data):
    cases = json.loads((public_data / "mpda/golden.json").read_text())["cases"]
    assert len(cases) == 36
    for case in cases:
        schedule = score(read_instance(public_data / "mpda" / case["instance"]), case["plan"])
        assert [schedule.makespan, *schedule.finish_times] == near([case["makespan"], *case["completion_times"]])


@given(st.integers(1, 7), st.integers(1, 7), st.integers(0, 10_000), st.booleans())
def test_agrees_with_a_plain_simulation(vehicles, tasks, seed, partial):
    problem, rng = generate(vehicles, tasks, seed), np.random.default_rng(seed)
    plan = [rng.permutation(tasks)[: rng.integers(tasks + 1) if partial else tasks].tolist() for _ in range(vehicles)]
    assert score(problem, plan).finish_times == near(simulate(problem, plan))


def test_a_late_vehicle_completes_its_trip_and_goes_on_from_there():
    problem = on_a_line([(0, 1, 2), (20, 2, 1)], [(2, 1, 1), (6, 0, 3)])
    schedule = score(problem, [[0], [0, 1]])
    assert schedule.visits == [[(0, 2, 5)], [(0, 9, 9), (1, 11, 14)]]
    assert (schedule.crews, schedule.routes, schedule.makespan) == ([[0], [1]], [[0], [1]], 14)


def test_rates_that_cancel_are_a_deadlock():
    problem = on_a_line([(0, 1, 0.1), (0, 1, 0.2), (0, 1, 0.1)], [(1, 0.3, 1)])
    assert score(problem, [[0], [0], []]).makespan is None


def test_a_state_far_past_the_largest_float_is_scored():
    problem = on_a_line([(0, 1, 2)], [(5000, 1, demand_of(1, 0.1))])
    assert score(problem, [[0]]).makespan == pytest.approx(10_000 + math.log(10))


def test_a_deadlock_that_finishes_more_costs_less():
    problem = on_a_line([(0, 1, 1), (0, 1, 1)], [(1, 1.5, 1), (2, 1.5, 1), (3, 1.5, 1)])
    plans = np.array([[[0, 1, 2], [0, 1, 2]], [[0, 1, 2], [0, 2, 1]], [[0, 1, 2], [1, 0, 2]]])
    done, late, early = decode(problem.site, new_trace(problem), plans)
    assert done < DEADLOCK <= late < early


def test_a_full_crew_is_passed_over():
    problem = on_a_line([(0, 1, 1), (0, 1, 1)], [(1, 0, 1), (2, 0, 1)], max_crew=1)
    assert score(problem, [[0, 1], [0, 1]]).crews == [[0], [1]]


def test_the_task_that_outgrows_the_fleet_is_named():
    with pytest.raises(Unfinishable, match=r"task 't1': it grows at 0\.3, and the whole fleet"):
        on_a_line([(0, 1, 0.1), (0, 1, 0.2)], [(1, 0.1, 1), (1, 0.3, 1)])
    with pytest.raises(Unfinishable, match="strongest crew of 1"):
        replace(on_a_line([(0, 1, 1), (0, 1, 1)], [(1, 1.5, 1)]), max_crew=1)


def test_a_task_that_is_done_stays_done():
    assert [demand_after(demand, 1, ability, 2) for demand, ability in [(3, 0), (3, 2), (3, 9), (0, 0)]] == [5, 1, 0, 0]


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ([[0]], "1 task orders"),
        ([[0, 0], []], "task 0 twice"),
        ([[2], []], "0 to 1"),
        ([[True], []], "holds True"),
        ([[0.5], []], "holds 0.5"),
    ],
)
def test_a_wrong_plan_is_refused(plan, message):
    with pytest.raises(InputError, match=message):
        score(generate(2, 2), plan)


def test_task_numbers_may_have_a_decimal_point():
    assert score(generate(2, 2), [[1.0, 0.0], [0.0]]) == score(generate(2, 2), [[1, 0], [0]])
