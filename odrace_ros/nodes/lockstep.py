"""A simulated body's half of a cycle: sensors out, commands in. Agents or mission vehicles may answer."""

import math
import time
from collections.abc import Mapping
from functools import partial

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node
from std_msgs.msg import Bool

from odrace_ros.nodes.roster import Roster
from odrace_ros.nodes.runtime import Runtime, favour_throughput
from odrace_ros.nodes.topics import CMD_VEL, GRIPPER, PLAIN_CMD_VEL, Sensors, SensorsPublisher
from odrace_ros.settings import PERIOD

MOST_CATCHING_UP = 0.25


class LockStep:
    """After `exchange`, `twists` holds each robot's (v, ω) and `grippers` its gripper. A silent robot stands still."""

    def __init__(self, node: Node, robots: int, gripper: bool = False, stamped: bool = True) -> None:
        favour_throughput()
        self.twists, self.grippers = np.zeros((robots, 2)), np.zeros(robots, bool)
        self._has_gripper, self._time = gripper, 0.0
        self._owe_twist, self._owe_gripper = set[int](), set[int]()
        self._sensors = [SensorsPublisher(node, robot) for robot in range(robots)]
        topic, on_command = (CMD_VEL, self._on_stamped) if stamped else (PLAIN_CMD_VEL, self._on_twist)
        for robot in range(robots):
            topic.subscribe(node, partial(on_command, robot), robot)
            if gripper:
                GRIPPER.subscribe(node, partial(self._on_gripper, robot), robot)

    def exchange(self, roster: Roster, sensors: Mapping[int, Sensors], *other_debts: set[int]) -> None:
        """Send live robots their sensors, and wait for their commands and for whatever else they owe."""
        self.twists.fill(0)
        self.grippers.fill(False)
        self._owe_twist.update(sensors)
        if self._has_gripper:
            self._owe_gripper.update(sensors)
        for robot, message in sensors.items():
            self._time = message.time
            self._sensors[robot].publish(message)
        roster.wait_for(self._owe_twist, self._owe_gripper, *other_debts)

    def _on_stamped(self, robot: int, message: TwistStamped) -> None:
        stamp = message.header.stamp
        if abs(stamp.sec + stamp.nanosec * 1e-9 - self._time) < 1e-3:
            self._on_twist(robot, message.twist)

    def _on_twist(self, robot: int, twist: Twist) -> None:
        if robot in self._owe_twist:
            self._owe_twist.remove(robot)
            speed, turn = twist.linear.x, twist.angular.z
            if math.isfinite(speed + turn):
                self.twists[robot] = speed, turn

    def _on_gripper(self, robot: int, message: Bool) -> None:
        if robot in self._owe_gripper:
            self._owe_gripper.remove(robot)
            self.grippers[robot] = message.data


class Pace:
    """Holds cycles to `speed` times real time. A speed of 0 is no limit."""

    def __init__(self, runtime: Runtime, speed: float, period: float = PERIOD) -> None:
        self._runtime, self._seconds, self._due = runtime, period / speed if speed else 0.0, math.inf

    def wait(self) -> None:
        """Once in each cycle."""
        if self._seconds:
            now = time.monotonic()
            self._due = now if self._due == math.inf else max(self._due + self._seconds, now - MOST_CATCHING_UP)
            self._runtime.spin_until(lambda: self._runtime.interrupted, self._due - now)
