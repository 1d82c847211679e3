"""Real robots under a mission. It runs on the wall clock, from the poses that their bridges report."""

import time
from collections.abc import Collection
from contextlib import suppress
from functools import partial

from pydantic import ValidationError
from rclpy.node import Node
from std_msgs.msg import String

from firmware_bridge.driver import EMERGENCY
from odrace_ros.compiled.records import Array
from odrace_ros.errors import OdraceError
from odrace_ros.fleet.file import Fleet
from odrace_ros.fleet.report import Report
from odrace_ros.fleet.room import Room
from odrace_ros.nodes.display import Display
from odrace_ros.nodes.fleet_topics import READINGS
from odrace_ros.nodes.gate import PHASE, START_SECONDS
from odrace_ros.nodes.motion import scene_of
from odrace_ros.nodes.roster import Roster
from odrace_ros.nodes.runtime import Runtime
from odrace_ros.settings import PERIOD, robot_name
from odrace_ros.simulation.spec import Spec

SILENCE_SECONDS = 2.0
"""A shorter gap is not worth a new plan. The bridge stops the wheels much sooner, by itself."""


class FleetGround:
    """A vehicle is live while its bridge has its pose and gets its commands. An emergency stop stops the clock too."""

    lock_step = False

    def __init__(self, runtime: Runtime, node: Node, world: Spec, fleet: Fleet) -> None:
        self._runtime, self._room, self._robots = runtime, Room(world, fleet), range(len(fleet.robots))
        self._poses = self._room.stage.poses()
        self._room.stage.set_poses(self._poses)  # Loads the machine code before anything moves.
        self._time, self._tick = 0.0, 0.0
        self._heard = [0.0 for _ in self._robots]
        for robot in self._robots:
            READINGS.best_effort().subscribe(node, partial(self._on_report, robot), robot)
        self._display = Display(node, lambda: (scene_of(self._room.stage), []))
        self._roster = Roster(runtime, node, len(self._robots), SILENCE_SECONDS, lambda _: {})

    def _on_report(self, robot: int, message: String) -> None:
        with suppress(ValidationError):
            report = Report.model_validate_json(message.data)
            self._room.note(robot, report, now := time.monotonic())
            self._poses[robot] = report.pose or self._poses[robot]
            if report.command and not self._room.holds(robot, now):
                self._heard[robot] = self._time

    def _holds(self) -> dict[int, list[str]]:
        return {robot: holds for robot in self._robots if (holds := self._room.holds(robot, time.monotonic()))}

    def gather(self) -> None:
        self._roster.gather()
        if not self._runtime.spin_until(lambda: self._runtime.interrupted or not self._holds(), START_SECONDS):
            reasons = (f"{robot_name(robot)}: {'; '.join(holds)}" for robot, holds in self._holds().items())
            raise OdraceError("\n".join(["the mission did not start.", *reasons]))

    def _is_stopped(self) -> bool:
        return not self._runtime.interrupted and any(EMERGENCY in holds for holds in self._holds().values())

    def look(self) -> tuple[float, Array, Collection[int]]:
        runtime = self._runtime
        runtime.spin_until(lambda: runtime.interrupted, (PHASE - time.time()) % PERIOD)
        if self._tick:
            self._time = round(self._time + time.monotonic() - self._tick, 3)
            runtime.spin_until(lambda: not self._is_stopped())
            self._tick = time.monotonic()
        live = [robot for robot in self._robots if self._time - self._heard[robot] < SILENCE_SECONDS]
        return self._time, self._poses.copy(), live

    def move(self) -> None:
        """The clock starts here, once the vehicles have their first orders."""
        self._tick = self._tick or time.monotonic()
        self._room.stage.set_poses(self._poses)
        self._display.show(time.time())

    def close(self) -> None:
        self._roster.dismiss()
