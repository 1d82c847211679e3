"""/clock, /markers and /tf for a simulated body. They follow the wall clock, so that a fast run is not slowed."""

import math
from collections.abc import Callable, Iterator, Sequence

from geometry_msgs.msg import Point, Pose, Quaternion, TransformStamped, Vector3
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from odrace_ros.bodies.physics import Scene
from odrace_ros.bodies.wheeled import COLOURS
from odrace_ros.nodes.runtime import Every
from odrace_ros.nodes.topics import CLOCK, MARKERS, Topic, base_frame, stamp_at
from odrace_ros.settings import robot_name

try:
    from tf2_msgs.msg import TFMessage
except ImportError:  # It has no wheel.
    TFMessage = None

MAP = "map"
SECONDS = 0.05
HEIGHT = 0.05
GREY, BLUE, WHITE, RED = "0.5 0.5 0.5", "0.15 0.4 0.85", "1 1 1", "1 0.2 0.2"

Contacts = Sequence[Sequence[int]]


def pose_of(x: float, y: float, heading: float = 0.0, z: float = 0.0) -> Pose:
    turned = Quaternion(z=math.sin(heading / 2), w=math.cos(heading / 2))
    return Pose(position=Point(x=float(x), y=float(y), z=z), orientation=turned)


class Display:
    def __init__(self, node: Node, look: Callable[[], tuple[Scene, Contacts]]) -> None:
        """`look` gives the scene as it is now, and whom each robot hears. It is called only for a subscriber."""
        self._look, self._due = look, Every(SECONDS)
        self._clock, self._markers = CLOCK.publisher(node), MARKERS.publisher(node)
        self._tf = Topic("/tf", TFMessage, depth=100).publisher(node) if TFMessage else None

    def show(self, time: float) -> bool:
        """Call it in each cycle. Returns whether this one was shown."""
        if not self._due():
            return False
        header = Header(stamp=stamp_at(time), frame_id=MAP)
        self._clock.publish(Clock(clock=header.stamp))
        if self._markers.get_subscription_count():
            self._markers.publish(MarkerArray(markers=list(_markers(header, *self._look()))))
        if self._tf and self._tf.get_subscription_count():
            self._tf.publish(TFMessage(transforms=list(_transforms(header, self._look()[0]))))
        return True


def _transforms(header: Header, scene: Scene) -> Iterator[TransformStamped]:
    for robot, (x, y, heading) in enumerate(scene.poses.tolist()):
        stamped = TransformStamped(header=header, child_frame_id=base_frame(robot_name(robot)))
        stamped.transform.translation = Vector3(x=x, y=y)
        stamped.transform.rotation = pose_of(x, y, heading).orientation
        yield stamped


def _markers(header: Header, scene: Scene, contacts: Contacts) -> Iterator[Marker]:
    def marker(group: str, number: int, shape: int, colour: str, size: Sequence[float], **fields: object) -> Marker:
        (r, g, b), (x, y, z) = map(float, colour.split()), map(float, size)
        scale, color = Vector3(x=x, y=y, z=z), ColorRGBA(r=r, g=g, b=b, a=1.0)
        return Marker(header=header, ns=group, id=number, type=shape, scale=scale, color=color, **fields)

    side, width, poses = float(scene.size), 2 * scene.robot_radius, scene.poses.tolist()
    corners = [Point(x=x * side, y=y * side) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))]
    yield marker("walls", 0, Marker.LINE_STRIP, GREY, (0.02, 0, 0), points=corners)
    for number, (x, y, radius) in enumerate(scene.obstacles):
        size = (2 * radius, 2 * radius, HEIGHT)
        yield marker("obstacles", number, Marker.CYLINDER, GREY, size, pose=pose_of(x, y, z=HEIGHT / 2))
    for number, (kind, x, y, radius) in enumerate(scene.props):
        shown = radius > 0 and math.isfinite(x + y)
        size = (2 * radius, 2 * radius, 0.002 if kind == "patch" else HEIGHT / 2)
        where = {"pose": pose_of(x, y)} if shown else {"action": Marker.DELETE}
        yield marker(kind, number, Marker.CYLINDER, COLOURS[kind], size, **where)
    for robot, (x, y, heading) in enumerate(poses):
        hull, top = pose_of(x, y, heading, HEIGHT / 2), pose_of(x, y, heading, HEIGHT)
        yield marker("robots", robot, Marker.CYLINDER, BLUE, (width, width, HEIGHT), pose=hull)
        yield marker("headings", robot, Marker.ARROW, WHITE, (width * 0.7, 0.01, 0.01), pose=top)
        label = pose_of(x, y + width, z=2 * HEIGHT)
        yield marker("names", robot, Marker.TEXT_VIEW_FACING, WHITE, (0, 0, width), pose=label, text=str(robot))
    pairs = [(listener, sender) for listener, heard in enumerate(contacts) for sender in heard]
    ends = [Point(x=poses[robot][0], y=poses[robot][1], z=HEIGHT) for pair in pairs for robot in pair]
    action = Marker.ADD if ends else Marker.DELETE
    yield marker("infrared", 0, Marker.LINE_LIST, RED, (0.005, 0, 0), points=ends, action=action)
