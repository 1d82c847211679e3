"""Readings from poses."""

import math

import numpy as np

from odrace_ros.compiled.jit import inlined
from odrace_ros.compiled.lanes import WIDTH, Lanes, larger, load, smaller, spread, store, where
from odrace_ros.compiled.records import Array, Record
from odrace_ros.compiled.rng import bits
from odrace_ros.world.grid import search
from odrace_ros.world.layout import FLOOR, PROXIMITY, ROBOTS, WALLS
from odrace_ros.world.rays import cast
from odrace_ros.world.state import NOISE_TABLE, World

NOISE_CUTOFF = 2.0


@inlined
def find_neighbours(world: World, robot: Record) -> None:
    """Sorted, so that nothing depends on the grid's history."""
    neighbours, count = world.neighbours[robot.index], 0
    for other in world.found[: search(world, ROBOTS, robot.x, robot.y, world.arena.neighbourhood)]:
        if other != robot.index:
            place = count
            while place > 0 and neighbours[place - 1] > other:
                neighbours[place] = neighbours[place - 1]
                place -= 1
            neighbours[place] = other
            count += 1
    robot.neighbour_count = count


@inlined
def strongest_in_cones(robot: Record, ring: Record, points: Array, sources: Array) -> Lanes:
    reading = spread(0.0)
    for index in sources:
        dx, dy = points[index].x - robot.x, points[index].y - robot.y
        distance = math.sqrt(dx * dx + dy * dy)
        ahead, left = dx * robot.cos + dy * robot.sin, dy * robot.cos - dx * robot.sin
        in_cone = load(ring.cos, 0) * ahead + load(ring.sin, 0) * left >= ring.cos_half_cone * distance
        reading = larger(reading, where(in_cone, spread(1.0 - distance * ring.per_range), 0.0))
    return reading


@inlined
def over_patches(world: World, robot: Record, ring: Record) -> Lanes:
    """Floor sensors sit under the rim, and read 1 over a patch."""
    rim, radius = world.arena.radius, world.arena.layers[FLOOR].radius
    cos, sin = load(ring.cos, 0) * rim, load(ring.sin, 0) * rim
    x, y = robot.x + (cos * robot.cos - sin * robot.sin), robot.y + (sin * robot.cos + cos * robot.sin)
    reading = spread(0.0)
    for index in world.found[: search(world, FLOOR, robot.x, robot.y, rim + radius)]:
        dx, dy = x - world.points[index].x, y - world.points[index].y
        reading = where(dx * dx + dy * dy <= radius * radius, 1.0, reading)
    return reading


@inlined
def read_ring(world: World, robot: Record, source: int) -> Lanes:
    ring = world.arena.rings[source]
    if source == ROBOTS:
        return strongest_in_cones(robot, ring, world.points, world.neighbours[robot.index, : robot.neighbour_count])
    if source < FLOOR:
        if world.arena.layers[source].count == 0:
            return spread(0.0)
        count = search(world, source, robot.x, robot.y, ring.range)
        return strongest_in_cones(robot, ring, world.points, world.found[:count])
    if source >= WALLS:
        return cast(world, robot, ring, robot.neighbour_count if source == PROXIMITY else 0)
    return over_patches(world, robot, ring)


@inlined
def sense(world: World) -> None:
    """Set each robot's neighbours and noise-free readings. A ring's spare lanes are overwritten by the next ring."""
    arena = world.arena
    for robot in world.robots:
        if robot.present:
            find_neighbours(world, robot)
            for source in arena.sources[: arena.ring_count]:
                store(robot.readings, arena.rings[source].first, read_ring(world, robot, source))


@inlined
def noise_offset(random_bits: np.uint64) -> int:
    return int(np.int64(random_bits & np.uint64(NOISE_TABLE - 1)))


@inlined
def add_noise(world: World) -> None:
    """Set what each robot senses: its readings with noise from a random stretch of the table, less its dead sensors."""
    arena = world.arena
    for robot in world.robots:
        offset = noise_offset(bits(arena.rng))
        for start in range(0, arena.sensors, WIDTH):
            reading = load(robot.readings, start)
            draw = smaller(larger(load(arena.noise, offset + start), -NOISE_CUTOFF), NOISE_CUTOFF)
            noisy = reading + draw * (reading * arena.reading_noise + arena.scale_noise)
            store(robot.sensed, start, smaller(larger(noisy, 0.0), 1.0) * load(robot.sensor_gain, start))
