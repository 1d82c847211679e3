"""Commands that join a fleet's domain for a while: the emulated camera and lamp, the tracker drive, and the pause."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from geometry_msgs.msg import PoseArray, PoseStamped
from rclpy.node import Node
from std_msgs.msg import Header
from std_srvs.srv import SetBool

from firmware_bridge import Driver, Link
from odrace_ros.errors import OdraceError
from odrace_ros.fleet.file import Fleet
from odrace_ros.fleet.poses import Marker
from odrace_ros.fleet.rehearsal import Rehearsal
from odrace_ros.fleet.trial import Trial
from odrace_ros.nodes.display import pose_of
from odrace_ros.nodes.domain import confine
from odrace_ros.nodes.fleet_topics import LIGHTS, PAUSE, follow, pose_topic
from odrace_ros.nodes.runtime import Runtime
from odrace_ros.nodes.topics import stamp_at

CAMERA_SECONDS = 0.05
REPEAT_SECONDS = 0.5


@contextmanager
def visit(name: str, domain: int | None, local: bool) -> Iterator[tuple[Runtime, Node]]:
    """Inside, Ctrl-C and SIGTERM raise KeyboardInterrupt."""
    if domain is not None:
        os.environ["ROS_DOMAIN_ID"] = str(domain)
    if local:
        confine()
    with Runtime() as runtime:
        runtime.impatient = True
        yield runtime, runtime.add(Node(name, start_parameter_services=False))


def attend(rehearsal: Rehearsal, fleet: Fleet, seconds: float) -> None:
    """Film the emulated robots if the fleet has a tracker, and move the lamp as /lights says."""
    emulator, playground = rehearsal.emulator, rehearsal.playground

    def move_lamp(message: PoseArray) -> None:
        for place in (pose.position for pose in message.poses[:1]):
            if math.isfinite(place.x + place.y):
                with emulator.robot(0):
                    playground.move_lamp(place.x, place.y)

    with visit("emulator", fleet.domain, local=True) as (runtime, node):
        LIGHTS.subscribe(node, move_lamp)
        filmed = range(len(fleet.robots) if fleet.tracker else 0)
        cameras = [pose_topic(fleet.pose_topic(robot)).publisher(node) for robot in filmed]
        end = time.monotonic() + seconds
        while time.monotonic() < end and not runtime.spin_until(lambda: emulator.wait(0), CAMERA_SECONDS):
            with emulator.robot(0):
                poses = playground.poses().tolist()
            header = Header(stamp=stamp_at(time.time()), frame_id=fleet.tracker.frame if fleet.tracker else "")
            for camera, pose in zip(cameras, poses, strict=False):
                camera.publish(PoseStamped(header=header, pose=pose_of(*pose)))


def try_tracker(runtime: Runtime, node: Node, fleet: Fleet, robot: int) -> dict[str, Any]:
    markers = {other: follow(node, Marker(fleet, other)) for other in range(len(fleet.robots))}
    with Driver(Link(fleet.members[robot].port)) as driver:
        return Trial(driver, robot, markers, lambda seconds: runtime.spin_until(bool, seconds)).run()


def order_pause(runtime: Runtime, node: Node, robot: str | None, paused: bool, patience: float) -> None:
    service = f"/{robot}/{PAUSE}" if robot else f"/{PAUSE}"
    client: Any = node.create_client(SetBool, service)
    deadline = time.monotonic() + patience
    # A reply can be sent before its way back is known, so the call is repeated.
    while not runtime.spin_until(client.call_async(SetBool.Request(data=paused)).done, REPEAT_SECONDS):
        if time.monotonic() > deadline:
            raise OdraceError(f"{service} does not answer; is the swarm running, and is ROS_DOMAIN_ID its own?")
