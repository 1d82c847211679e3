"""Whole missions, in one process."""

import numpy as np
import pytest
from mission.missions import Rehearsal, spec_of

from odrace_ros.mission.floor import Floor
from odrace_ros.mission.pilot import Duty
from odrace_ros.mpda import Problem, Task, Vehicle, generate

TOUCHING = 0.075


def vehicle(x, y, ability=0.1):
    return Vehicle(x=x, y=y, speed=0.11, ability=ability)


def task(x, y, growth=0.0, demand=0.5):
    return Task(x=x, y=y, growth=growth, demand=demand)


@pytest.mark.parametrize("seed", range(3))
def test_the_example_ends_near_its_prediction_with_no_collision(seed):
    mission = Rehearsal(spec_of(seed=seed)).run()
    assert abs(mission.lateness) < 0.15 and mission.closest > TOUCHING


def test_a_seed_repeats_exactly():
    first, second = (Rehearsal(spec_of(generate(3, 4, seed=1), seed=5)).run() for _ in range(2))
    assert first.makespan == second.makespan


def test_a_task_follows_the_model_while_its_vehicle_is_within_the_radius_and_only_then():
    mission = Rehearsal(spec_of(Problem([vehicle(0.5, 1)], [task(2, 1, growth=0.04, demand=1)])))
    while np.hypot(*(mission.control.situation.poses[0, :2] - (2, 1))) > 0.2:
        mission.run(mission.control.time + 0.15)
    arrival = mission.control.time
    assert arrival > 1.3 / 0.13
    assert mission.run().makespan == pytest.approx(arrival + (1 + 0.04 * arrival) / 0.06)


@pytest.mark.parametrize("name", ["5_4", "8_8", "11_11", "20_18", "20_20"])
def test_scaled_public_instances_complete(public_data, name):
    (path,) = (public_data / "mpda" / "cec2020").glob(f"{name}_*.dat")
    mission = Rehearsal(spec_of(path)).run()
    assert mission.makespan and mission.closest > TOUCHING and "stuck" not in mission.events


def test_a_crowd_from_one_depot_completes_tasks_that_coincide():
    tasks = [task(x, y, growth=0.15) for x, y in [(1.2, 1.2), (1.2, 1.2), (1.3, 1.1), (0.5, 1.5), (1.5, 0.5)]]
    mission = Rehearsal(spec_of(Problem([vehicle(0.4, 0.4)] * 16, tasks))).run()
    assert mission.makespan and mission.closest > TOUCHING


@pytest.mark.parametrize("radius", [0.071, 0.129, 0.2])
def test_a_full_crew_finds_places_within_the_radius(radius):
    floor = Floor(service_radius=radius)
    problem = Problem([vehicle(0.5, 0.5)] * floor.places, [task(1.4, 1.2, 0.1 * (floor.places - 0.5), demand=100)])
    mission = Rehearsal(spec_of(problem, floor)).run(45)
    assert (mission.control.situation.duties == Duty.WORKING).all() and mission.closest > TOUCHING


def test_vehicles_that_swap_sides_through_one_point_all_get_there():
    points = 1.5 + 1.5j + np.exp(2j * np.pi * np.arange(8) / 8)
    tasks = [task(3 - point.real, 3 - point.imag, demand=100) for point in points]
    mission = Rehearsal(spec_of(Problem([vehicle(point.real, point.imag) for point in points], tasks))).run(0.1)
    plan = mission.control.plans[0]
    mission.control.plans[0] = plan.model_copy(update={"orders": [[robot] for robot in range(8)]})
    assert (mission.run(35).control.situation.duties == Duty.WORKING).all()
    assert len(mission.control.plans) == 1 and mission.closest > TOUCHING


def test_a_vehicle_drives_round_a_pocket_of_dead_ones():
    pocket = 1.3 + 1.5j + 0.2 * np.exp(1j * np.linspace(-1.6, 1.6, 7))
    vehicles = [vehicle(1.25, 1.5), *(vehicle(point.real, point.imag) for point in pocket)]
    mission = Rehearsal(spec_of(Problem(vehicles, [task(2.3, 1.5)])))
    mission.live = {0}
    assert mission.run().makespan < 40 and mission.closest > TOUCHING


