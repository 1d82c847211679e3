"""Robot ids sent by infrared, through the range-and-bearing board's I2C registers. No I/O."""

import re
from typing import NamedTuple

from firmware_bridge.errors import ProtocolError
from firmware_bridge.protocol import END, MAX_TEXT, SELECTOR, Op, parse_marked

ADDRESS = 64
QUEUE = 10
POP, PAYLOAD_HIGH, PAYLOAD_LOW, STRENGTH_HIGH, STRENGTH_LOW = READ = 0, 1, 2, 5, 6
POWER, SEND_HIGH, SEND_LOW, STORE_AMBIENT, COMPUTE_ON_BOARD = 12, 13, 14, 16, 17
DEFAULT_POWER = 150
MAX_ID = 255
_CHECK = 0xA5


class Beacon(NamedTuple):
    sender: int
    strength: int
    """Higher is nearer."""


class Message(NamedTuple):
    """The board's registers after one attempt to take a message from its queue."""

    fresh: bool
    payload: int
    strength: int

    def beacon(self) -> Beacon | None:
        """The high byte checks the low one, so that a damaged message does not name the wrong robot."""
        check, sender = divmod(self.payload, 256)
        return Beacon(sender, self.strength) if self.fresh and check == sender ^ _CHECK else None


def _write(register: int, value: int) -> bytes:
    return bytes([Op.I2C_WRITE, ADDRESS, register, value])


def _read(register: int) -> bytes:
    """In text, because only e-puck2 builds since 2023 have a binary read."""
    return b"Y,%d,%d\r" % (ADDRESS, register)


POLL = b"".join(map(_read, READ))


def announce(robot_id: int) -> bytes:
    """Commands for a binary frame, which send the id once in all directions."""
    return _write(SEND_HIGH, robot_id ^ _CHECK) + _write(SEND_LOW, robot_id)


def setup_request(power: int, store_ambient: bool) -> bytes:
    writes = _write(POWER, power) + _write(COMPUTE_ON_BOARD, 0) + (_write(STORE_AMBIENT, 0) if store_ambient else b"")
    return writes + END + _read(PAYLOAD_LOW) + SELECTOR


def parse_setup(data: bytes) -> int | None:
    """How many times this build prints each value: older e-puck2 builds do it twice."""
    if (marked := parse_marked(data)) is None:
        return None
    for copies in (1, 2):
        if re.fullmatch(_reply_pattern((PAYLOAD_LOW,), copies), marked[0]):
            return copies
    raise ProtocolError("the reply to an I2C read is garbled")


def parse_poll(data: bytes, copies: int) -> Message | None:
    if data.count(b"\n") < len(READ) * (1 + copies) and len(data) <= MAX_TEXT:
        return None
    match = re.fullmatch(_reply_pattern(READ, copies), data)
    if not match:
        raise ProtocolError("the reply to an I2C read is garbled")
    # The e-puck 1 prints bytes as signed numbers.
    fresh, *registers = (int(value) & 255 for value in match.groups())
    return Message(fresh == 1, registers[0] << 8 | registers[1], registers[2] << 8 | registers[3])


def _reply_pattern(registers: tuple[int, ...], copies: int) -> bytes:
    return b"".join(
        rb"y,%d,%d\r\ny,(-?\d{1,3})\r\n(?:y,\%d\r\n){%d}" % (ADDRESS, register, group, copies - 1)
        for group, register in enumerate(registers, start=1)
    )
