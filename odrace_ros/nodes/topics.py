"""Each topic's name, type and QoS, for both of its ends, and the messages that standard types carry for us."""

import math
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState, Illuminance, Range
from std_msgs.msg import Bool, Float32, Float64MultiArray, Header, MultiArrayDimension, String, UInt8MultiArray
from visualization_msgs.msg import MarkerArray

from odrace_ros.nodes.options import MAX_NODES
from odrace_ros.settings import robot_name


@dataclass(frozen=True)
class Topic:
    """A relative name is in the node's own namespace, or in that of `robot` for a node that serves many."""

    name: str
    type: Any
    depth: int = 10
    reliable: bool = True
    latched: bool = False

    @property
    def qos(self) -> QoSProfile:
        return QoSProfile(
            depth=self.depth,
            reliability=ReliabilityPolicy.RELIABLE if self.reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if self.latched else DurabilityPolicy.VOLATILE,
        )

    def best_effort(self) -> "Topic":
        return replace(self, reliable=False)

    def of(self, robot: int | None) -> str:
        return self.name if robot is None else f"{robot_name(robot)}/{self.name}"

    def publisher(self, node: Node, robot: int | None = None) -> Publisher:
        return node.create_publisher(self.type, self.of(robot), self.qos)

    def subscribe(self, node: Node, callback: Callable[[Any], Any], robot: int | None = None) -> Subscription:
        return node.create_subscription(self.type, self.of(robot), callback, self.qos)


SENSORS = Topic("sensors", Float64MultiArray)
CMD_VEL = Topic("cmd_vel", TwistStamped)
PLAIN_CMD_VEL = replace(CMD_VEL, type=Twist)
GRIPPER = Topic("gripper", Bool)
IR_TX = Topic("ir/tx", UInt8MultiArray)
IR_RX = Topic("ir/rx", UInt8MultiArray, depth=MAX_NODES + 100)  # Past a depth of 400, Fast DDS can block a writer.
ORDERS = Topic("roster/orders", UInt8MultiArray)
REPLIES = Topic("roster/replies", UInt8MultiArray)
ENERGY = Topic("energy", Float32)
FITNESS = Topic("fitness", Float32)
EVENTS = Topic("events", String, depth=100)
ODOM = Topic("odom", Odometry)
PROXIMITY = [Topic(f"ps{sensor}", Range) for sensor in range(8)]
LIGHT = [Topic(f"ls{sensor}", Illuminance) for sensor in range(8)]
BATTERY = Topic("battery", BatteryState)
DIAGNOSTICS = Topic("/diagnostics", DiagnosticArray, depth=MAX_NODES)
MARKERS = Topic("/markers", MarkerArray, depth=1)
CLOCK = Topic("/clock", Clock, depth=1)

WHATEVER_CAME = -1
LATEST_TIME = 2**31 - 1
SENSORS_LABEL = "v1: cycle, time, reward, packets, readings"


class Sensors(NamedTuple):
    """What a body tells a robot in one cycle."""

    cycle: int
    time: float
    """The body's clock, in seconds. The command that answers is stamped with it."""
    reward: float
    packets: int
    """How many packets on ir/rx belong to this cycle; WHATEVER_CAME on the wall clock."""
    readings: Sequence[float]

    @classmethod
    def read(cls, message: Float64MultiArray) -> "Sensors | None":
        """None if it is no such message. One NaN would stay in a robot's fitness for good."""
        if len(message.data) < 4 or not math.isfinite(sum(message.data)):
            return None
        cycle, time, reward, packets = message.data[:4]
        if not (0 <= cycle < 2**53 and 0 <= time < LATEST_TIME):
            return None
        return cls(int(cycle), time, reward, int(packets), message.data[4:])


class SensorsPublisher:
    def __init__(self, node: Node, robot: int | None = None) -> None:
        self._publisher, self._message = SENSORS.publisher(node, robot), Float64MultiArray()
        self._message.layout.dim = [MultiArrayDimension(label=SENSORS_LABEL)]

    def publish(self, sensors: Sensors) -> None:
        self._message.data = data = array("d", [*sensors[:4], *sensors.readings])
        dimension = self._message.layout.dim[0]
        dimension.size = dimension.stride = len(data)
        self._publisher.publish(self._message)


class BytesPublisher:
    def __init__(self, topic: Topic, node: Node, robot: int | None = None) -> None:
        self.publisher, self._message = topic.publisher(node, robot), UInt8MultiArray()

    def publish(self, data: bytes) -> None:
        self._message.data = array("B", data)  # The one type that the setter does not check byte by byte.
        self.publisher.publish(self._message)


class CommandPublisher:
    def __init__(self, node: Node, stamped: bool = True) -> None:
        self._publisher = (CMD_VEL if stamped else PLAIN_CMD_VEL).publisher(node)
        self._stamped = TwistStamped()
        self._stamped.header.frame_id = base_frame(node.get_namespace().strip("/"))
        self._message = self._stamped if stamped else self._stamped.twist

    def is_heard(self) -> bool:
        return self._publisher.get_subscription_count() > 0

    def publish(self, time: float, speed: float, turn: float) -> None:
        """`time` is that of the `sensors` message which this answers."""
        stamp, twist = self._stamped.header.stamp, self._stamped.twist
        stamp.sec, stamp.nanosec = _split(time)
        twist.linear.x, twist.angular.z = speed, turn
        self._publisher.publish(self._message)


def _split(time: float) -> tuple[int, int]:
    seconds, microseconds = divmod(round(time * 1e6), 10**6)
    return seconds, microseconds * 1000


def stamp_at(time: float) -> Time:
    seconds, nanoseconds = _split(time)
    return Time(sec=seconds, nanosec=nanoseconds)


def base_frame(name: str) -> str:
    """Frames are prefixed, on one shared /tf."""
    return f"{name}/base_link"


def battery_state(header: Header, voltage: float = math.nan, percentage: float = math.nan) -> BatteryState:
    """NaN is the message's word for not measured."""
    unmeasured = dict.fromkeys(("temperature", "current", "charge", "capacity", "design_capacity"), math.nan)
    return BatteryState(header=header, present=True, voltage=voltage, percentage=percentage, **unmeasured)
