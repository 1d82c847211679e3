"""What the gate tells the operator, the lamps and the other hosts, and notes in the log as it does."""

import json
import time
from typing import Any

from geometry_msgs.msg import PoseArray
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Header, String

from odrace_ros.fleet.log import Log
from odrace_ros.nodes.display import MAP, pose_of
from odrace_ros.nodes.fleet_topics import LIGHTS, STATUS
from odrace_ros.nodes.supervision import post_status
from odrace_ros.nodes.topics import stamp_at
from odrace_ros.settings import robot_name

WORTH_TELLING = 1.0
"""Seconds that a hold must last. One lost reply is for the log alone."""
WORTH_TELLING_AT_FIRST = 10.0


class Herald:
    def __init__(self, node: Node, log: Log, robots: int, real_lamp: bool) -> None:
        self.holds: list[list[str] | None] = [None] * robots
        self._say, self._log, self._real_lamp = node.get_logger(), log, real_lamp
        self._lights, self._status = LIGHTS.publisher(node), STATUS.publisher(node)
        self._places: list[tuple[float, float]] = []
        self._told: list[list[str]] = [[] for _ in range(robots)]
        self._tell_at = [time.monotonic() + WORTH_TELLING_AT_FIRST] * robots

    def note_holds(self, cycle: int, robot: int, holds: list[str], now: float) -> None:
        if holds != self.holds[robot]:
            self.holds[robot], self._tell_at[robot] = holds, max(self._tell_at[robot], now + WORTH_TELLING)
            self._log.add("holds", cycle, robot=robot, holds=holds)
        if not holds:
            self._tell_at[robot] = now
        if holds != self._told[robot] and now >= self._tell_at[robot]:
            self._told[robot] = holds
            self._say.info(f"{robot_name(robot)} " + (f"is frozen: {'; '.join(holds)}" if holds else "runs again"))

    def note_lights(self, cycle: int, lights: list[tuple[float, float, float]]) -> None:
        if (places := [(x, y) for x, y, _ in lights]) == self._places:
            return
        self._places = places
        self._log.add("lights", cycle, places=places)
        header = Header(stamp=stamp_at(time.time()), frame_id=MAP)
        self._lights.publish(PoseArray(header=header, poses=[pose_of(x, y) for x, y in places]))
        if self._real_lamp:
            self._say.info("move the light to " + " and ".join(f"x = {x:.2f} m, y = {y:.2f} m" for x, y in places))

    def post(self, status: dict[str, Any]) -> None:
        post_status(status)
        self._status.publish(String(data=json.dumps({"version": 1} | status)))

    def sign_off(self, finished: bool) -> None:
        self.post({"finished": finished})
        self._status.wait_for_all_acked(Duration(seconds=1))
