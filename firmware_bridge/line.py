"""Requests and replies on one port, and the way back to a known state when they go wrong."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from firmware_bridge import protocol
from firmware_bridge.errors import PortError, ProtocolError, ReplyTimeout
from firmware_bridge.port import Port, explain_silence

T = TypeVar("T")
Clock = Callable[[], float]
Condition = Callable[[], bool]

REPLY_TIMEOUT = 0.3
QUIET_SECONDS = 0.04
_MEMORY = 1024


def never() -> bool:
    return False


class Line:
    def __init__(self, port: Port, timeout: float = REPLY_TIMEOUT, clock: Clock = time.monotonic) -> None:
        self.port = port
        self._timeout = timeout
        self._clock = clock
        self._heard = b""

    def ask(self, request: bytes, parse: Callable[[bytes], T | None], give_up: Condition = never) -> T:
        if self._read(wait=False):
            raise ProtocolError("the robot sent bytes that nothing asked for")
        self.port.write(request)
        deadline = self._clock() + self._timeout
        data = b""
        while True:
            # Decided before the read, so that a pause of this process is not blamed on the robot.
            late = self._clock() > deadline or give_up()
            data += (chunk := self._read())
            if (reply := parse(data)) is not None:
                return reply
            if late and not chunk:
                raise ReplyTimeout("the reply was cut short" if data else "no reply in time")

    def halt(self, patience: float, give_up: Condition = never) -> None:
        """Stop the wheels and empty the line, until the robot confirms it. Tries at least once."""
        deadline = self._clock() + patience
        heard, quiet = b"", QUIET_SECONDS
        while True:
            self.port.write(protocol.RECOVER)
            heard = (heard + (answer := self._drain(quiet)))[-_MEMORY:]
            # Hurrying again on a slow link could leave us one reply behind for good.
            quiet = self._timeout
            if answer.endswith(protocol.STOPPED):
                with suppress(ProtocolError, ReplyTimeout):
                    self.ask(protocol.STOP, protocol.parse_stopped)
                    return
            if self._clock() > deadline or give_up():
                break
        if protocol.STOPPED in heard:
            raise PortError("the link is too slow or noisy; move the robot nearer, or put fewer on one adapter")
        raise PortError(explain_silence(heard))

    def rebooted(self) -> bool:
        """Whether the boot banner has passed since the last call."""
        heard, self._heard = self._heard, b""
        return protocol.GREETING in heard

    def _drain(self, quiet: float) -> bytes:
        """Read until the line is quiet after a confirmed stop, or for as long as a reply may take."""
        data = b""
        start = last = self._clock()
        while (now := self._clock()) < start + self._timeout + QUIET_SECONDS:
            if chunk := self._read():
                data, last = data + chunk, now
            elif data.endswith(protocol.STOPPED) and now > last + quiet:
                break
        return data

    def _read(self, wait: bool = True) -> bytes:
        data = self.port.read(wait)
        self._heard = (self._heard + data)[-_MEMORY:]
        return data
