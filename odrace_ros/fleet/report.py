"""What a bridge is told at its start, and what it says of each robot in each cycle."""

from typing import Annotated, Literal

from pydantic import Field

from firmware_bridge import Calibration, State
from firmware_bridge.protocol import SENSORS
from odrace_ros.fleet.file import Fleet, Pose
from odrace_ros.validation import Model

Onboard = Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=2 * SENSORS, max_length=2 * SENSORS)]


class Station(Model):
    """One host's part of a fleet."""

    version: Literal[1] = 1
    fleet: Fleet
    host: str
    calibrations: dict[int, Calibration]
    experiment: str = ""
    """Equal on hosts that were started with the same settings."""


class Sensed(Model):
    proximity: list[int]
    ambient: list[int]
    onboard: Onboard
    """The two above, calibrated."""
    wheels: tuple[int, int]
    """What they were told, in steps a second."""
    odometry: Pose
    beacons: list[tuple[int, int]]
    """Each one's sender and strength."""
    near: list[int]
    """The senders that are within 25 cm."""
    volts: float | None
    latency: float


class Report(Model):
    version: Literal[1] = 1
    experiment: str = ""
    time: float
    """On the wall clock of the robot's host."""
    link_cycles: int = 0
    late_cycles: int = 0
    holds: list[str] = Field([])
    """Why the robot may not move."""
    command: tuple[float, float] | None = None
    """The last v and ω on cmd_vel since the report before, if they were finite."""
    pose: Pose | None = None
    """In the arena: tracked, or by odometry from the declared start."""
    sensed: Sensed | None = None


def sensed_in(state: State, calibration: Calibration) -> Sensed | None:
    if (reading := state.reading) is None:
        return None
    return Sensed(
        proximity=list(reading.proximity),
        ambient=list(reading.ambient),
        onboard=calibration.onboard(reading.proximity, reading.ambient).round(4).tolist(),
        wheels=reading.speeds,
        odometry=rounded(reading.odometry[:3]),
        beacons=list(reading.beacons),
        near=[beacon.sender for beacon in reading.beacons if calibration.in_range(beacon)],
        volts=reading.battery.volts if reading.battery else None,
        latency=round(reading.latency, 4),
    )


def rounded(pose: Pose) -> Pose:
    return round(pose[0], 5), round(pose[1], 5), round(pose[2], 5)
