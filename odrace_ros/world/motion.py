"""Commands to wheel speeds, and the built-in arena's kinematics and collisions."""

import math

import numpy as np

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.records import Array, Record
from odrace_ros.compiled.rng import bits
from odrace_ros.settings import PERIOD
from odrace_ros.world.grid import file, search
from odrace_ros.world.layout import WALLS
from odrace_ros.world.sensing import noise_offset
from odrace_ros.world.state import World


@inlined
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inlined
def actuate(arena: Record, robot: Record) -> None:
    """Set the wheels' true speeds from the command, with faults and noise."""
    swing = robot.turn * arena.axle * (-0.5 if robot.swapped else 0.5)
    draws = bits(arena.rng)
    left = (robot.speed - swing) * (1.0 + arena.wheel_noise * arena.noise[noise_offset(draws)])
    right = (robot.speed + swing) * (1.0 + arena.wheel_noise * arena.noise[noise_offset(draws >> np.uint64(32))])
    robot.left = clamp(left, -arena.top_speed, arena.top_speed) * robot.left_gain
    robot.right = clamp(right, -arena.top_speed, arena.top_speed) * robot.right_gain


@compiled
def actuate_all(world: World, twists: Array) -> None:
    """For a body with physics of its own: each robot's true (v, ω)."""
    for robot in world.robots:
        actuate(world.arena, robot)
        twists[robot.index, 0] = robot.present * (robot.left + robot.right) / 2
        twists[robot.index, 1] = robot.present * (robot.right - robot.left) / world.arena.axle


@inlined
def sinc_and_cos(angle: float) -> tuple[float, float]:
    """Taylor series for half a cycle's turn: within 1e-12 at the e-puck's top rate, and the same bits anywhere."""
    square = angle * angle
    fourth = square * square
    sinc = (1.0 - square * (1 / 6)) + fourth * ((1 / 120 - square * (1 / 5040)) + fourth * (1 / 362880))
    return sinc, (1.0 - square * 0.5) + fourth * ((1 / 24 - square * (1 / 720)) + fourth * (1 / 40320))


@inlined
def is_clear(world: World, x: float, y: float) -> bool:
    """Whether a robot there would touch no wall or obstacle."""
    arena = world.arena
    if min(x, y) < arena.radius or max(x, y) > arena.width - arena.radius:
        return False
    obstacles = arena.layers[WALLS]
    return obstacles.count == 0 or search(world, WALLS, x, y, arena.radius + obstacles.radius) == 0


@inlined
def roll(world: World, robot: Record) -> None:
    """Along the exact arc. At a wall the move is undone, with no sliding, and the turn is kept."""
    half_turn = (robot.right - robot.left) * (0.5 * PERIOD / world.arena.axle)
    sinc, cos = sinc_and_cos(half_turn)
    sin, chord = sinc * half_turn, (robot.left + robot.right) * (0.5 * PERIOD) * sinc
    chord_x, chord_y = robot.cos * cos - robot.sin * sin, robot.sin * cos + robot.cos * sin
    shift(world, robot, chord * chord_x, chord * chord_y)
    unit = 1.5 - 0.5 * (chord_x * chord_x + chord_y * chord_y)  # A Newton step keeps the heading's length at 1.
    robot.cos, robot.sin = (chord_x * cos - chord_y * sin) * unit, (chord_y * cos + chord_x * sin) * unit


@inlined
def shift(world: World, robot: Record, dx: float, dy: float) -> None:
    if is_clear(world, robot.x + dx, robot.y + dy):
        robot.x += dx
        robot.y += dy


@inlined
def push_apart(world: World, first: Record, second: Record) -> None:
    """Each gives way by half the overlap, unless a wall is behind it."""
    dx, dy = second.x - first.x, second.y - first.y
    distance = math.sqrt(dx * dx + dy * dy)
    if distance == 0.0:
        dx, distance = 1e-9, 1e-9
    push = world.arena.radius / distance - 0.5
    shift(world, first, -dx * push, -dy * push)
    shift(world, second, dx * push, dy * push)


@inlined
def move(world: World) -> None:
    """One cycle of the built-in arena. Only robots that were neighbours at the last sensing can have met."""
    arena = world.arena
    for robot in world.robots:
        if robot.present:
            actuate(arena, robot)
    for robot in world.robots:
        if robot.present:
            roll(world, robot)
    for robot in world.robots:
        for index in world.neighbours[robot.index, : robot.neighbour_count]:
            if index > robot.index:
                other = world.robots[index]
                dx, dy = other.x - robot.x, other.y - robot.y
                if dx * dx + dy * dy < 4.0 * arena.radius * arena.radius:
                    push_apart(world, robot, other)
        if robot.present:
            file(world, robot.index, robot.x, robot.y)
    arena.cycle += 1
