"""Giving an emergency stop, or lifting one, and seeing that it took."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from pydantic import ValidationError
from rclpy.node import Node
from std_msgs.msg import Bool, Empty, String

from firmware_bridge.driver import EMERGENCY
from odrace_ros.errors import OdraceError
from odrace_ros.fleet.report import Report
from odrace_ros.nodes.fleet_topics import EMERGENCY_STOP, READINGS, RELEASE_SECONDS, REMINDER_SECONDS, STOP_HELD
from odrace_ros.nodes.runtime import Runtime
from odrace_ros.settings import PERIOD, robot_name

FINDING_SECONDS = 1.5
"""With no new listener for so long, all have been found."""


class StopOrder:
    """`robots` is the size of the fleet, or 0 for those that can be found. Both orders return the robots' names."""

    def __init__(self, runtime: Runtime, node: Node, robots: int, patience: float) -> None:
        self._runtime, self._node, self._robots, self._patience = runtime, node, robots, patience
        self._orders = EMERGENCY_STOP.publisher(node)
        self._reports: dict[int, Report | None] = {}
        self._listeners, self._last_found, self._last_reminder = 0, time.monotonic(), -math.inf
        STOP_HELD.subscribe(node, self._on_reminder)

    def stop(self) -> list[str]:
        def is_stopped(report: Report) -> bool:
            return EMERGENCY in report.holds and report.sensed is not None and not any(report.sensed.wheels)

        def done() -> bool:
            self._orders.publish(Bool(data=True))
            return not self._lacking(is_stopped) and (bool(self._robots) or self._all_found())

        if not self._wait(done):
            raise OdraceError(f"the stop is NOT confirmed by {self._lacking(is_stopped)}")
        return list(map(robot_name, sorted(self._reports)))

    def release(self) -> list[str]:
        """A node that missed it would stop the rest again, so it is repeated until that can no longer happen."""
        orders: list[Bool] = []
        EMERGENCY_STOP.best_effort().subscribe(self._node, orders.append)
        sent = -math.inf

        def is_free(report: Report) -> bool:
            return EMERGENCY not in report.holds

        def done() -> bool:
            nonlocal sent
            if any(order.data for order in orders):
                self.stop()
                raise OdraceError("someone gave a new emergency stop, which stands")
            if self._lacking(is_free) or self._last_reminder > sent:
                self._orders.publish(Bool(data=False))
                sent = time.monotonic()
            return time.monotonic() - sent > RELEASE_SECONDS + 2 * REMINDER_SECONDS

        self._last_reminder = time.monotonic()
        if not self._wait(done):
            raise OdraceError(f"the release is not confirmed by {self._lacking(is_free) or 'the gate'}")
        return list(map(robot_name, sorted(self._reports)))

    def _wait(self, done: Callable[[], bool]) -> bool:
        deadline = time.monotonic() + RELEASE_SECONDS + self._patience
        while not done():
            if time.monotonic() > deadline:
                return False
            for robot in set(range(self._robots) or self._bridges()) - self._reports.keys():
                self._reports[robot] = None
                READINGS.best_effort().subscribe(self._node, partial(self._on_report, robot), robot)
            self._runtime.spin_until(bool, PERIOD)
        return True

    def _bridges(self) -> Iterator[int]:
        for name, namespace in self._node.get_node_names_and_namespaces():
            if name == "bridge" and (number := namespace.rpartition("_")[2]).isdecimal():
                yield int(number)

    def _on_report(self, robot: int, message: String) -> None:
        with suppress(ValidationError):
            self._reports[robot] = Report.model_validate_json(message.data)

    def _on_reminder(self, _: Empty) -> None:
        self._last_reminder = time.monotonic()

    def _all_found(self) -> bool:
        if (listeners := self._orders.get_subscription_count()) != self._listeners:
            self._listeners, self._last_found = listeners, time.monotonic()
        return listeners > 0 and time.monotonic() - self._last_found > FINDING_SECONDS

    def _lacking(self, confirms: Callable[[Report], bool]) -> str:
        if not self._reports:
            return "any robot; is ROS_DOMAIN_ID the swarm's?"
        reports = sorted(self._reports.items())
        return ", ".join(robot_name(robot) for robot, report in reports if not (report and confirms(report)))
