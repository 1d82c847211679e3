"""A robot on a thread of its own, whose wheels turn only while fresh commands keep coming."""

import atexit
import logging
import signal
import sys
import threading
import time
from collections import deque
from dataclasses import dataclass, replace

from firmware_bridge.battery import BatteryGuard
from firmware_bridge.errors import LinkError
from firmware_bridge.link import Counters, Link, Reading
from firmware_bridge.protocol import Identity

COMMAND_LIFE = 0.3
"""A cycle that starts later than this after the last command stops the wheels."""
STOP_BY = 0.42
"""If a reply is still awaited this long after the last command, the stop is sent without it."""
MAX_PERIOD = 0.1
RETRY_SECONDS = 0.5
EMERGENCY = "emergency stop"
FLAT = "battery flat"
_BACKLOG = 100

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class State:
    """The outcome of one cycle: a reading, or else a problem."""

    reading: Reading | None
    problem: str | None
    holds: frozenset[str]
    """Why commands are being ignored: EMERGENCY, FLAT, and the reasons given to `hold`."""
    identity: Identity | None
    counters: Counters
    late_cycles: int

    @property
    def ready(self) -> bool:
        return self.reading is not None and not self.holds


class Driver:
    """Only `close` waits for the robot. The thread runs none of the caller's code, so none can stall it."""

    def __init__(self, link: Link, period: float = 0.1, on_the_beat: bool = False) -> None:
        """`on_the_beat` starts cycles at whole periods of the wall clock, so that all robots sense at one moment."""
        if not 0 < period <= MAX_PERIOD:
            raise ValueError(f"the period must be above 0 and at most {MAX_PERIOD} s, not {period}")
        self.link = link
        self.period = period
        self._on_the_beat = on_the_beat
        self.state = State(None, "not connected yet", frozenset(), None, Counters(), 0)
        self.stop_confirmed = False
        self._changed = threading.Condition()
        self._states: deque[State] = deque(maxlen=_BACKLOG)
        self._command = (0.0, 0.0)
        self._command_time = link.clock()
        self._holds: set[str] = set()
        self._battery = BatteryGuard()
        self._late_cycles = 0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"e-puck {link.url}", daemon=True)

    def __enter__(self) -> "Driver":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> None:
        _exit_on_signals()
        atexit.register(self.close)
        self._thread.start()

    def close(self, wait: bool = True) -> None:
        """Stop the wheels and free the port. To close a fleet, call it on all with `wait=False` first."""
        self._closing.set()
        if wait and self._thread.is_alive():
            self._thread.join()
        if wait:
            atexit.unregister(self.close)

    def drive(self, linear: float, angular: float) -> None:
        """Ask for a speed, in m/s and rad/s, from the next cycle on. Dropped while the robot is held."""
        command = float(linear), float(angular)
        with self._changed:
            if not self._holds:
                self._command, self._command_time = command, self.link.clock()

    def hold(self, reason: str = EMERGENCY) -> None:
        """Stop the wheels until this reason is released. The sensors are still read."""
        with self._changed:
            self._holds.add(reason)
            self._command = (0.0, 0.0)
            self._command_time = min(self._command_time, self.link.clock() - COMMAND_LIFE)

    def release(self, reason: str = EMERGENCY) -> None:
        with self._changed:
            self._holds.discard(reason)

    def next_state(self, timeout: float | None = None) -> State | None:
        """The oldest state not yet taken, of the last hundred, or None if there is none in time."""
        with self._changed:
            return self._states.popleft() if self._changed.wait_for(lambda: self._states, timeout) else None

    def step(self) -> State:
        """One cycle. The thread calls it every period."""
        try:
            return self._publish(self._cycle(), None)
        except LinkError as error:
            return self._publish(None, str(error))

    def _cycle(self) -> Reading:
        link = self.link
        recovering = not link.in_step
        if recovering:
            link.connect(self._closing.is_set)
        with self._changed:
            # After a recovery, the battery is read before the wheels turn.
            fresh = not recovering and link.clock() - self._command_time < COMMAND_LIFE
            command = self._command if fresh else (0.0, 0.0)
        reading = link.cycle(
            *command, until=link.clock() + self.period, give_up=lambda: any(command) and self._must_stop()
        )
        self._battery.update(reading.battery, link.counters.connects + link.counters.reboots)
        (self.hold if self._battery.flat else self.release)(FLAT)
        return reading

    def _must_stop(self) -> bool:
        return self._closing.is_set() or self.link.clock() - self._command_time > STOP_BY

    def _publish(self, reading: Reading | None, problem: str | None) -> State:
        with self._changed:
            counters = replace(self.link.counters)
            self.state = State(
                reading, problem, frozenset(self._holds), self.link.identity, counters, self._late_cycles
            )
            self._states.append(self.state)
            self._changed.notify_all()
            return self.state

    def _run(self) -> None:
        try:
            self._keep_time()
        except Exception as error:
            _log.exception("the driver of %s failed", self.link.url)
            self._publish(None, f"the driver failed: {error!r}")
        finally:
            self.stop_confirmed = self.link.close()

    def _keep_time(self) -> None:
        clock = self.link.clock
        due = clock()
        while not self._closing.wait(max(0.0, due - clock())):
            was_in_step = self.link.in_step
            if self.step().reading is None and not was_in_step:
                due = clock() + RETRY_SECONDS
                continue
            due += self.period
            if clock() > due:
                self._late_cycles += was_in_step
                due = clock()
            elif self._on_the_beat:
                due = clock() + -time.time() % self.period


def _exit_on_signals() -> None:
    """By default these signals end Python with no clean-up, and the robot would drive on."""
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, lambda received, _: sys.exit(128 + received))
