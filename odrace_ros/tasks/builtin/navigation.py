"""Navigation with obstacle avoidance: drive fast and straight, and keep clear of walls, obstacles and robots.

The reward is the measure of Floreano and Mondada (1994), V (1 - sqrt(Δv)) (1 - i), less an upkeep that starves a
controller which does badly. It needs only the wheels and the proximity sensors, so stock robots can run it.
"""

import math

from odrace_ros.tasks import ONBOARD, PROXIMITY, ROBOTS, WALLS, Record, Ring, Scenery, World, strongest

PARAMETERS = {"upkeep": -0.2, "obstacles": 8.0}
SENSORS = {"paper": [Ring(ROBOTS), Ring(WALLS)], "onboard": ONBOARD}
SYMMETRIC = True


def scenery(task: Record, robots: int) -> Scenery:
    return Scenery(obstacles=task.obstacles)


def reward(world: World, task: Record, robot: Record) -> float:
    left, right = robot.left / world.arena.top_speed, robot.right / world.arena.top_speed
    forward = max(left + right, 0.0) / 2
    straight = 1 - math.sqrt(abs(left - right) / 2)
    closest = max(strongest(world, robot, ROBOTS), strongest(world, robot, WALLS), strongest(world, robot, PROXIMITY))
    return forward * straight * (1 - closest) + task.upkeep
