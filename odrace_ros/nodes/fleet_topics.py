"""The topics that only real robots have, and the two ways in which any of their nodes can be told to stop."""

import math
import time
from collections.abc import Callable

from geometry_msgs.msg import PoseArray, PoseStamped
from rclpy.node import Node
from std_msgs.msg import Bool, Empty, String
from std_srvs.srv import SetBool

from odrace_ros.fleet.poses import Marker
from odrace_ros.nodes.runtime import Every, Runtime
from odrace_ros.nodes.topics import Topic

READINGS = Topic("readings", String, depth=50)
CALIBRATION = Topic("calibration", String, depth=1, latched=True)
EMERGENCY_STOP = Topic("/emergency_stop", Bool)
STOP_HELD = Topic("/emergency_stop/held", Empty, depth=1, reliable=False)
LIGHTS = Topic("/lights", PoseArray, depth=1, latched=True)
STATUS = Topic("/fleet/status", String, depth=1)
PAUSE = "pause"

REMINDER_SECONDS = 0.2
RELEASE_SECONDS = 2.0


class EmergencyStop:
    """`true` stops every host until `false`. A stopped process reminds the others, for one that starts late."""

    def __init__(
        self, runtime: Runtime, node: Node, on_change: Callable[[bool], object], engaged: bool = False
    ) -> None:
        self.engaged, self._on_change, self._deaf_until = engaged, on_change, -math.inf
        self._reminders, self._due = STOP_HELD.publisher(node), Every(REMINDER_SECONDS)
        # Only the first is sure of delivery, and only the second hears every kind of publisher.
        for topic in (EMERGENCY_STOP, EMERGENCY_STOP.best_effort()):
            topic.subscribe(node, self._on_order)
        STOP_HELD.subscribe(node, self._on_reminder)
        runtime.chores.append(self._remind)

    def _on_order(self, message: Bool) -> None:
        if not message.data:
            self._deaf_until = time.monotonic() + RELEASE_SECONDS
        self._set(message.data)

    def _on_reminder(self, _: Empty) -> None:
        """Reminders may still be on their way after a release. Later ones come from a host that missed it."""
        if time.monotonic() > self._deaf_until:
            self._set(True)

    def _set(self, engaged: bool) -> None:
        if engaged != self.engaged:
            self.engaged = engaged
            self._on_change(engaged)

    def _remind(self) -> None:
        if self.engaged and self._due():
            self._reminders.publish(Empty())


def serve_pause(node: Node, set_paused: Callable[[bool], object]) -> None:
    def answer(request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        set_paused(request.data)
        response.success, response.message = True, "paused" if request.data else "not paused"
        return response

    node.create_service(SetBool, PAUSE, answer)


def pose_topic(name: str) -> Topic:
    return Topic(name, PoseStamped, depth=1)


def follow(node: Node, marker: Marker) -> Marker:
    def see(message: PoseStamped) -> None:
        header, place, turn = message.header, message.pose.position, message.pose.orientation
        stamp = header.stamp.sec + header.stamp.nanosec * 1e-9
        marker.see(header.frame_id, stamp, place.x, place.y, (turn.x, turn.y, turn.z, turn.w), time.monotonic())

    pose_topic(marker.topic).best_effort().subscribe(node, see)
    return marker
