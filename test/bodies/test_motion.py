"""How every body must move."""

import math

import numpy as np
import pytest
from bodies.rigs import BODIES, drive, open_body

from odrace_ros.bodies.physics import Disc, Prop, Scene

START = np.array([[0.3, 0.3, 0.5], [0.3, 1.7, -2.0]])
SCENE = Scene(size=2.0, poses=START, obstacles=[Disc(1.5, 1.5, 0.1)], props=[Prop("item_a", 0.6, 1.0, 0.05)])
RADIUS = SCENE.robot_radius
TOP_SPEED = 0.13
REST = (0, 0)
GIVE = 0.004
"""How far a contact may be from where the geometry puts it."""


@pytest.fixture(scope="module", params=BODIES)
def opened(request):
    with open_body(request.param, SCENE) as body:
        yield body, drive(body, [REST, REST], 1)


@pytest.fixture
def body(opened):
    body, _ = opened
    for robot, pose in enumerate(START):
        body.place(robot, *pose)
    return body


def turn(start, end):
    return math.remainder(end - start, math.tau)


def test_robots_start_where_the_scene_puts_them(opened):
    assert opened[1] == pytest.approx(START, abs=1e-3)


@pytest.mark.parametrize(("speed", "heading"), [(TOP_SPEED, 0), (0.02, 2.5), (-TOP_SPEED, -1)])
def test_driving_straight(body, speed, heading):
    body.place(0, 1, 1, heading)
    poses = drive(body, [(speed, 0), REST], 20)
    expected = 2 * speed * np.array([math.cos(heading), math.sin(heading)])
    assert math.dist(poses[0, :2] - 1, expected) < 0.05 * abs(2 * speed)
    assert abs(turn(heading, poses[0, 2])) < 0.02
    assert poses[1] == pytest.approx(START[1], abs=1e-3)


@pytest.mark.parametrize("rate", [3.5, -3.5, 0.3])
def test_turning_on_the_spot(body, rate):
    body.place(0, 1, 1, 0)
    x, y, heading = drive(body, [(0, rate), REST], 8)[0]
    assert turn(0, heading) == pytest.approx(0.8 * rate, rel=0.05)
    assert (x, y) == pytest.approx((1, 1), abs=0.003)


def test_left_is_left(body):
    body.place(0, 1, 1, 0)
    x, y, heading = drive(body, [(0.1, 1), REST], 15)[0]
    assert (x - 1, y - 1, heading) == pytest.approx((0.1 * math.sin(1.5), 0.1 * (1 - math.cos(1.5)), 1.5), rel=0.05)


@pytest.mark.parametrize("heading", [0, math.pi / 2, math.pi, -math.pi / 2])
def test_each_wall_blocks(body, heading):
    outward = np.array([math.cos(heading), math.sin(heading)])
    body.place(0, *(1 + 0.9 * outward), heading)
    poses = drive(body, [(TOP_SPEED, 0), REST], 20)
    assert poses[0, :2] == pytest.approx(1 + (1 - RADIUS) * outward, abs=GIVE)


@pytest.mark.parametrize("start", [(1.95, 1, 0), (1.95, 1, 0.7), (1.95, 1.95, math.pi / 4), (1.35, 1.5, 0)])
def test_a_blocked_robot_can_turn_and_leave(body, start):
    body.place(0, *start)
    blocked = drive(body, [(TOP_SPEED, 0), REST], 10)[0]
    turned = drive(body, [(0, math.pi), REST], 10)[0]
    assert abs(turn(blocked[2], turned[2])) == pytest.approx(math.pi, rel=0.05)
    left = drive(body, [(TOP_SPEED, 0), REST], 10)[0]
    assert math.dist(turned[:2], left[:2]) == pytest.approx(TOP_SPEED, rel=0.05)


def test_an_obstacle_blocks(body):
    body.place(0, 1.3, 1.5, 0)
    poses = drive(body, [(TOP_SPEED, 0), REST], 15)
    assert math.dist(poses[0, :2], (1.5, 1.5)) == pytest.approx(0.1 + RADIUS, abs=GIVE)
    assert poses[0, 0] < 1.5


def test_robots_block_each_other_and_can_part(body):
    body.place(0, 0.9, 1, 0)
    body.place(1, 1.1, 1, math.pi)
    # Round hulls may slip past each other in the end, so the distance is watched in every cycle.
    path = [drive(body, [(TOP_SPEED, 0)] * 2, 1) for _ in range(10)]
    assert min(math.dist(*poses[:, :2]) for poses in path) == pytest.approx(2 * RADIUS, abs=2 * GIVE)
    met = path[-1]
    assert met[0, 0] < met[1, 0]
    parted = drive(body, [(-TOP_SPEED, 0)] * 2, 10)
    assert parted[1, 0] - met[1, 0] == pytest.approx(TOP_SPEED, rel=0.05)
    assert met[0, 0] - parted[0, 0] == pytest.approx(TOP_SPEED, rel=0.05)


def test_props_do_not_block(body):
    body.show([Prop("item_a", 1.1, 1.0, 0.05)])
    body.place(0, 1, 1, 0)
    assert drive(body, [(0.1, 0), REST], 20)[0, 0] - 1 == pytest.approx(0.2, rel=0.05)


def test_a_placed_robot_is_at_rest(body):
    drive(body, [(0.1, 1.5), REST], 5)
    body.place(0, 1.2, 0.4, -2.5)
    for _ in range(3):
        assert drive(body, [REST, REST], 1)[0] == pytest.approx((1.2, 0.4, -2.5), abs=1e-3)


def test_absent_robots_wait_outside_and_come_back(body):
    for robot in (0, 1):
        body.place(robot, -1, -1, 0)
    assert drive(body, [REST, REST], 5) == pytest.approx(np.array([[-1, -1, 0]] * 2), abs=1e-3)
    body.place(1, 1, 1, 0)
    assert drive(body, [REST, (0.1, 0)], 10)[1] == pytest.approx((1.1, 1, 0), abs=0.005)
