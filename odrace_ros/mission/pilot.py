"""One vehicle's mind: go to the first unfinished task of its order, stay until it is done, and make room for others."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from odrace_ros.compiled.records import Array
from odrace_ros.mission.driver import Driver
from odrace_ros.mission.floor import INSET
from odrace_ros.mission.spec import MissionSpec
from odrace_ros.mission.steering import STILL, Steering, Twist, View

SMOOTHING = 0.5
NOWHERE = -1e3 + 0j  # Crews with no task to go on to pack one side too: a vehicle in the middle wastes room.
COURSES = np.exp(2j * np.pi * np.arange(24) / 24)
STEP = 0.04
WORTH_A_STEP = 0.015
SHUFFLE = 0.6  # The share of its speed at which a vehicle makes room.
ELBOW_ROOM = 1.6  # In spacings.
TAKEOVER_CYCLES, DAWDLING_CYCLES = 15, 50


class Duty(IntEnum):
    LOST = 0
    """Silent, stuck or unseen. It must stand still."""
    IDLE = 1
    TRAVELLING = 2
    WORKING = 3


class Situation(NamedTuple):
    """What every vehicle is told in each cycle."""

    time: float
    poses: Array
    duties: Array


class Approach(NamedTuple):
    goal: complex
    distance: float
    cycle: int


class Pilot:
    def __init__(self, spec: MissionSpec, robot: int) -> None:
        self._floor, self._robot = spec.floor, robot
        speed = spec.vehicles[robot].speed
        self._steering = Steering(spec.floor, speed)
        self._driver = spec.driver and Driver(spec.driver, spec.floor, len(spec.vehicles), robot, spec.seed)
        self._throttle = min(speed / spec.cruise, 1.0)
        self._takeover = self._cycles_travelled = self._cycles_evolved = 0
        self._nearest: Approach | None = None
        self._last: tuple[float, Array] | None = None
        self._velocities = np.zeros(len(spec.vehicles), complex)

    @property
    def evolved_share(self) -> float:
        """Of the time on the way to tasks, that in which the evolved controller had the wheels."""
        return self._cycles_evolved / max(self._cycles_travelled, 1)

    def command(self, situation: Situation, order: Sequence[int], sites: dict[int, complex]) -> Twist:
        """`sites` holds the place of each unfinished task."""
        view, duty = self._look(situation), situation.duties[self._robot]
        stops = [sites[task] for task in order if task in sites]
        if duty == Duty.LOST:
            return STILL
        if stops and abs(stops[0] - view.position) > self._floor.service_radius - INSET / 2:
            return self._travel(view, situation.poses, stops[0])
        self._steering.forget()
        travellers = view.others[np.delete(situation.duties, self._robot) == Duty.TRAVELLING]
        spots = view.position + STEP * np.append(0, COURSES)
        crowding = _intrusion(spots, travellers, ELBOW_ROOM * self._floor.spacing)
        if not stops:
            in_the_way = _intrusion(spots, np.array([*sites.values()]), self._floor.margin + self._floor.spacing)
            return self._shuffle(view, 2 * crowding + in_the_way) or STILL
        # A crew packs itself on the side where it will leave, which keeps the way in clear for those who come later.
        reach, onward = self._floor.service_radius - INSET, (stops[1] if stops[1:] else NOWHERE) - stops[0]
        place, out = stops[0] + onward * reach / max(abs(onward), reach), np.abs(spots - stops[0])
        cost = np.abs(spots - place) + 2 * crowding + np.where(out > max(reach, out[0]), np.inf, 0)
        ready = self._steering.along(view, onward, 0) if stops[1:] and abs(onward) > reach else STILL
        return self._shuffle(view, cost) or ready

    def _look(self, situation: Situation) -> View:
        points = situation.poses[:, 0] + 1j * situation.poses[:, 1]
        if self._last and situation.time > self._last[0]:
            measured = (points - self._last[1]) / (situation.time - self._last[0])
            self._velocities += SMOOTHING * (measured - self._velocities)
        self._last = situation.time, points
        others = np.arange(len(points)) != self._robot
        heading = float(situation.poses[self._robot, 2])
        return View(complex(points[self._robot]), heading, points[others], self._velocities[others])

    def _travel(self, view: View, poses: Array, goal: complex) -> Twist:
        """An evolved controller steers, but for a moment whenever it would hit something or gets no nearer."""
        self._takeover -= 1
        self._cycles_travelled += 1
        if self._driver and self._takeover <= 0:
            speed, turn = (self._throttle * part for part in self._driver.twist(poses, goal))
            if self._gains_on(goal, view.position) and self._steering.guarded(view, (speed, turn))[0] == speed:
                self._cycles_evolved += 1
                return speed, turn
            self._takeover, self._nearest = TAKEOVER_CYCLES, None
            self._steering.forget()
        return self._steering.towards(view, goal, self._floor.service_radius - INSET)

    def _gains_on(self, goal: complex, position: complex) -> bool:
        distance, best = abs(goal - position), self._nearest
        if best is None or best.goal != goal or distance < best.distance - self._throttle * STEP:
            self._nearest = best = Approach(goal, distance, self._cycles_travelled)
        return (self._cycles_travelled - best.cycle) * self._throttle < DAWDLING_CYCLES

    def _shuffle(self, view: View, cost: Array) -> Twist | None:
        """`cost` is that of staying, and then of a step on each course."""
        gain = cost[0] - cost[1:]
        if gain.max() < WORTH_A_STEP:
            return None
        gain[self._steering.free_run(view.position, COURSES, view.others) < STEP / 2] = 0
        if gain.max() < WORTH_A_STEP:
            return None
        ahead = (COURSES * np.exp(-1j * view.heading)).real
        best = np.where(gain < WORTH_A_STEP, -np.inf, gain + WORTH_A_STEP * ahead).argmax()
        return self._steering.along(view, complex(COURSES[best]), SHUFFLE)


def _intrusion(spots: Array, centres: Array, radius: float) -> Array:
    """How deep each spot lies in circles round the centres, summed."""
    return np.maximum(radius - np.abs(spots[:, None] - centres), 0).sum(axis=1)
