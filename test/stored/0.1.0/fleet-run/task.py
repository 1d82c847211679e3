"""Dynamic phototaxis: find a light that keeps moving, and stay within 25 cm of it."""

from odrace_ros.tasks import (
    LIGHT,
    ONBOARD,
    PERIOD,
    ROBOTS,
    WALLS,
    Record,
    Ring,
    Scenery,
    World,
    points,
    scatter,
    strongest,
)

PARAMETERS = {"penalty": -0.01, "light_seconds": 300.0}
SENSORS = {"paper": [Ring(ROBOTS), Ring(WALLS), Ring(LIGHT, range=0.5)], "onboard": ONBOARD}
SYMMETRIC = True
STATE = {"cycles_lit": 0}


def scenery(task: Record, robots: int) -> Scenery:
    return Scenery(lights=1)


def update(world: World, task: Record) -> None:
    if task.cycles_lit + 0.5 > task.light_seconds / PERIOD:
        task.cycles_lit = 0
        for light in points(world, LIGHT):
            scatter(world, light)
    task.cycles_lit += 1


def reward(world: World, task: Record, robot: Record) -> float:
    brightness = strongest(world, robot, LIGHT)
    if brightness > 0.5:
        return brightness
    return 0.0 if brightness > 0.0 else task.penalty
