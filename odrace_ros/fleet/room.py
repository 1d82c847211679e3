"""The shared world, fed with real robots' reports: who may run, what each senses and earns, and who hears whom."""

import math
from collections.abc import Collection

import numpy as np

from firmware_bridge.link import ANNOUNCE_EVERY
from firmware_bridge.motion import twist
from odrace_ros.fleet.file import Fleet, Pose
from odrace_ros.fleet.fitting import experiment_of
from odrace_ros.fleet.poses import compose
from odrace_ros.fleet.report import Report
from odrace_ros.results.recording import Frame, frame_of
from odrace_ros.settings import PERIOD
from odrace_ros.simulation.spec import Spec
from odrace_ros.simulation.stage import Stage
from odrace_ros.world.gates import let_through
from odrace_ros.world.placement import leave

REPORT_LIFE = 2.5 * PERIOD
BEACON_LIFE = (ANNOUNCE_EVERY + 1) * PERIOD
SILENT = "no word from its bridge"
BEYOND_THE_WALL = 0.1
"""Metres by which a tracked robot may seem to be outside the arena."""


class Room:
    """In each cycle: `observe`, and then `advance`. Times are seconds on one steady clock."""

    def __init__(self, spec: Spec, fleet: Fleet) -> None:
        self.stage, self._fleet, self._experiment = Stage(spec), fleet, experiment_of(fleet, spec)
        self.onboard = spec.settings.robot.layout == "onboard"
        self.contacts: list[list[int]] = [[] for _ in fleet.robots]
        self._reports: dict[int, tuple[float, Report]] = {}
        self._beacons: list[dict[int, float]] = [{} for _ in fleet.robots]

    def note(self, robot: int, report: Report, now: float) -> None:
        self._reports[robot] = now, report
        for sender in report.sensed.near if report.sensed else ():
            if 0 <= sender < len(self._beacons) and sender != robot:
                self._beacons[robot][sender] = now

    def belongs(self, robot: int) -> bool:
        """Whether its host is known to run this experiment."""
        return robot in self._reports and self._reports[robot][1].experiment == self._experiment

    def holds(self, robot: int, now: float) -> list[str]:
        """Why the robot must stay frozen."""
        if robot not in self._reports:
            return [SILENT]
        then, report = self._reports[robot]
        if not self.belongs(robot):
            return ["its host was started with other settings, or runs another odrace"]
        if report.holds:
            return report.holds
        if now - then > REPORT_LIFE or not report.sensed:
            return [SILENT]
        return [] if self._pose(robot, now) else ["outside the arena; check arena_size and tracker.origin"]

    def _pose(self, robot: int, now: float) -> Pose | None:
        """With no tracker and no start, the robots are taken to begin in a row across the middle."""
        size = self.stage.settings.arena.size
        then, report = self._reports.get(robot, (-math.inf, None))
        if report is None or now - then > REPORT_LIFE:
            return None
        if self._fleet.tracker:
            inside = report.pose and all(
                abs(value - size / 2) <= size / 2 + BEYOND_THE_WALL for value in report.pose[:2]
            )
            return report.pose if inside else None
        start = size * (robot + 1) / (len(self._beacons) + 1), size / 2, math.pi / 2
        return (report.pose or compose(start, report.sensed.odometry)) if report.sensed else None

    def observe(self, running: Collection[int], gripping: Collection[int], now: float) -> None:
        """A frozen robot is still there for others to sense, but it neither hears nor is heard."""
        stage, readings = self.stage, np.zeros((len(self._beacons), 16))
        self._place(now)
        for number, robot in enumerate(stage.world.robots):
            sensed = self._reports[number][1].sensed if robot.present else None
            speed, turn = twist(*sensed.wheels) if sensed else (0.0, 0.0)
            swing, top = turn * stage.settings.robot.axle / 2, stage.settings.robot.top_speed
            robot.left, robot.right = min(max(speed - swing, -top), top), min(max(speed + swing, -top), top)
            robot.gripper = number in running and number in gripping
            readings[number] = sensed.onboard if sensed else 0.0
        if self.onboard:
            stage.observe_readings(readings)
        else:
            stage.observe()
        if self._fleet.gate == "range_bearing":
            self._gate_by_beacons(now)
        self.contacts = [
            [sender for sender in heard if sender in running and listener in running]
            for listener, heard in enumerate(stage.contacts())
        ]

    def _place(self, now: float) -> None:
        world, poses = self.stage.world, np.zeros((len(self._beacons), 3))
        for number, robot in enumerate(world.robots):
            if pose := self._pose(number, now):
                robot.present, poses[number] = True, pose
            elif robot.present:
                leave(world, robot)
        rim = self.stage.settings.robot.radius
        poses[:, :2] = poses[:, :2].clip(rim, self.stage.settings.arena.size - rim)
        self.stage.set_poses(poses)

    def _gate_by_beacons(self, now: float) -> None:
        world = self.stage.world
        for robot, heard in zip(world.robots, self._beacons, strict=True):
            robot.contact_count = 0
            for sender in sorted(heard):
                if now - heard[sender] <= BEACON_LIFE:
                    let_through(world, robot, sender)

    def advance(self) -> None:
        self.stage.follow(lambda _: self.stage.poses())

    def frame(self) -> Frame:
        """Onboard sensors meet the lab's own obstacles, and not the task's."""
        frame = frame_of(self.stage)
        frame["contacts"] = self.contacts
        if self.onboard:
            frame["scenery"]["walls"] = []
        return frame

    @classmethod
    def rehearse(cls, spec: Spec, fleet: Fleet) -> None:
        """Compile or load the machine code now, and not while robots move."""
        room = cls(spec, fleet)
        room.observe((), (), 0.0)
        let_through(room.stage.world, room.stage.world.robots[0], 0)
        room.advance()
