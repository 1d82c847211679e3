"""One robot on one port, in SI units. Each call blocks; `Driver` runs a link on a thread of its own."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

from firmware_bridge import beacon, protocol
from firmware_bridge.battery import Battery, read_battery
from firmware_bridge.errors import LinkError, PortError, ProtocolError, ReplyTimeout, SetupError
from firmware_bridge.line import REPLY_TIMEOUT, Clock, Condition, Line, never
from firmware_bridge.motion import Odometer, Odometry, wheel_speeds
from firmware_bridge.port import Port

PATIENCE = 6.0
"""Seconds to wait for a first answer. Bluetooth connects only once the port is open, and pages for about 5 s."""
ANNOUNCE_EVERY = 3
"""Cycles between beacons. A board is read one message at a time, so a crowd that sent more would fill its queue."""
_LEDS_A_CYCLE = 3
"""As many as fit in the longest request."""
_HANDSHAKES = 5


class Reading(NamedTuple):
    time: float
    """On the monotonic clock."""
    latency: float
    proximity: tuple[int, ...]
    """Raw counts of ps0 to ps7; higher is nearer."""
    ambient: tuple[int, ...]
    """Raw counts; lower is brighter."""
    speeds: tuple[int, int]
    """What the wheels were told in this cycle, in steps a second."""
    odometry: Odometry
    battery: Battery | None
    beacons: tuple[beacon.Beacon, ...]


@dataclass
class Counters:
    cycles: int = 0
    timeouts: int = 0
    bad_replies: int = 0
    disconnects: int = 0
    reboots: int = 0
    connects: int = 0
    latency: float = 0.0
    """The last round trip, in seconds."""
    mean_latency: float = 0.0
    max_latency: float = 0.0

    @property
    def errors(self) -> int:
        return self.timeouts + self.bad_replies + self.disconnects

    def count_cycle(self, latency: float) -> None:
        self.cycles += 1
        self.latency = latency
        self.mean_latency += (latency - self.mean_latency) / self.cycles
        self.max_latency = max(self.max_latency, latency)

    def count_error(self, error: BaseException) -> None:
        self.timeouts += isinstance(error, ReplyTimeout)
        self.bad_replies += isinstance(error, ProtocolError)
        self.disconnects += isinstance(error, PortError)


class Link:
    """After any LinkError, call `cycle` again: it stops the robot and resynchronises, or reconnects, first."""

    def __init__(
        self,
        url: str,
        *,
        beacon_id: int | None = None,
        beacon_power: int = beacon.DEFAULT_POWER,
        timeout: float = REPLY_TIMEOUT,
        patience: float = PATIENCE,
        opener: Callable[[str], Port] = Port,
        clock: Clock = time.monotonic,
    ) -> None:
        if beacon_id is not None and not 0 <= beacon_id <= beacon.MAX_ID:
            raise ValueError(f"a beacon id is 0 to {beacon.MAX_ID}, not {beacon_id}")
        self.url = url
        self.clock = clock
        self.counters = Counters()
        self.identity: protocol.Identity | None = None
        self.in_step = False
        self._beacon_id, self._beacon_power, self._copies = beacon_id, beacon_power, 1
        self._open = lambda: Line(opener(url), timeout, clock)
        self._patience = patience
        self._line: Line | None = None
        self._odometer = Odometer()
        self._restarted = True
        self._leds: list[bool | None] = [None] * protocol.LEDS
        self._shown: dict[int, bool] = {}

    def __enter__(self) -> "Link":
        self.connect()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def set_led(self, index: int, on: bool) -> None:
        """Takes effect with the next cycles, and again after each recovery. Any thread may call it."""
        if not 0 <= index < protocol.LEDS:
            raise ValueError(f"an LED is 0 to {protocol.LEDS - 1}, not {index}")
        self._leds[index] = bool(on)

    def connect(self, give_up: Condition = never) -> protocol.Identity:
        """Open the port if need be, stop the wheels, and identify the firmware."""
        self.in_step = False
        try:
            if self._line is None:
                self._line, self._restarted = self._open(), True
            self.identity = self._handshake(self._line, give_up)
        except BaseException:
            self.counters.disconnects += not self._restarted
            self._drop()
            raise
        self.in_step = True
        return self.identity

    def cycle(self, linear: float, angular: float, *, until: float = 0.0, give_up: Condition = never) -> Reading:
        """Set the speed, in m/s and rad/s, and read the sensors, in one round trip.

        Time left before `until` goes to emptying the board's queue. `give_up` ends the wait for a reply early.
        """
        if not self.in_step:
            self.connect()
        assert self._line and self.identity
        try:
            return self._cycle(self._line, self.identity.firmware, linear, angular, until, give_up)
        except BaseException as error:
            self.in_step = False
            self.counters.count_error(error)
            # A damaged request may have set any speed, so this cannot wait for the next call.
            with suppress(PortError):
                self._line.port.write(protocol.RECOVER)
            if isinstance(error, PortError):
                self._drop()
            raise

    def close(self) -> bool:
        """Stop the wheels and free the port. Returns whether the robot confirmed the stop."""
        try:
            if self._line:
                self._line.halt(min(self._patience, 1.0))
            return self._line is not None
        except LinkError:
            return False
        finally:
            self._drop()

    def _drop(self) -> None:
        if self._line:
            self._line.port.close()
        self._line, self.in_step, self._restarted = None, False, True

    def _handshake(self, line: Line, give_up: Condition) -> protocol.Identity:
        opened = self._restarted
        for _ in range(_HANDSHAKES):
            line.halt(self._patience, give_up)
            if line.rebooted():
                self.counters.reboots += 1
                self._restarted = True
            try:
                identity = line.ask(protocol.IDENTIFY, protocol.parse_identity)
                self._configure(line, identity.firmware)
            except (ProtocolError, ReplyTimeout) as error:
                self.counters.count_error(error)
                continue
            if self._restarted:
                self._odometer.forget_counters()
            self.counters.connects += opened
            self._restarted = False
            return identity
        raise PortError("the robot stops when told, but its other replies are lost or garbled; move it nearer")

    def _configure(self, line: Line, firmware: protocol.Firmware) -> None:
        """Set again all that a stop, a restart or a damaged request may have changed."""
        self._shown.clear()
        if firmware is protocol.EPUCK2:
            line.ask(protocol.sampling_request(quiet=self._beacon_id is not None), protocol.parse_marked)
        if self._beacon_id is None:
            return
        if not firmware.has_i2c:
            raise SetupError("BTcom cannot reach the range-and-bearing board; flash GCtronic's standard firmware")
        self._copies = line.ask(beacon.setup_request(self._beacon_power, self._restarted), beacon.parse_setup)
        # Whoever sent the queued messages may be far away by now.
        for _ in range(beacon.QUEUE):
            if not line.ask(beacon.POLL, self._parse_poll).fresh:
                break

    def _parse_poll(self, data: bytes) -> beacon.Message | None:
        return beacon.parse_poll(data, self._copies)

    def _parse(
        self, data: bytes, firmware: protocol.Firmware, speeds: tuple[int, int]
    ) -> tuple[protocol.Sample, list[beacon.Message]] | None:
        size = len(data) if self._beacon_id is None else protocol.cycle_layout(firmware).size
        sample = protocol.parse_cycle(data[:size], firmware, speeds)
        if sample is None:
            return None
        if self._beacon_id is None:
            return sample, []
        message = self._parse_poll(data[size:])
        return (sample, [message]) if message else None

    def _request(self, firmware: protocol.Firmware, speeds: tuple[int, int]) -> bytes:
        changed = ((i, on) for i, on in enumerate(self._leds) if on is not None and on != self._shown.get(i))
        leds = dict(islice(changed, _LEDS_A_CYCLE))
        self._shown.update(leds)
        if self._beacon_id is None:
            return protocol.cycle_request(firmware, speeds, leds)
        due = (self.counters.cycles + self._beacon_id) % ANNOUNCE_EVERY == 0
        setters = beacon.announce(self._beacon_id) if due else b""
        return protocol.cycle_request(firmware, speeds, leds, setters) + beacon.POLL

    def _cycle(
        self, line: Line, firmware: protocol.Firmware, linear: float, angular: float, until: float, give_up: Condition
    ) -> Reading:
        speeds = wheel_speeds(linear, angular, firmware.max_speed)
        parse = partial(self._parse, firmware=firmware, speeds=speeds)
        start = self.clock()
        sample, messages = line.ask(self._request(firmware, speeds), parse, give_up)
        now = self.clock()
        self.counters.count_cycle(now - start)
        while messages and messages[-1].fresh and self.clock() + 1.5 * (now - start) < until:
            messages.append(line.ask(beacon.POLL, self._parse_poll, give_up))
        heard = (message.beacon() for message in messages)
        return Reading(
            now,
            now - start,
            sample.proximity,
            sample.ambient,
            speeds,
            self._odometer.update(sample.steps, now, firmware.max_speed),
            read_battery(firmware, sample.battery),
            # A robot hears its own reflection.
            tuple(other for other in heard if other and other.sender != self._beacon_id),
        )


def stop_robot(url: str, patience: float = PATIENCE) -> None:
    """Stop a robot whose bridge has died, whatever it left half sent. Raises LinkError unless the robot confirms it.

    Keeps trying to open the port for `patience` seconds, since a dying process takes a moment to free it.
    """
    deadline = time.monotonic() + patience
    while True:
        try:
            with closing(Port(url)) as port:
                return Line(port).halt(deadline - time.monotonic())
        except PortError:
            if time.monotonic() > deadline:
                raise
        time.sleep(0.05)
