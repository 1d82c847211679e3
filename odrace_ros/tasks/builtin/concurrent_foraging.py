"""Concurrent foraging: collect items of two types by turns. No sensor says which is due, so it takes memory."""

from odrace_ros.tasks import ITEM_A, ITEM_B, ROBOTS, WALLS, Record, Ring, Scenery, World, distance_to, nearest, scatter

PARAMETERS = {"reward_item": 10.0, "penalty_item": -10.0, "upkeep": -0.02, "items_per_robot": 10.0, "reach": 0.02}
SENSORS = {"paper": [Ring(ROBOTS, 4), Ring(WALLS, 4), Ring(ITEM_A), Ring(ITEM_B)]}
SYMMETRIC = True
GRIPPER = True
ROBOT_STATE = {"gain": 0.0, "last_type": -1}  # Either type may come first.


def scenery(task: Record, robots: int) -> Scenery:
    each = round(task.items_per_robot * robots)
    return Scenery(items_a=each, items_b=each)


def within_reach(world: World, task: Record, robot: Record) -> int:
    a, b = nearest(world, robot, ITEM_A, task.reach), nearest(world, robot, ITEM_B, task.reach)
    if a < 0 or b < 0:
        return max(a, b)
    return a if distance_to(world, robot, a) <= distance_to(world, robot, b) else b


def update(world: World, task: Record) -> None:
    for robot in world.robots:
        item = within_reach(world, task, robot) if robot.gripper else -1
        task.gain[robot.index] = task.upkeep
        if item >= 0:
            item_type = world.points[item].layer
            task.gain[robot.index] = task.penalty_item if item_type == task.last_type[robot.index] else task.reward_item
            task.last_type[robot.index] = item_type
            scatter(world, item)


def reward(world: World, task: Record, robot: Record) -> float:
    return task.gain[robot.index]
