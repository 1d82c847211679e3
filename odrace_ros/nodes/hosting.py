"""Which robots a process hosts a node for: the one of its namespace, or those whose numbers are its arguments."""

import sys

from rclpy.utilities import remove_ros_args

from odrace_ros.errors import InputError
from odrace_ros.settings import robot_name


def robot_in(namespace: str) -> int:
    name = namespace.rpartition("/")[2]
    number = name.rpartition("_")[2]
    if not (number.isdecimal() and name == robot_name(int(number))):
        raise InputError(f"a node's namespace names its robot: add `--ros-args -r __ns:=/{robot_name(0)}`")
    return int(number)


def robots_asked_for() -> list[int | None]:
    """None stands for the robot of the namespace."""
    numbers = remove_ros_args(sys.argv)[1:]
    if not all(number.isdecimal() for number in numbers):
        raise InputError(f"a node's arguments are robots' numbers, not '{' '.join(numbers)}'")
    return [*map(int, numbers)] or [None]


def namespace_of(robot: int | None) -> str | None:
    return None if robot is None else robot_name(robot)
