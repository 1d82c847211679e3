"""Putting things down in the arena."""

import math

import numpy as np

from odrace_ros.compiled.jit import compiled
from odrace_ros.compiled.records import Array, Record
from odrace_ros.compiled.rng import between
from odrace_ros.world.grid import file, search, unfile
from odrace_ros.world.layout import ROBOTS, WALLS
from odrace_ros.world.state import World

TRIES = 10_000
PARKING = -1.0  # Absent robots wait in a row, this far beyond the wall.


@compiled
def is_vacant(world: World, source: int, x: float, y: float) -> bool:
    """Nothing lies in an obstacle, robots do not overlap, and a robot can pass between any two obstacles."""
    arena = world.arena
    radius = arena.layers[source].radius
    passage = 3.0 * arena.radius if source == WALLS else 0.0
    if search(world, WALLS, x, y, radius + arena.layers[WALLS].radius + passage):
        return False
    return source != ROBOTS or search(world, ROBOTS, x, y, 2.0 * radius) == 0


@compiled
def drop(world: World, index: int) -> bool:
    """Move a point to a random vacant place. Returns whether there was one."""
    arena, source = world.arena, world.points[index].layer
    margin = min(arena.layers[source].radius + (3.0 * arena.radius if source == WALLS else 0.0), arena.width / 2)
    for _ in range(TRIES):
        x, y = between(arena.rng, margin, arena.width - margin), between(arena.rng, margin, arena.width - margin)
        if is_vacant(world, source, x, y):
            file(world, index, x, y)
            return True
    return False


@compiled
def enter(world: World, robot: Record) -> bool:
    """Put a robot down at a random vacant place, facing anywhere."""
    if not drop(world, robot.index):
        return False
    robot.present, robot.x, robot.y = True, world.points[robot.index].x, world.points[robot.index].y
    length = 0.0
    while not 0.1 < length <= 1.0:
        robot.cos, robot.sin = between(world.arena.rng, -1.0, 1.0), between(world.arena.rng, -1.0, 1.0)
        length = math.sqrt(robot.cos * robot.cos + robot.sin * robot.sin)
    robot.cos /= length
    robot.sin /= length
    return True


@compiled
def leave(world: World, robot: Record) -> None:
    unfile(world, robot.index)
    robot.present, robot.gripper, robot.neighbour_count, robot.contact_count = False, False, 0, 0
    robot.x, robot.y = 4.0 * world.arena.radius * robot.index, PARKING
    robot.speed = robot.turn = robot.left = robot.right = robot.reward = 0.0


@compiled
def furnish(world: World) -> bool:
    """Obstacles go down first. Returns whether all found room."""
    for source in range(WALLS, ROBOTS, -1):
        layer = world.arena.layers[source]
        for index in range(layer.first, layer.first + layer.count):
            if not drop(world, index):
                return False
    entered = 0
    while entered < len(world.robots) and enter(world, world.robots[entered]):
        entered += 1
    return entered == len(world.robots)


@compiled
def set_poses(world: World, poses: Array) -> None:
    """From a simulator or a tracker: a row of x, y and heading for each robot."""
    for robot in world.robots:
        if robot.present:
            robot.x, robot.y = poses[robot.index, 0], poses[robot.index, 1]
            robot.cos, robot.sin = math.cos(poses[robot.index, 2]), math.sin(poses[robot.index, 2])
            file(world, robot.index, robot.x, robot.y)


def poses_of(world: World) -> Array:
    """A row of x, y and heading for each robot."""
    robots = world.robots
    return np.column_stack([robots["x"], robots["y"], np.arctan2(robots["sin"], robots["cos"])])
