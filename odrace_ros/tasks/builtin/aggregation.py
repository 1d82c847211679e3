"""Aggregation: find the other robots and stay with them.

A robot earns for each other robot that it can sense, up to a `quorum`, and pays when it is alone. Earnings grow with
forward speed, so that a controller born in a cluster cannot live by standing still.
"""

from odrace_ros.tasks import ROBOTS, WALLS, Record, Ring, Scenery, World, distance_to

SIGHT = 0.25
PARAMETERS = {"alone": -0.05, "quorum": 4.0}
SENSORS = {"paper": [Ring(ROBOTS, range=SIGHT), Ring(WALLS)]}
SYMMETRIC = True


def scenery(task: Record, robots: int) -> Scenery:
    return Scenery()


def reward(world: World, task: Record, robot: Record) -> float:
    company = 0
    for other in world.neighbours[robot.index, : robot.neighbour_count]:
        company += distance_to(world, robot, other) <= SIGHT
    if company == 0:
        return task.alone
    forward = max(robot.left + robot.right, 0.0) / (2 * world.arena.top_speed)
    return forward * min(company / min(task.quorum, len(world.robots) - 1), 1.0)
