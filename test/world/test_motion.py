import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from stages import drive, spec_of, stage_with

from odrace_ros.simulation.simulator import Simulator
from odrace_ros.world.layout import WALLS


def test_a_robot_follows_the_exact_arc():
    x, y, heading = drive(stage_with([(1, 1, 0)]), 0.08, 1.0, cycles=20)[0]
    assert (x, y, heading) == pytest.approx((1 + 0.08 * math.sin(2), 1 + 0.08 * (1 - math.cos(2)), 2), abs=1e-9)


def test_wheels_are_clamped_to_their_top_speed():
    assert drive(stage_with([(1, 1, 0)]), 5.0, cycles=10)[0] == pytest.approx([1.13, 1, 0])


def test_wheel_noise_is_five_percent_of_the_speed():
    stage = stage_with([(1, 1, 0)], **{"noise.wheels": 0.05})
    speeds = np.array([(drive(stage, 0.01), stage.world.robots[["left", "right"]][0].item())[1] for _ in range(2000)])
    assert speeds.std(axis=0) / 0.01 == pytest.approx([0.05, 0.05], abs=0.003)
    assert abs(np.corrcoef(speeds.T)[0, 1]) < 0.1


def test_a_wall_undoes_the_move_and_keeps_the_turn():
    assert drive(stage_with([(2.96, 1, 0.5)]), 0.1, 0.5)[0] == pytest.approx([2.96, 1, 0.55])


def test_an_obstacle_blocks():
    x = drive(stage_with([(1, 1, 0)], {WALLS: [(1.5, 1)]}, task="navigation"), 0.1, cycles=100)[0, 0]
    assert 1.5 - 0.1375 - 0.01 <= x <= 1.5 - 0.1375


def test_overlapping_robots_give_way_equally():
    poses = drive(stage_with([(1, 1, 0), (1.08, 1, 0)]), [0.13, 0])
    assert poses[:, 0] == pytest.approx([1.009, 1.084])


def test_a_crowd_stays_inside_the_walls_and_out_of_obstacles():
    simulator = Simulator(spec_of(task="navigation", robots=60, arena__size=2))
    simulator.run_to(3000)
    places, obstacles = simulator.stage.poses()[:, :2], np.array(simulator.stage.scenery()["walls"])
    assert places.min() >= 0.0375 and places.max() <= 2 - 0.0375
    assert cdist(places, obstacles[:, :2]).min() >= 0.1375
    assert pdist(places).min() > 0.05


@pytest.mark.parametrize(
    ("change", "heading"), [({"swap_motors": True}, -0.1), ({"wheels": [1, 0.5]}, (0.0875 / 2 - 0.0125) / 0.75)]
)
def test_motor_faults_begin_at_their_hour_on_their_robot(change, heading):
    stage = stage_with([(1, 1, 0), (2, 2, 0)], changes=[{"hour": 1 / 36000, "robots": [1], **change}])
    assert drive(stage, 0.05, 1.0, cycles=2)[:, 2] == pytest.approx([0.2, 0.1 + heading])
