"""Driving to a point among other robots, without touching them or the walls. Points are complex numbers."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from odrace_ros.compiled.records import Array
from odrace_ros.mission.floor import GAP, Floor

Twist = tuple[float, float]
STILL = (0.0, 0.0)

# Off the straight way, the right comes first: it wins a tie, so two robots that meet head-on pass each other.
SWERVES = np.radians([0, *(side * degrees for degrees in range(6, 181, 6) for side in (-1, 1))])
LOOK_AHEAD = 0.45  # Metres: more than a crew is deep, so that a robot does not drive into a pocket of one.
FORESIGHT = 1.5  # Seconds for which a moving robot is trusted to keep its course.
MOVING = 0.03
TURN_GAIN, TOP_TURN = 4.0, 2.5
BRAKING_SECONDS = 0.3
LEAST_GAP = 0.008
# A course costs its angle from the straight way, in radians, and these.
LEFT_COST, CHANGE_COST, BLOCKED_COST, CROSSING_COST = 0.1, 0.6, 4.0, 1.5


class View(NamedTuple):
    """What one robot knows of the floor in a cycle."""

    position: complex
    heading: float
    others: Array
    velocities: Array


def time_to_touch(offsets: Array, velocities: Array, distance: float) -> Array:
    """When points that move from the origin come within `distance` of the offsets: 0 if they are, and close in."""
    speed = np.maximum(np.abs(velocities), 1e-9)
    seen = offsets * np.conj(velocities) / speed
    chord = distance**2 - seen.imag**2
    seconds = np.maximum(seen.real - np.sqrt(np.abs(chord)), 0) / speed
    return np.where((chord > 0) & (seen.real > 0), seconds, math.inf)


class Steering:
    def __init__(self, floor: Floor, speed: float) -> None:
        self._floor, self._speed = floor, speed
        self._passing = floor.spacing - GAP / 4
        self._course: complex | None = None

    def free_run(self, position: complex, courses: Array, others: Array, distance: float | None = None) -> Array:
        """The metres along each unit course to the first standing robot or wall."""
        distance = distance or self._passing
        run = time_to_touch(others - position, courses[:, None], distance).min(axis=1, initial=math.inf)
        low = distance - self._floor.robot.radius
        for at, rate in ((position.real, courses.real), (position.imag, courses.imag)):
            room = np.where(rate > 0, self._floor.arena.size - low - at, at - low)
            run = np.minimum(run, np.maximum(room, 1e-9) / np.maximum(np.abs(rate), 1e-12))
        return run

    def towards(self, view: View, goal: complex, radius: float) -> Twist:
        """Take the clear course nearest to the straight one. It need be clear only up to `radius` from the goal."""
        straight = cmath.rect(1, cmath.phase(goal - view.position))
        courses = straight * np.exp(1j * SWERVES)
        needed = np.clip(time_to_touch(goal - view.position, courses, radius), 0.01, LOOK_AHEAD)
        moving = np.abs(view.velocities) > MOVING
        run = self.free_run(view.position, courses, view.others[~moving])
        closing = self._speed * courses[:, None] - view.velocities[moving]
        meeting = time_to_touch(view.others[moving] - view.position, closing, self._passing)
        cost = (
            np.abs(SWERVES)
            + LEFT_COST * (SWERVES > 0)
            + CHANGE_COST * np.abs(np.angle(courses / (self._course or straight)))
            + BLOCKED_COST * np.where(run < needed, 2 - run / needed, 0)
            + CROSSING_COST * np.maximum(1 - meeting.min(axis=1, initial=math.inf) / FORESIGHT, 0)
        )
        self._course = complex(courses[cost.argmin()])
        return self.along(view, self._course)

    def along(self, view: View, course: complex, share: float = 1.0) -> Twist:
        """Turn to the course, and drive at that share of the speed once facing nearly that way."""
        robot, error = self._floor.robot, math.remainder(cmath.phase(course) - view.heading, math.tau)
        turn = min(max(TURN_GAIN * error, -TOP_TURN), TOP_TURN)
        spare = max(robot.top_speed - abs(turn) * robot.axle / 2, 0)
        return self.guarded(view, (min(share * self._speed * max(math.cos(error), 0), spare), turn))

    def guarded(self, view: View, twist: Twist) -> Twist:
        """Slow down so as to stop short of whatever is in the way, forwards or backwards."""
        speed, turn = twist
        course = np.array([cmath.rect(math.copysign(1, speed), view.heading)])
        (run,) = self.free_run(view.position, course, view.others, 2 * self._floor.robot.radius + LEAST_GAP)
        return math.copysign(min(abs(speed), run / BRAKING_SECONDS), speed), turn

    def forget(self) -> None:
        """Before a new trip."""
        self._course = None
