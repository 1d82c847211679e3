"""A short drive that shows whether the tracker and the fleet file agree with a robot's own wheels."""

import math
import time
from collections.abc import Callable, Mapping
from typing import Any

from firmware_bridge import Driver
from odrace_ros.errors import OdraceError
from odrace_ros.fleet.file import Pose
from odrace_ros.fleet.poses import Marker, seen_from
from odrace_ros.settings import PERIOD, robot_name

DISTANCE, SPEED = 0.08, 0.06
TURN, TURN_RATE = 0.8, 1.0
MOST_HEADING_ERROR = 10.0
MOST_SCALE_ERROR = 0.2
PATIENCE = 10.0
SETTLING = 5 * PERIOD


class Trial:
    """`wait` lets so many seconds pass, in which the markers are kept up to date."""

    def __init__(
        self, driver: Driver, robot: int, markers: Mapping[int, Marker], wait: Callable[[float], object]
    ) -> None:
        self._driver, self._robot, self._markers, self._wait = driver, robot, markers, wait

    def run(self) -> dict[str, Any]:
        """Drives 8 cm ahead and turns left. `faults` says what to mend."""
        start, before = self._look()
        self._drive(SPEED, 0.0, lambda step: step[0] >= DISTANCE, start)
        middle, between = self._look()
        self._drive(0.0, TURN_RATE, lambda step: step[2] >= TURN, middle)
        _, after = self._look()
        moves = {robot: seen_from(before[robot], between[robot]) for robot in before.keys() & between.keys()}
        turn = seen_from(between[self._robot], after[self._robot])[2]
        offset = self._markers[self._robot].offset_degrees
        return judge(self._robot, seen_from(start, middle)[0], moves, turn, offset) | {"pose": after[self._robot]}

    def _look(self) -> tuple[Pose, dict[int, Pose]]:
        """The odometry and all fresh poses, once the robot is at rest."""
        self._wait(SETTLING)
        deadline = time.monotonic() + PATIENCE
        while True:
            state, now = self._driver.state, time.monotonic()
            poses = {robot: pose for robot, marker in self._markers.items() if (pose := marker.pose(now))}
            if state.reading and not any(state.reading.speeds) and self._robot in poses:
                return state.reading.odometry[:3], poses
            if now > deadline:
                raise OdraceError(state.problem or self._markers[self._robot].complaint)
            self._wait(PERIOD / 2)

    def _drive(self, speed: float, turn: float, done: Callable[[Pose], bool], start: Pose) -> None:
        deadline = time.monotonic() + PATIENCE
        while not ((reading := self._driver.state.reading) and done(seen_from(start, reading.odometry[:3]))):
            if time.monotonic() > deadline:
                raise OdraceError(f"the drive did not end: {self._driver.state.problem or 'the wheels do not turn'}")
            self._driver.drive(speed, turn)
            self._wait(PERIOD / 2)
        self._driver.drive(0.0, 0.0)


def judge(robot: int, driven: float, moves: Mapping[int, Pose], turn: float, offset: float) -> dict[str, Any]:
    """`moves` are as each marker's first pose sees them. The robot drove `driven` metres, and then turned left."""
    scales = {other: math.hypot(*move[:2]) / driven for other, move in moves.items()}
    error = math.degrees(math.atan2(moves[robot][1], moves[robot][0]))
    right_offset = round(math.remainder(offset + error, 360))
    faults = []
    if scales[robot] < 0.25:
        movers = [robot_name(other) for other, scale in scales.items() if scale > 0.5]
        cure = f"that of {movers[0]} did; swap them" if movers else "is the robot blocked, or is the marker another's?"
        faults.append(f"its marker did not move, {'but ' * bool(movers)}{cure}")
    elif turn < 0:
        faults.append("the tracker saw a left turn as a right one; its frame must have z pointing up")
    else:
        if abs(scales[robot] - 1) > MOST_SCALE_ERROR:
            faults.append(f"the tracker saw {scales[robot]:.2f} times the distance driven; it must give metres")
        if abs(error) > MOST_HEADING_ERROR:
            faults.append(f"it drove {error:.0f} degrees off its heading; set heading_offset_degrees to {right_offset}")
    return {"scale": scales[robot], "heading_error_degrees": error, "faults": faults}
