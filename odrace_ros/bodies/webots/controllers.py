"""What Webots runs, one process each: a controller for each E-puck, and a supervisor that reads and sets poses."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from controller import Robot, Supervisor

from odrace_ros.bodies.link import join, receive, send

SENSORS = [f"{kind}{number}" for kind in ("ps", "ls") for number in range(8)]


def main(role: str, address: str, cycle_ms: int, robots: int, onboard: bool) -> None:
    if role == "supervisor":
        _supervise(address, cycle_ms, robots)
    else:
        _drive(address, cycle_ms, onboard)


def _drive(address: str, cycle_ms: int, onboard: bool) -> None:
    robot = Robot()
    motors = [robot.getDevice(f"{side} wheel motor") for side in ("left", "right")]
    for motor in motors:
        motor.setPosition(math.inf)  # which puts the motor under velocity control
        motor.setVelocity(0.0)
    sensors = [robot.getDevice(name) for name in SENSORS if onboard]
    for sensor in sensors:
        sensor.enable(cycle_ms)

    def obey(speeds: list[float]) -> None:
        for motor, speed in zip(motors, speeds, strict=True):
            motor.setVelocity(speed)

    _serve(robot, address, cycle_ms, obey, lambda: [sensor.getValue() for sensor in sensors])


def _supervise(address: str, cycle_ms: int, count: int) -> None:
    supervisor = Supervisor()
    robots = [supervisor.getFromDef(f"EPUCK_{number}") for number in range(count)]

    def obey(changes: list[Any]) -> None:
        placed, props = changes
        for number, x, y, heading in placed:
            robots[number].getField("translation").setSFVec3f([x, y, 0.0])
            robots[number].getField("rotation").setSFRotation([0.0, 0.0, 1.0, heading])
            robots[number].resetPhysics()
        for number, *spot in props:
            supervisor.getFromDef(f"PROP_{number}").getField("translation").setSFVec3f(spot)

    _serve(supervisor, address, cycle_ms, obey, lambda: [_pose(robot) for robot in robots])
    supervisor.simulationQuit(0)


def _serve(robot: Any, address: str, cycle_ms: int, obey: Callable[[Any], None], report: Callable[[], Any]) -> None:
    """Take one order and give one report a cycle, until the body or Webots has gone."""
    with suppress(EOFError, OSError), join(address, robot.getName()) as link:
        while True:
            obey(receive(link))
            if robot.step(cycle_ms) == -1:
                return
            send(link, report())


def _pose(node: Any) -> tuple[float, float, float]:
    x, y, _ = node.getPosition()
    # The matrix comes row by row. Its first column is the robot's own x axis, which points forward.
    rotation = node.getOrientation()
    return x, y, math.atan2(rotation[3], rotation[0])
