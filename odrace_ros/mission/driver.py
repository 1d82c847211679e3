"""An evolved phototaxis controller at the wheel, with the vehicle's task standing in for the light."""

import cmath
import math

import numpy as np

from odrace_ros.compiled.records import Array
from odrace_ros.errors import InputError
from odrace_ros.mission.floor import INSET, Floor
from odrace_ros.mission.steering import Twist
from odrace_ros.odneat.agent import step
from odrace_ros.settings import PERIOD, Settings
from odrace_ros.settings.world import Arena
from odrace_ros.simulation.controllers import Controller
from odrace_ros.simulation.spec import Spec
from odrace_ros.simulation.stage import Stage
from odrace_ros.tasks import LIGHT, place
from odrace_ros.tasks.definition import load_task, read_source
from odrace_ros.world.sensing import add_noise, sense

TASK = "phototaxis"
LURE = 0.3
"""A light is seen from 0.5 m at most, so a task further off than this is shown at this distance, on its bearing."""
TRIAL_HEADINGS, TRIAL_METRES, TRIAL_SECONDS = 8, 1.0, 60.0


class Driver:
    """It senses as in the arena where it evolved, noise included, from the poses that it is given."""

    def __init__(self, controller: Controller, floor: Floor, robots: int, robot: int, seed: int) -> None:
        spec = _spec_of(controller, floor, robots, seed + robot)
        self.stage, self._robot = Stage(spec), robot
        self._agents = spec.new_agents(range(robot, robot + 1))
        self._light = int(self.stage.world.arena.layers["first"][LIGHT])
        self.twist(self.stage.poses(), 0j)  # Loads the machine code now, and not in the first cycle.

    def twist(self, poses: Array, goal: complex) -> Twist:
        world, agent, position = self.stage.world, self._agents[0], complex(*poses[self._robot, :2])
        distance, bearing = cmath.polar(goal - position)
        light = position + cmath.rect(min(distance, LURE), bearing)
        self.stage.set_poses(poses)
        place(world, self._light, light.real, light.imag)
        sense(world)
        add_noise(world)
        step(agent, world.robots["sensed"][self._robot], 0.0)
        return float(agent.speed), float(agent.turn)


def _spec_of(controller: Controller, floor: Floor, robots: int, seed: int) -> Spec:
    source = read_source(TASK)
    task = load_task(TASK, source)
    layouts = {task.anatomy(layout).name: layout for layout in task.declared.SENSORS}
    if controller.anatomy not in layouts:
        raise InputError(f"driver: it was evolved for {controller.task}, and a mission needs a {TASK} controller")
    settings = Settings(
        task=TASK,
        robots=robots,
        seed=seed % 2**63,
        controller="the driver",
        arena=floor.arena,
        robot=floor.robot.model_copy(update={"layout": layouts[controller.anatomy]}),
        network=controller.network,
    )
    return Spec(settings=settings, source=source, controller=controller)


def trial_speed(controller: Controller, floor: Floor) -> float:
    """The median speed that it makes good towards a task on an open floor. Raises if it mostly does not get there."""
    size, reach = 4 * (TRIAL_METRES + floor.service_radius), floor.service_radius - INSET
    driver = Driver(controller, floor.model_copy(update={"arena": Arena(size=size)}), 1, 0, 0)
    headings = np.linspace(0, math.tau, TRIAL_HEADINGS, endpoint=False)
    seconds = float(np.median([_trial(driver, size / 2 * (1 + 1j), reach, heading) for heading in headings]))
    if seconds == math.inf:
        raise InputError(
            f"driver: in a trial, it did not come within {reach:g} m of a light in {TRIAL_SECONDS:g} s. "
            "Evolve it for longer, or raise --service-radius"
        )
    return TRIAL_METRES / seconds


def _trial(driver: Driver, goal: complex, reach: float, heading: float) -> float:
    stage = driver.stage
    stage.set_poses(np.array([[goal.real - reach - TRIAL_METRES, goal.imag, heading]]))
    for cycle in range(round(TRIAL_SECONDS / PERIOD)):
        if abs(complex(*stage.poses()[0, :2]) - goal) <= reach:
            return cycle * PERIOD
        stage.world.robots["speed"], stage.world.robots["turn"] = driver.twist(stage.poses(), goal)
        stage.move()
    return math.inf
