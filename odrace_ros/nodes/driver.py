"""The topics of other e-puck drivers (odom, ps0 to ps7, ls0 to ls7, battery), built only while subscribed."""

import math
from collections.abc import Callable
from functools import partial
from itertools import cycle
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.publisher import Publisher
from sensor_msgs.msg import Illuminance, Range
from std_msgs.msg import Header

from odrace_ros.nodes import topics
from odrace_ros.nodes.display import MAP, pose_of
from odrace_ros.nodes.topics import Topic, base_frame, stamp_at
from odrace_ros.settings import PERIOD, robot_name
from odrace_ros.simulation.stage import Stage
from odrace_ros.world.layout import EPUCK_BEARINGS, LIGHT, PROXIMITY, ROBOTS, WALLS

ADVERTISED = 8  # The topics of later robots appear once something subscribes: each one slows discovery.
Build = Callable[[Header, int], Any]


class DriverTopics:
    """A ps or ls topic shows the task's sensors that point most nearly its way, if the task has any of that kind."""

    def __init__(self, node: Node, stage: Stage) -> None:
        self._node, self._stage, self._robots = node, stage, stage.world.robots
        self._builders: dict[Topic, Build] = {
            topics.ODOM: self._odometry,
            topics.BATTERY: lambda header, _: topics.battery_state(header, percentage=1.0),
        }
        for bearing, near, light in zip(EPUCK_BEARINGS, topics.PROXIMITY, topics.LIGHT, strict=True):
            if sensors := self._facing(bearing, PROXIMITY, WALLS, ROBOTS):
                self._builders[near] = partial(self._range, sensors)
            if sensors := self._facing(bearing, LIGHT):
                self._builders[light] = partial(self._illuminance, sensors[0][0])
        self._publishers: dict[tuple[int, Topic], Publisher] = {
            (robot, topic): topic.publisher(node, robot)
            for robot in range(min(len(self._robots), ADVERTISED))
            for topic in self._builders
        }
        self._turns = cycle(range(len(self._robots)))
        self._wanted: set[tuple[int, Topic]] = set()

    def _facing(self, bearing: float, *sources: int) -> list[tuple[int, float]]:
        """For each ring of these sources, the number and range of its sensor nearest to that bearing."""
        first, found = 0, []
        for ring in self._stage.task.rings(self._stage.settings.robot.layout):
            offsets = [abs(math.remainder(degrees - bearing, 360)) for degrees in ring.degrees]
            if ring.source in sources:
                found.append((first + offsets.index(min(offsets)), ring.range))
            first += len(offsets)
        return found

    def publish(self) -> None:
        self._look_for_subscribers(next(self._turns))
        for robot, topic in self._wanted:
            header = Header(stamp=stamp_at(self._stage.cycle * PERIOD), frame_id=base_frame(robot_name(robot)))
            self._publishers[robot, topic].publish(self._builders[topic](header, robot))

    def _look_for_subscribers(self, robot: int) -> None:
        for topic in self._builders:
            if not self._node.count_subscribers(topic.of(robot)):
                self._wanted.discard((robot, topic))
                continue
            self._wanted.add((robot, topic))
            if (robot, topic) not in self._publishers:
                self._publishers[robot, topic] = topic.publisher(self._node, robot)

    def _odometry(self, header: Header, robot: int) -> Odometry:
        message = Odometry(header=Header(stamp=header.stamp, frame_id=MAP), child_frame_id=header.frame_id)
        message.pose.pose = pose_of(*self._stage.poses()[robot])
        left, right = float(self._robots[robot].left), float(self._robots[robot].right)
        message.twist.twist.linear.x = (left + right) / 2
        message.twist.twist.angular.z = (right - left) / self._stage.settings.robot.axle
        return message

    def _range(self, sensors: list[tuple[int, float]], header: Header, robot: int) -> Range:
        readings = self._robots[robot].readings
        seen = [float(1 - readings[sensor]) * reach for sensor, reach in sensors if readings[sensor] > 0]
        message = Range(header=header, radiation_type=Range.INFRARED, range=min(seen, default=math.inf))
        message.max_range = float(max(reach for _, reach in sensors))
        return message

    def _illuminance(self, sensor: int, header: Header, robot: int) -> Illuminance:
        return Illuminance(header=header, illuminance=float(self._robots[robot].readings[sensor]))