@pytest.mark.parametrize("robot", [0, 3])
def test_the_survivors_finish_when_a_vehicle_goes_silent(robot):
    mission = Rehearsal(spec_of()).run(30)
    mission.live.remove(robot)
    assert mission.run().makespan
    replan = mission.control.plans[1]
    assert replan.reason == "vehicle silent" and replan.orders[robot] == []
    assert mission.makespan == pytest.approx(replan.makespan, rel=0.15)


def test_a_vehicle_that_returns_in_time_saves_the_mission_and_one_that_does_not_ends_it():
    spec = spec_of(Problem([vehicle(1, 1), vehicle(2, 1)], [task(1.5, 1.5, growth=0.15)]))
    saved, lost = Rehearsal(spec).run(1), Rehearsal(spec).run(1)
    saved.live = lost.live = {0}
    saved.run(6).live = {0, 1}
    assert saved.run().makespan and saved.events.count("back") == 1
    assert "cannot finish" in lost.run().control.failure and "'t0'" in lost.control.failure
    assert lost.control.time == pytest.approx(11, abs=0.2)


def test_a_vehicle_with_dead_wheels_is_counted_out():
    mission = Rehearsal(spec_of(Problem([vehicle(0.5, 0.5), vehicle(2.5, 2.5)], [task(1, 0.5), task(2, 2.5)])))
    mission.stage.world.robots["left_gain"][0] = mission.stage.world.robots["right_gain"][0] = 0
    assert mission.run().makespan and "stuck" in mission.events


def test_time_spent_hemmed_in_does_not_count_towards_being_stuck():
    control = Rehearsal(spec_of(Problem([vehicle(1, 1)] * 3, [task(2, 2, growth=0.25)]))).run(0.1).control
    for second in range(1, 40):
        gap = 0.09 if second < 30 else second / 50
        control.update(second, np.array([[1, 1, 0], [1 + gap, 1, 0], [1, 1 + gap, 0]]), {0, 1, 2})
    assert not [event for event in control.events if "epuck_0" in event["text"]]
    control.close()


def test_falling_behind_brings_a_new_plan():
    mission = Rehearsal(spec_of())
    mission.stage.world.robots["left_gain"] = mission.stage.world.robots["right_gain"] = 0.6
    assert mission.run().makespan and mission.control.plans[1].reason == "behind"


def test_a_task_that_a_dead_vehicle_blocks_ends_the_mission_with_a_reason():
    problem = Problem([vehicle(1, 1), vehicle(1.3, 1)], [task(1, 1, demand=0.05)])
    mission = Rehearsal(spec_of(problem, Floor(service_radius=0.05)))
    mission.live = {1}
    assert "does not get to 't0'" in mission.run().control.failure


def test_a_new_task_is_planned_in_and_bad_ones_change_nothing():
    mission = Rehearsal(spec_of()).run(20)
    control = mission.control
    bad = {
        "{x: 1, y: 1, growth: 9, demand: 1}": "no plan can finish",
        "{x: 7, y: 1, growth: 0, demand: 1}": "no room",
        "{x: nan, y: 1, growth: 0, demand: 1}": "finite",
        "{name: barn, x: 1, y: 1, growth: 0, demand: 1}": "already",
        "{x: 1, y: 1, growth: 0}": "demand",
        "fire!": "write a task as",
        "{x: [": "line 1",
        "x" * 5000: "at most",
    }
    for text, reason in bad.items():
        control.add_task(text)
        assert control.events[-1]["event"] == "refused" and reason in control.events[-1]["text"]
    control.add_task('{"x": 2, "y": 1, "growth": 0.02, "state": 1}')
    assert mission.run().makespan and control.plans[1].reason == "new task"
    assert [state.task.name for state in control.board.states[8:]] == ["t8"]


def test_a_solver_that_deadlocks_gives_way_to_the_default_and_says_so():
    tasks = [task(0.5 + 0.25 * number, 1.5, growth=0.35) for number in range(8)]
    control = Rehearsal(spec_of(Problem([vehicle(1, 1)] * 4, tasks), solver="eda", evaluations=10)).run(0.1).control
    assert control.plans[0].solver == "de-eda-ls" and "eda ended in a deadlock" in control.events[0]["text"]
