"""Sensors that cast rays from the robot's centre: against walls and obstacles, and for proximity against robots too."""

from odrace_ros.compiled.jit import inlined
from odrace_ros.compiled.lanes import WIDTH, Lanes, larger, load, root, smaller, spread, where
from odrace_ros.compiled.records import Array, Record
from odrace_ros.world.grid import search
from odrace_ros.world.layout import WALLS
from odrace_ros.world.state import World

TOUCHING = 1e-9  # A tracked pose may lie on a wall or beyond it.


@inlined
def to_walls(robot: Record, size: float, ray_x: Lanes, ray_y: Lanes) -> Lanes:
    """The nearest wall along a ray is the one that it closes on fastest."""
    east, west = 1.0 / max(size - robot.x, TOUCHING), -1.0 / max(robot.x, TOUCHING)
    north, south = 1.0 / max(size - robot.y, TOUCHING), -1.0 / max(robot.y, TOUCHING)
    return 1.0 / larger(larger(ray_x * east, ray_x * west), larger(ray_y * north, ray_y * south))


@inlined
def to_discs(
    robot: Record, points: Array, discs: Array, radius: float, ray_x: Lanes, ray_y: Lanes, length: Lanes
) -> Lanes:
    """Cut the rays short where they meet a disc."""
    for index in discs:
        dx, dy = points[index].x - robot.x, points[index].y - robot.y
        along = ray_x * dx + ray_y * dy
        chord = along * along - (dx * dx + dy * dy - radius * radius)
        length = where((chord >= 0.0) & (along >= 0.0), smaller(length, along - root(larger(chord, 0.0))), length)
    return length


@inlined
def cast(world: World, robot: Record, ring: Record, robots_in_sight: int) -> Lanes:
    """The mean response of each sensor's rays. The first `robots_in_sight` neighbours stop rays too."""
    arena, obstacles = world.arena, 0
    reach, obstacle_radius = ring.range + arena.radius, arena.layers[WALLS].radius
    if arena.layers[WALLS].count:
        obstacles = search(world, WALLS, robot.x, robot.y, reach + obstacle_radius)
    response = spread(0.0)
    if (
        obstacles + robots_in_sight == 0
        and min(robot.x, robot.y) >= reach
        and max(robot.x, robot.y) <= arena.width - reach
    ):
        return response
    for ray in range(ring.rays):
        cos, sin = load(ring.cos, ray * WIDTH), load(ring.sin, ray * WIDTH)
        ray_x, ray_y = cos * robot.cos - sin * robot.sin, sin * robot.cos + cos * robot.sin
        length = to_walls(robot, arena.width, ray_x, ray_y)
        if obstacles + robots_in_sight:
            length = to_discs(robot, world.points, world.found[:obstacles], obstacle_radius, ray_x, ray_y, length)
            others = world.neighbours[robot.index, :robots_in_sight]
            length = to_discs(robot, world.points, others, arena.radius, ray_x, ray_y, length)
        response = response + smaller(larger(reach - length, 0.0), ring.range)
    return response * (ring.per_range / ring.rays)
