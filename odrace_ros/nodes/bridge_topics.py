"""A real robot's odom, ps0 to ps7, ls0 to ls7 and battery, built only while subscribed."""

import math
from collections.abc import Iterator
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import BatteryState, Illuminance, Range
from std_msgs.msg import Header

from firmware_bridge import Reading
from firmware_bridge.battery import EMPTY_VOLTS, FULL_VOLTS
from firmware_bridge.calibration import PROXIMITY_RANGE
from odrace_ros.fleet.report import Report
from odrace_ros.nodes import topics
from odrace_ros.nodes.display import MAP, pose_of
from odrace_ros.nodes.topics import Topic, base_frame, stamp_at


class BridgeTopics:
    """`odom` is in `map` if the robot is `located`, by a tracker or a declared start, and else in its own frame."""

    def __init__(self, node: Node, name: str, located: bool) -> None:
        self._name, self._located = name, located
        every = (topics.ODOM, topics.BATTERY, *topics.PROXIMITY, *topics.LIGHT)
        self._publishers = {topic: topic.publisher(node) for topic in every}

    def publish(self, reading: Reading, report: Report) -> None:
        wanted = {topic for topic, publisher in self._publishers.items() if publisher.get_subscription_count()}
        for topic, message in self._messages(wanted, reading, report) if wanted else ():
            self._publishers[topic].publish(message)

    def _messages(self, wanted: set[Topic], reading: Reading, report: Report) -> Iterator[tuple[Topic, Any]]:
        assert report.sensed
        header = Header(stamp=stamp_at(report.time), frame_id=base_frame(self._name))
        if topics.ODOM in wanted and (pose := report.pose if self._located else report.sensed.odometry):
            frame = MAP if self._located else f"{self._name}/odom"
            odometry = Odometry(header=Header(stamp=header.stamp, frame_id=frame), child_frame_id=header.frame_id)
            odometry.pose.pose = pose_of(*pose)
            odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = reading.odometry[3:]
            yield topics.ODOM, odometry
        if topics.BATTERY in wanted:
            yield topics.BATTERY, _battery(header, report.sensed.volts)
        for topic, value in zip((*topics.PROXIMITY, *topics.LIGHT), report.sensed.onboard, strict=True):
            if topic in wanted:
                yield (
                    topic,
                    _range(header, value) if topic.type is Range else Illuminance(header=header, illuminance=value),
                )


def _range(header: Header, nearness: float) -> Range:
    gap = (1 - nearness) * PROXIMITY_RANGE if nearness else math.inf
    return Range(header=header, radiation_type=Range.INFRARED, max_range=PROXIMITY_RANGE, range=gap)


def _battery(header: Header, volts: float | None) -> BatteryState:
    if volts is None:
        return topics.battery_state(header)
    return topics.battery_state(header, volts, min(max((volts - EMPTY_VOLTS) / (FULL_VOLTS - EMPTY_VOLTS), 0.0), 1.0))
