"""The fleet file: which robots there are, where each is plugged in, and how they know who is near."""

import math
import re
import socket
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, FiniteFloat, StringConstraints, field_validator, model_validator

from odrace_ros.errors import InputError, unknown
from odrace_ros.files import find_config
from odrace_ros.settings import robot_name
from odrace_ros.validation import Model, validate
from odrace_ros.yamls import read_yaml

MAX_ROBOTS = 200
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Pose = tuple[float, float, float]
"""x and y in metres, and the heading in radians."""


class Place(NamedTuple):
    x: FiniteFloat
    y: FiniteFloat
    degrees: FiniteFloat = 0.0

    @property
    def pose(self) -> Pose:
        return self.x, self.y, math.radians(self.degrees)


class Tracker(Model):
    topic: Text = "/tracker/marker_{marker}/pose"
    """Where each marker's geometry_msgs/PoseStamped is published."""
    frame: Text = "map"
    """The frame_id of those poses."""
    origin: Place = Place(0, 0)
    """The arena's corner in that frame, and the direction of its x axis."""
    heading_offset_degrees: float = 0.0
    """Added to a marker's heading to give its robot's."""
    stale_seconds: float = Field(0.3, gt=0, le=5)
    """A robot stops when its pose is older than this."""

    @field_validator("topic")
    @classmethod
    def _names_the_marker(cls, topic: str) -> str:
        if "{marker}" not in topic:
            raise ValueError("must hold {marker}, which stands for each robot's marker")
        return "/" + topic.removeprefix("/")


class Robot(Model):
    port: Text
    """A device such as /dev/rfcomm0, or a pyserial URL."""
    host: Text | None = None
    """The computer that it is paired with."""
    calibration: Text | None = None
    """The --name that it was calibrated under; by default its port."""
    marker: int | Text | None = None
    """What the tracker calls it."""
    heading_offset_degrees: float | None = None
    """In place of the tracker's."""
    start: Place | None = None
    """Where it is put down. Without a tracker, odometry counts from here."""

    @model_validator(mode="before")
    @classmethod
    def _a_port_is_enough(cls, values: Any) -> Any:
        return {"port": values} if isinstance(values, str) else values

    @field_validator("host", "calibration", mode="before")
    @classmethod
    def _a_number_is_a_name(cls, name: Any) -> Any:
        return str(name) if type(name) is int else name


class Fleet(Model):
    version: Literal[1] = 1
    gate: Literal["proximity", "range_bearing", "tracker"] = "proximity"
    """How robots know who is in infrared range."""
    robots: dict[str, Robot] = Field(min_length=1, max_length=MAX_ROBOTS)
    """Under the names epuck_0, epuck_1 and so on."""
    arena_size: float | None = Field(None, ge=0.2, le=200)
    """The side of the square, in metres."""
    tracker: Tracker | None = None
    """An overhead camera. It may also be used with the other gates."""
    domain: int | None = Field(None, ge=0, le=232)
    """The ROS domain, in place of ROS_DOMAIN_ID."""
    local: bool | None = None
    """Keep ROS on this computer. By default it is kept there unless there is a tracker or a second host."""

    @model_validator(mode="before")
    @classmethod
    def _the_tracker_gate_has_a_tracker(cls, values: dict[str, Any]) -> dict[str, Any]:
        lacks_one = str(values.get("gate")).lower() == "tracker" and not values.get("tracker")
        return values | {"tracker": {}} if lacks_one else values

    @field_validator("version", "gate", mode="before")
    @classmethod
    def _however_it_is_typed(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return int(value) if value.isdecimal() else value.lower().replace("-", "_")

    @field_validator("robots", mode="before")
    @classmethod
    def _in_order_of_name(cls, robots: Any) -> Any:
        if not isinstance(robots, dict):
            raise ValueError(f"write a line for each robot, such as `{robot_name(0)}: /dev/rfcomm0`")
        names = [robot_name(number) for number in range(len(robots))]
        for name in robots.keys() - set(names):
            raise ValueError(f"the names must be {names[0]} to {names[-1]}, with no gap; '{name}' is not one of them")
        return {name: robots[name] for name in names}

    @model_validator(mode="after")
    def _tells_the_robots_apart(self) -> "Fleet":
        for name, robot in self.robots.items():
            if robot.host is None and len(self.hosts) > 1:
                raise ValueError(f"robots.{name}.host is missing, though other robots have one")
            if self.tracker and robot.marker is None:
                raise ValueError(f"robots.{name}.marker is missing, and the tracker needs it")
        _refuse_repeats("port", [robot.port + f" on {robot.host}" * bool(robot.host) for robot in self.members])
        topics = [self.pose_topic(number) for number in range(len(self.robots))] if self.tracker else []
        _refuse_repeats("marker", topics)
        for topic in topics:
            if not re.fullmatch(r"(/[A-Za-z_]\w*)+", topic, re.ASCII):
                raise ValueError(f"tracker.topic: '{topic}' is no ROS topic name; each part must start with a letter")
        return self

    @property
    def members(self) -> list[Robot]:
        return list(self.robots.values())

    @property
    def hosts(self) -> list[str]:
        """The first, which has epuck_0, runs the gate and writes the result."""
        return list(dict.fromkeys(robot.host or "" for robot in self.members))

    @property
    def is_local(self) -> bool:
        return (len(self.hosts) == 1 and not self.tracker) if self.local is None else self.local

    def host_named(self, host: str | None) -> str:
        """By default the only host, or the one with this computer's name."""
        if host is None:
            own = socket.gethostname()
            for name in self.hosts:
                if len(self.hosts) == 1 or name in (own, own.partition(".")[0]):
                    return name
            raise InputError(f"say which of the fleet's hosts this is with --host: {', '.join(self.hosts)}")
        if host not in self.hosts:
            raise InputError(unknown("host", host, filter(None, self.hosts)))
        return host

    def robots_on(self, host: str) -> dict[int, Robot]:
        return {number: robot for number, robot in enumerate(self.members) if (robot.host or "") == host}

    def robot_at(self, port: str, host: str | None) -> int:
        """By its port on that host, or by its name."""
        robots = self.robots_on(self.host_named(host))
        for number, robot in robots.items():
            if port in (robot.port, robot_name(number)):
                return number
        raise InputError(f"{port} is none of this host's ports: {', '.join(robot.port for robot in robots.values())}")

    def pose_topic(self, robot: int) -> str:
        assert self.tracker
        return self.tracker.topic.replace("{marker}", str(self.members[robot].marker))


def _refuse_repeats(kind: str, values: Sequence[str]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"robots: {count} have the same {kind}, {value}")


def read_fleet(file: str | Path) -> Fleet:
    path = find_config(file)
    return validate(Fleet, read_yaml(path), path)


def fleet_of(file: str | Path | None, ports: Sequence[str] = ()) -> Fleet:
    """From `--fleet`, or from `--port` for each robot."""
    if bool(file) == bool(ports):
        raise InputError("real robots need either --port, once for each robot, or --fleet FILE")
    if file:
        return read_fleet(file)
    return validate(Fleet, {"robots": {robot_name(number): port for number, port in enumerate(ports)}}, "--port")
