"""Standard foraging: collect items with the gripper. Each one reappears somewhere else."""

from odrace_ros.tasks import ITEM_A, ITEM_B, ROBOTS, WALLS, Record, Ring, Scenery, World, nearest, scatter

PARAMETERS = {"reward_item": 10.0, "upkeep": -0.02, "items_per_robot": 10.0, "reach": 0.02}
SENSORS = {"paper": [Ring(ROBOTS, 4), Ring(WALLS, 4), Ring(ITEM_A), Ring(ITEM_B)]}
SYMMETRIC = True
GRIPPER = True
ROBOT_STATE = {"gain": 0.0}


def scenery(task: Record, robots: int) -> Scenery:
    return Scenery(items_a=round(task.items_per_robot * robots))


def update(world: World, task: Record) -> None:
    for robot in world.robots:
        item = nearest(world, robot, ITEM_A, task.reach) if robot.gripper else -1
        task.gain[robot.index] = task.upkeep if item < 0 else task.reward_item
        if item >= 0:
            scatter(world, item)


def reward(world: World, task: Record, robot: Record) -> float:
    return task.gain[robot.index]
