import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mission.missions import spec_of

from odrace_ros.errors import InputError
from odrace_ros.mission.floor import Floor
from odrace_ros.mission.spec import MissionSpec
from odrace_ros.mpda import Problem, Stop, Task, Vehicle, generate, read_instance, score, solve


def crew_task(needs, **floor):
    vehicles = [Vehicle(x=0.5, y=0.5, speed=0.1, ability=1)] * 20
    return spec_of(Problem(vehicles, [Task(name="fire", x=2, y=2, growth=needs - 0.5, demand=1)]), Floor(**floor))


def test_an_instance_in_metres_and_seconds_stays_as_it_is():
    problem, spec = read_instance("mission"), spec_of("mission")
    assert (spec.vehicles, spec.tasks) == (list(problem.vehicles), list(problem.tasks))


@given(seed=st.integers(0, 1000), size=st.floats(1.5, 20))
def test_scaling_fills_the_arena_and_stretches_every_plan_alike(seed, size):
    problem, floor = generate(4, 6, seed=seed), Floor(arena={"size": size})
    spec = spec_of(problem, floor)
    scaled = spec.scale.apply(problem)
    depths = [floor.depth(complex(point.x, point.y)) for point in (*scaled.tasks, *scaled.vehicles)]
    assert min(depths) == pytest.approx(floor.margin)
    assert max(vehicle.speed for vehicle in scaled.vehicles) == pytest.approx(0.85 * 0.13)
    plan = solve(problem, Stop(evaluations=1))
    assert score(scaled, plan.plan).makespan == pytest.approx(plan.makespan * spec.scale.seconds)


@pytest.mark.parametrize("depot", [0.0, 1.5])
def test_vehicles_on_one_depot_start_apart_and_inside_the_walls(depot):
    task = Task(x=2, y=2, growth=0, demand=1)
    spec = spec_of(Problem([Vehicle(x=depot, y=depot, speed=0.1, ability=1)] * 30, [task]))
    starts = [complex(vehicle.x, vehicle.y) for vehicle in spec.vehicles]
    assert min(abs(one - other) for one, other in itertools.combinations(starts, 2)) >= 0.1
    assert all(spec.floor.depth(start) > 0.0375 and abs(start - depot * (1 + 1j)) < 0.9 for start in starts)


def test_an_instance_that_is_one_point_is_put_in_the_middle():
    spec = spec_of(Problem([Vehicle(x=70, y=70, ability=1)], [Task(x=70, y=70, growth=0, demand=1)]))
    assert (spec.tasks[0].x, spec.tasks[0].y) == pytest.approx((1.5, 1.5))


def test_a_crew_that_cannot_fit_the_service_radius_is_refused():
    assert crew_task(10).max_crew == 10
    with pytest.raises(InputError, match=r"'fire'.*service radius of 0\.2 m"):
        crew_task(11)
    assert crew_task(11, service_radius=0.25).max_crew >= 11


def test_a_trip_ends_at_the_service_radius():
    spec = spec_of(Problem([Vehicle(x=0.5, y=1, speed=0.1, ability=1)], [Task(x=1.7, y=1, growth=0, demand=2)]))
    assert score(spec.problem(spec.vehicles, spec.tasks), [[0]]).makespan == pytest.approx(10 + 2)


@pytest.mark.parametrize(
    ("vehicles", "x", "floor", "message"),
    [
        (1, 0.1, {}, "leaves its crew no room"),
        (1, 50, {"arena": {"size": 0.4}}, "no room for a service radius"),
        (50, 50, {"arena": {"size": 1}}, "cannot get past each other"),
        (101, 1, {}, "limit of 100"),
    ],
)
def test_what_does_not_fit_is_refused(vehicles, x, floor, message):
    problem = Problem([Vehicle(x=1, y=1, speed=0.1, ability=1)] * vehicles, [Task(x=x, y=1, growth=0, demand=1)])
    with pytest.raises(InputError, match=message):
        spec_of(problem, Floor(**floor))


def test_a_spec_reads_back_exactly(tmp_path):
    spec = spec_of("instances/wildfire")
    (tmp_path / "spec").write_text(spec.model_dump_json())
    assert MissionSpec.read(tmp_path / "spec") == spec
