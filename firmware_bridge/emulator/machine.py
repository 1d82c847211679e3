"""The firmware's command loop: bytes in, bytes out, with the same lack of timeouts and checks.

It knows the commands that the bridge sends, and the few that move a robot from a terminal.
"""

import re
import struct
from collections import deque
from collections.abc import Generator
from dataclasses import dataclass

from firmware_bridge import beacon
from firmware_bridge.motion import wrap_counter
from firmware_bridge.protocol import BTCOM, EPUCK1, EPUCK2, LEDS, MAX_TEXT, SENSORS, STOPPED, Firmware, Op

BANNER = b'\f\aWELCOME to the SerCom protocol on e-Puck\r\nthe EPFL education robot type "H" for help\r\n'
_LINE_ENDS = b"\r\n"
_RING = 8


@dataclass(frozen=True)
class Build:
    firmware: Firmware = EPUCK2
    selector: int = 3
    old: bool = False
    """An e-puck2 build of 2021, or an e-puck 1 before revision 1.3."""


class Board:
    """The range-and-bearing board's registers."""

    def __init__(self) -> None:
        self.sent: list[int] = []
        self.written: dict[int, int] = {}
        self._queue: deque[bytes] = deque()
        self._message = bytes(6)

    def hear(self, payload: int, strength: int, bearing: int = 0) -> None:
        if len(self._queue) < beacon.QUEUE:
            self._queue.append(struct.pack(">HhH", payload, bearing, strength))

    def read(self, register: int) -> int:
        if register == beacon.POP and self._queue:
            self._message = self._queue.popleft()
            return 1
        return self._message[register - 1] if 1 <= register <= len(self._message) else 0

    def write(self, register: int, value: int) -> None:
        self.written[register] = value
        if register == beacon.SEND_LOW:
            self.sent.append(self.written.get(beacon.SEND_HIGH, 0) << 8 | value)


class Machine:
    """Its owner keeps the sensor fields up to date, and reads the actuator fields."""

    def __init__(self, build: Build) -> None:
        self.build = build
        self.proximity = [0] * SENSORS
        self.ambient = [0] * SENSORS
        self.battery = 0
        self._output = bytearray()
        self._power_on()

    def reboot(self) -> bytes:
        self._power_on()
        return BANNER

    def feed(self, data: bytes) -> bytes:
        for byte in data:
            self._parser.send(byte)
        output, self._output = bytes(self._output), bytearray()
        return output

    @property
    def speeds(self) -> tuple[int, int]:
        """What the motors do, in steps a second."""
        limit = self.build.firmware.max_speed
        left, right = (max(-limit, min(limit, speed)) for speed in self._motors)
        return left, right

    def _power_on(self) -> None:
        self._clear()
        self._parser = self._loop()
        next(self._parser)

    def _clear(self) -> None:
        self.steps = [0.0, 0.0]
        self.leds = [0] * LEDS
        self.board = Board()
        self._motors = self._requested = (0, 0)

    def _loop(self) -> Generator[None, int, None]:
        while True:
            byte = yield
            if byte >= 0x80:
                yield from self._frame(byte)
            elif byte:
                yield from self._line(byte)

    def _frame(self, opcode: int) -> Generator[None, int, None]:
        reply = b""
        while opcode:
            arguments = bytearray()
            while len(arguments) < self._argument_count(opcode):
                arguments.append((yield))
            reply += self._binary(opcode, bytes(arguments))
            opcode = yield
        self._output += reply

    def _line(self, byte: int) -> Generator[None, int, None]:
        while byte in _LINE_ENDS:
            byte = yield
        line = bytearray()
        while byte not in _LINE_ENDS:
            if len(line) < MAX_TEXT:
                line.append(byte)
            byte = yield
        numbers = [wrap_counter(int(number)) for number in re.findall(rb",(-?\d+)", line)]
        self._output += self._text(bytes(line[:1]).upper(), numbers)

    def _argument_count(self, opcode: int) -> int:
        counts: dict[int, int] = {Op.SET_SPEED: 4, Op.LED: 2}
        if self.build.firmware.has_i2c:
            counts[Op.I2C_WRITE] = 3
        if self.build.firmware is EPUCK2 and not self.build.old:
            counts |= {Op.SAMPLING: 1, Op.TIME_OF_FLIGHT: 1}
        return counts.get(opcode, 0)

    def _binary(self, opcode: int, arguments: bytes) -> bytes:
        match opcode:
            case Op.SET_SPEED:
                self._motors = self._requested = struct.unpack("<2h", arguments)
            case Op.GET_SPEED:
                return struct.pack("<2h", *self._requested)
            case Op.PROXIMITY:
                return struct.pack("<8H", *self.proximity)
            case Op.AMBIENT:
                return struct.pack("<8H", *self.ambient)
            case Op.STEPS:
                return struct.pack("<2h", *(wrap_counter(round(count)) for count in self.steps))
            case Op.BATTERY if counts := self.build.firmware.battery_counts:
                only_a_flag = self.build.firmware is EPUCK1 and self.build.old
                return struct.pack("<H", self.battery >= counts[0] if only_a_flag else self.battery)
            case Op.LED:
                self._set_led(arguments[0], arguments[1], LEDS)
            case Op.I2C_WRITE if arguments and arguments[0] == beacon.ADDRESS:
                self.board.write(arguments[1], arguments[2])
            case Op.SAMPLING | Op.TIME_OF_FLIGHT if arguments:
                return b"\0"
        return b""

    def _text(self, letter: bytes, numbers: list[int]) -> bytes:
        firmware = self.build.firmware
        match letter, numbers:
            case b"S", _:
                self._motors = (0, 0)
                self._set_led(_RING, 0, _RING)
                return STOPPED
            case b"V", _:
                return b"v,%s\r\n" % firmware.version.encode() + (b"" if firmware is BTCOM else b"HW version: FFF7\r\n")
            case b"C", _:
                return b"c,%d\r\n" % self.build.selector
            case b"D", [left, right]:
                self._motors = self._requested = (left, right)
                return b"d\r\n"
            case b"L", [index, action]:
                self._set_led(index, action, _RING)
                return b"l\r\n"
            case b"R", _:
                if firmware is EPUCK2:
                    return b""
                self._clear()
                return b"r\r\n" + BANNER
            case b"Y", [address, register] if firmware.has_i2c:
                return self._read_i2c(address, register)
        return b"z,Command not found\r\n"

    def _read_i2c(self, address: int, register: int) -> bytes:
        value = self.board.read(register) if address == beacon.ADDRESS else 0
        if self.build.firmware is EPUCK1 and value > 127:
            value -= 256
        copies = 2 if self.build.firmware is EPUCK2 and self.build.old else 1
        return b"y,%d,%d\r\n" % (address, register) + b"y,%d\r\n" % value * copies

    def _set_led(self, index: int, action: int, single: int) -> None:
        """An index from `single` up means the whole ring."""
        for led in [index] if 0 <= index < single else range(_RING):
            self.leds[led] = action if action in (0, 1) else 1 - self.leds[led]
