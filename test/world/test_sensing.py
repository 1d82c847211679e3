import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stages import drive, spec_of, stage_with

from odrace_ros.simulation.stage import Stage
from odrace_ros.world.grid import file, search, unfile
from odrace_ros.world.layout import EPUCK_BEARINGS, ITEM_A, LIGHT, PROXIMITY, SOURCE_NAMES, WALLS

RADIUS = 0.0375


def readings(stage):
    stage.observe()
    return stage.world.robots["sensed"]


def test_a_light_to_the_left_and_a_little_ahead():
    sensed = readings(stage_with([(1, 1, math.pi / 2)], {LIGHT: [(1 - 0.12, 1 + 0.05)]}))[0]
    assert sensed[16:24] == pytest.approx([0, 0.74, 0.74, 0, 0, 0, 0, 0])
    assert not sensed[:16].any()


def test_robots_see_each_other_centre_to_centre():
    sensed = readings(stage_with([(1, 1, 0), (1.1, 1, 0)], task="foraging"))
    assert sensed[:, :4] == pytest.approx(np.array([[0.6, 0, 0, 0], [0, 0, 0.6, 0]]))


def test_a_wall_sensor_averages_seven_rays_from_the_rim():
    rays = [0.1 / math.cos(math.radians(angle)) - RADIUS for angle in range(-45, 46, 15)]
    sensed = readings(stage_with([(2.9, 1.5, 0)], task="foraging"))[0]
    assert sensed[[4, 6]] == pytest.approx([1 - np.mean(rays) / 0.25, 0])


def test_onboard_proximity_cannot_tell_a_robot_from_a_wall():
    by_robot = readings(stage_with([(1, 1, 0), (1, 1 + 2 * RADIUS + 0.015, 0)], robot__layout="onboard"))[0]
    by_wall = readings(stage_with([(1, 3 - RADIUS - 0.015, 0)], robot__layout="onboard"))[0]
    assert by_robot[5] == pytest.approx(0.75) == by_wall[5]
    assert by_robot[2] == by_wall[2] == 0


def plain_ray(x, y, angle, size, discs):
    dx, dy = math.cos(angle), math.sin(angle)
    lengths = [(size * (step > 0) - start) / step for start, step in ((x, dx), (y, dy)) if step]
    for cx, cy, radius in discs:
        along, across = (cx - x) * dx + (cy - y) * dy, (cy - y) * dx - (cx - x) * dy
        if along > 0 and abs(across) < radius:
            lengths.append(along - math.sqrt(radius**2 - across**2))
    return min(lengths)


def plain_readings(stage, robot):
    """One sensor at a time, with angles and no grid."""
    poses, scenery = stage.poses(), stage.scenery()
    x, y, heading = poses[robot]
    scenery["robots"] = [(ox, oy, RADIUS) for other, (ox, oy, _) in enumerate(poses) if other != robot]
    for ring in stage.task.rings(stage.settings.robot.layout):
        for bearing in np.radians(ring.degrees) + heading:
            if ring.source >= WALLS:
                discs = scenery["walls"] + scenery["robots"] * (ring.source == PROXIMITY)
                angles = bearing + np.radians(np.linspace(-ring.cone / 2, ring.cone / 2, 7))
                gaps = np.array([plain_ray(x, y, angle, stage.settings.arena.size, discs) for angle in angles]) - RADIUS
                yield np.clip(1 - gaps / ring.range, 0, 1).mean()
            else:
                seen = [
                    1 - math.hypot(px - x, py - y) / ring.range
                    for px, py, _ in scenery[SOURCE_NAMES[ring.source]]
                    if abs(math.remainder(math.atan2(py - y, px - x) - bearing, math.tau))
                    <= math.radians(ring.cone / 2)
                ]
                yield max([0, *seen])


@pytest.mark.parametrize(
    "settings",
    [
        {"task": "phototaxis", "robots": 8, "arena__size": 0.6},
        {"task": "concurrent-foraging", "robots": 70, "arena__size": 2},
        {"task": "navigation", "robots": 20, "arena__size": 2},
        {"task": "navigation", "robots": 70, "arena__size": 2, "robot__layout": "onboard"},
    ],
)
def test_fast_sensing_and_gating_agree_with_plain_geometry(settings):
    stage = Stage(spec_of(noise__sensors=0, **settings))
    drive(stage, 0.13, np.linspace(-1, 1, settings["robots"]), cycles=60)
    sensed, places = readings(stage), stage.poses()[:, :2]
    for robot, heard in enumerate(stage.contacts()):
        expected = list(plain_readings(stage, robot))
        assert sensed[robot, : len(expected)] == pytest.approx(expected, abs=1e-7)
        assert heard == [other for other, d in enumerate(np.hypot(*(places - places[robot]).T)) if 0 < d <= 0.25]
    assert np.count_nonzero(sensed) > len(sensed)


@given(st.integers(0, 2**32))
def test_the_grid_finds_what_a_full_search_finds_however_points_move(seed):
    world, random = Stage(spec_of(task="foraging", robots=20)).world, np.random.default_rng(seed)
    items, hidden = range(20, 220), set()
    for index in random.choice(items, 600).tolist():
        hidden.discard(index)
        file(world, index, *random.normal(random.choice([0.0, 1.5]), random.choice([0.05, 2]), 2))
        if random.random() < 0.1:
            unfile(world, index)
            hidden.add(index)
    x, y, reach = random.uniform(0, 1.6, 3)
    near = {i for i in items if math.hypot(world.points[i].x - x, world.points[i].y - y) <= reach}
    assert sorted(world.found[: search(world, ITEM_A, x, y, reach)]) == sorted(near - hidden)


@pytest.mark.parametrize(("scale", "bound"), [("saturation", 0.05), ("reading", 0.03)])
def test_noise_is_gaussian_within_five_percent_and_never_reaches_the_reward(scale, bound):
    stage = stage_with(
        [(1, 1, 0), (2, 2, 0)], {LIGHT: [(1.2, 1)]}, **{"noise.sensors": 0.05, "noise.sensor_scale": scale}
    )
    errors = np.array([readings(stage)[0, 16] - 0.6 for _ in range(2500)])
    assert np.abs(errors).max() == pytest.approx(bound)
    assert (errors.mean(), errors.std()) == pytest.approx((0, 0.48 * bound), abs=0.04 * bound)
    assert stage.world.robots["reward"] == pytest.approx([0.6, -0.01])


def test_onboard_sensors_are_in_the_e_pucks_order():
    sensed = readings(stage_with([(1, 1, 0)], {LIGHT: [(1, 0.75)]}, robot__layout="onboard"))[0]
    assert [bearing for bearing, light in zip(EPUCK_BEARINGS, sensed[8:16], strict=True) if light == 0.5] == [-50, -90]
