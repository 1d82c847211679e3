"""Where a mission's poses come from, and what its vehicles' commands move."""

from collections.abc import Collection
from dataclasses import replace
from typing import Protocol

from rclpy.node import Node

from odrace_ros.compiled.records import Array
from odrace_ros.mission.stage import MissionStage
from odrace_ros.nodes.display import Display
from odrace_ros.nodes.driver import DriverTopics
from odrace_ros.nodes.lockstep import LockStep, Pace
from odrace_ros.nodes.motion import open_motion, scene_of
from odrace_ros.nodes.options import BodyOptions
from odrace_ros.nodes.roster import Roster
from odrace_ros.nodes.runtime import Runtime
from odrace_ros.nodes.topics import Sensors
from odrace_ros.settings import PERIOD


class Ground(Protocol):
    """Call `gather` once. Then in each cycle: `look`, tell the vehicles, and `move`."""

    lock_step: bool
    """Whether the mission's clock waits for whatever takes time."""

    def gather(self) -> None:
        """Wait for the vehicles."""

    def look(self) -> tuple[float, Array, Collection[int]]:
        """The mission's time, each vehicle's pose, and the vehicles that are live."""

    def move(self) -> None: ...

    def close(self) -> None: ...


class SimulatedGround:
    """The body node of a simulated mission: a swarm's, in lock-step with vehicles in place of agents."""

    lock_step = True

    def __init__(self, runtime: Runtime, node: Node, stage: MissionStage, options: BodyOptions) -> None:
        robots = stage.settings.robots
        self._runtime, self._stage, self._pace = runtime, stage, Pace(runtime, options.speed)
        self._sensed = stage.world.robots["sensed"][:, : stage.world.arena.sensors]
        self._lock_step, self._driver = LockStep(node, robots), DriverTopics(node, stage)
        self._display = Display(node, lambda: (replace(scene_of(stage), props=()), []))  # The planner draws the tasks.
        self._roster = Roster(runtime, node, robots, options.timeout, lambda _: {"lock_step": True})
        self._motion = open_motion(stage, options.body, options.gui)

    def gather(self) -> None:
        self._roster.gather()

    def look(self) -> tuple[float, Array, Collection[int]]:
        self._pace.wait()
        self._roster.admit()
        self._motion.observe()
        return self._stage.cycle * PERIOD, self._stage.poses(), self._roster.live

    def move(self) -> None:
        cycle, readings = self._stage.cycle, self._sensed.tolist()
        sensors = {robot: Sensors(cycle, cycle * PERIOD, 0.0, 0, readings[robot]) for robot in self._roster.live}
        self._lock_step.exchange(self._roster, sensors)
        if self._display.show(cycle * PERIOD):
            self._driver.publish()
        self._motion.move(self._lock_step.twists, self._lock_step.grippers)

    def close(self) -> None:
        self._roster.dismiss()
        self._motion.close()
