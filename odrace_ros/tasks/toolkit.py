"""What a task may ask of the world and do to it. Indices come from users' code, so they are checked."""

import math

from numba.extending import register_jitable

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.lanes import largest, load
from odrace_ros.compiled.records import Record
from odrace_ros.world.grid import file, search
from odrace_ros.world.layout import LAYERS, PROXIMITY, WALLS
from odrace_ros.world.placement import drop
from odrace_ros.world.state import World


@inlined
def strongest(world: World, robot: Record, source: int) -> float:
    """The largest noise-free reading of the robot's ring for that source, or 0 if it has no such ring."""
    if not 0 <= source <= PROXIMITY:
        raise ValueError("no such source")
    ring = world.arena.rings[source]
    return largest(load(robot.readings, ring.first) * load(ring.fitted, 0))


@register_jitable(_nrt=False, forceinline=True)  # A compiled range cannot be handed to an uncompiled task.
def points(world: World, source: int) -> range:
    """The indices in `world.points` of the robots, lights, items, patches (FLOOR) or obstacles (WALLS)."""
    if not 0 <= source < LAYERS:
        raise ValueError("that source has no points")
    layer = world.arena.layers[source]
    return range(layer.first, layer.first + layer.count)


@inlined
def distance_to(world: World, robot: Record, point: int) -> float:
    """Centre to centre."""
    if not 0 <= point < len(world.points):
        raise IndexError("no such point")
    dx, dy = world.points[point].x - robot.x, world.points[point].y - robot.y
    return math.sqrt(dx * dx + dy * dy)


@inlined
def nearest(world: World, robot: Record, source: int, gap: float) -> int:
    """The nearest point of that source whose rim is within `gap` of the robot's, or -1."""
    if len(points(world, source)) == 0:
        return -1
    reach = gap + world.arena.radius + world.arena.layers[source].radius
    closest, least = -1, math.inf
    for index in world.found[: search(world, source, robot.x, robot.y, reach)]:
        distance = distance_to(world, robot, index)
        if index != robot.index and (distance, index) < (least, closest):
            closest, least = index, distance
    return closest


@compiled
def check_movable(world: World, point: int) -> None:
    if not len(world.robots) <= point < world.arena.layers[WALLS].first:
        raise IndexError("a task can move lights, items and patches, and this point is none of them")


@compiled
def place(world: World, point: int, x: float, y: float) -> None:
    """Move a light, an item or a patch."""
    check_movable(world, point)
    if not (math.isfinite(x) and math.isfinite(y)):
        raise ValueError("a place must be finite")
    file(world, point, float(x), float(y))


@compiled
def scatter(world: World, point: int) -> None:
    """Move a light, an item or a patch to a random place."""
    check_movable(world, point)
    drop(world, point)
