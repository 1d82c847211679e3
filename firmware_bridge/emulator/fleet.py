"""Emulated robots in their surroundings, with an imperfect radio. No I/O and no clock."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Annotated, Protocol

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat

from firmware_bridge.battery import EMPTY_VOLTS, FULL_VOLTS, battery_counts
from firmware_bridge.calibration import REFERENCE_DISTANCE, Calibration
from firmware_bridge.emulator.machine import Build, Machine
from firmware_bridge.motion import twist
from firmware_bridge.protocol import FULL_SCALE, SENSORS

BOARD_REACH = 0.5
"""Metres at which an emulated board is still heard."""
_SENSORS = Calibration()


class Hardware(Protocol):
    """The world behind the firmware. Robots are numbered from 0, and calls never overlap."""

    def advance(self, twists: Sequence[tuple[float, float]], seconds: float) -> None:
        """Hold each robot's (v, ω) for one tick."""

    def readings(self, robot: int) -> ArrayLike:
        """The 16 values of the `onboard` layout."""

    def distances(self, robot: int) -> Mapping[int, float]:
        """Metres to each other robot in line of sight. Those beyond BOARD_REACH may be left out."""


class Bench:
    """Robots with their wheels in the air, which sense whatever they are told to."""

    def __init__(self, robots: int) -> None:
        self.onboard = np.zeros((robots, 2 * SENSORS))
        self.spacing = REFERENCE_DISTANCE
        self.travelled = np.zeros((robots, 2))
        """Each robot's metres and radians so far."""

    def advance(self, twists: Sequence[tuple[float, float]], seconds: float) -> None:
        self.travelled += np.multiply(twists, seconds)

    def readings(self, robot: int) -> ArrayLike:
        return self.onboard[robot]

    def distances(self, robot: int) -> Mapping[int, float]:
        return {other: self.spacing for other in range(len(self.onboard)) if other != robot}


class Conditions(BaseModel):
    """What one robot has to put up with. Any field may be set during a run."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, validate_assignment=True)

    latency: NonNegativeFloat = 0.0
    """Seconds added to a round trip."""
    loss: Annotated[float, Field(ge=0, le=1)] = 0.0
    """The chance that a request or a reply loses a run of bytes."""
    disconnects_per_hour: NonNegativeFloat = 0.0
    downtime: NonNegativeFloat = 2.0
    """Seconds that such a disconnect lasts."""
    reboots_per_hour: NonNegativeFloat = 0.0
    battery_hours: PositiveFloat | None = None
    """From full to flat. None never runs down."""
    swap_after: NonNegativeFloat | None = None
    """Seconds for which a flat battery stays in. The swap takes `downtime`. None leaves it in."""
    ambient_drift: NonNegativeFloat = 0.0
    """Counts by which the room brightens, and dims again, in each `drift_period` seconds."""
    drift_period: PositiveFloat = 600.0
    light_noise: NonNegativeFloat = 0.0
    """The standard deviation of an ambient reading, in counts."""


class Robot:
    def __init__(self, build: Build, conditions: Conditions, rng: np.random.Generator) -> None:
        self.machine = Machine(build)
        self.conditions = conditions
        self.volts = FULL_VOLTS
        self._rng = rng
        self._offline = self._flat_for = 0.0
        self._requests: deque[tuple[float, bytes]] = deque()
        self._replies: deque[tuple[float, bytes]] = deque()

    @property
    def connected(self) -> bool:
        return self._offline <= 0

    def unplug(self, seconds: float = math.inf) -> None:
        """Cut the link. As on a real robot, the wheels keep their speed."""
        self._offline = seconds
        self._requests.clear()
        self._replies.clear()

    def plug(self) -> None:
        self._offline = 0.0

    def reboot(self) -> None:
        self._requests.clear()
        self.say(self.machine.reboot())

    def swap_battery(self, seconds: float) -> None:
        self.unplug(seconds)
        self.reboot()
        self.volts = FULL_VOLTS

    def say(self, data: bytes) -> None:
        """Send the host bytes that it did not ask for."""
        if self.connected:
            self._replies.append((-math.inf, data))

    def receive(self, data: bytes, now: float) -> None:
        if self.connected:
            self._requests.append((now + self.conditions.latency / 2, self._damage(data)))

    def respond(self, now: float) -> bytes:
        """Obey the requests that have arrived, and return the replies that reach the host by now."""
        while self._requests and self._requests[0][0] <= now:
            arrival, request = self._requests.popleft()
            if reply := self.machine.feed(request):
                self._replies.append((arrival + self.conditions.latency / 2, self._damage(reply)))
        output = b""
        while self._replies and self._replies[0][0] <= now:
            output += self._replies.popleft()[1]
        return output

    def next_arrival(self) -> float:
        return min((queue[0][0] for queue in (self._requests, self._replies) if queue), default=math.inf)

    def age(self, seconds: float) -> None:
        conditions, machine = self.conditions, self.machine
        machine.steps = [count + speed * seconds for count, speed in zip(machine.steps, machine.speeds, strict=True)]
        if conditions.battery_hours:
            self.volts -= (FULL_VOLTS - EMPTY_VOLTS) * seconds / (3600 * conditions.battery_hours)
        self._flat_for = self._flat_for + seconds if self.volts < EMPTY_VOLTS else 0.0
        if conditions.swap_after is not None and self._flat_for > conditions.swap_after:
            self.swap_battery(conditions.downtime)
        self._offline -= seconds
        if self.connected and self._rng.random() < conditions.disconnects_per_hour * seconds / 3600:
            self.unplug(conditions.downtime)
        if self._rng.random() < conditions.reboots_per_hour * seconds / 3600:
            self.reboot()

    def sense(self, onboard: ArrayLike, elapsed: float) -> None:
        conditions, machine = self.conditions, self.machine
        room = conditions.ambient_drift * math.sin(math.pi * elapsed / conditions.drift_period) ** 2
        machine.proximity, machine.ambient = _SENSORS.raw(
            onboard, self._rng.normal(room, conditions.light_noise, SENSORS)
        )
        machine.battery = battery_counts(machine.build.firmware, self.volts)

    def _damage(self, data: bytes) -> bytes:
        if not data or self._rng.random() >= self.conditions.loss:
            return data
        start, last = sorted(self._rng.integers(len(data), size=2))
        return data[:start] + data[last + 1 :]


class Fleet:
    def __init__(self, builds: Sequence[Build], hardware: Hardware, conditions: Conditions, seed: int = 0) -> None:
        streams = np.random.default_rng(seed).spawn(len(builds))
        self.robots = [Robot(build, conditions.model_copy(), rng) for build, rng in zip(builds, streams, strict=True)]
        self._hardware = hardware
        self._elapsed = 0.0
        self._sense()

    def advance(self, seconds: float) -> None:
        self._hardware.advance([twist(*robot.machine.speeds) for robot in self.robots], seconds)
        self._elapsed += seconds
        for index, robot in enumerate(self.robots):
            while robot.machine.board.sent:
                self._broadcast(index, robot.machine.board.sent.pop(0))
            robot.age(seconds)
        self._sense()

    def _sense(self) -> None:
        for index, robot in enumerate(self.robots):
            robot.sense(self._hardware.readings(index), self._elapsed)

    def _broadcast(self, sender: int, payload: int) -> None:
        for other, distance in self._hardware.distances(sender).items():
            if distance <= BOARD_REACH:
                strength = _SENSORS.board_at_25cm * (REFERENCE_DISTANCE / max(distance, 0.01)) ** 2
                self.robots[other].machine.board.hear(payload, min(FULL_SCALE, int(strength)))
