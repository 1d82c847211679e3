"""Requests and replies of the stock firmwares, with no I/O.

Replies have no header, length or checksum. So each parser takes all the bytes received so far, and returns None while
more are due, a value for exactly one valid reply, and otherwise raises ProtocolError.
"""

import re
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from firmware_bridge.errors import ProtocolError, SetupError

SENSORS = 8
FULL_SCALE = 4095
LEDS = 10
"""0 to 7 are the ring, 8 the body and 9 the front."""
MAX_REQUEST = 63
"""The e-puck 1 overwrites its 64-byte receive buffer without a word."""
MAX_TEXT = 256

END = b"\0"
STOP = b"S\r"
STOPPED = b"s\r\n"
RECOVER = END * 40 + STOP + STOP
"""Stops the wheels from any parser state: zeros close a cut frame, and the first S ends a line that was left open."""
IDENTIFY = b"V\rC\r"
SELECTOR = b"C\r"
"""Its reply marks the end of a reply whose length differs between builds."""
GREETING = b"WELCOME to the SerCom"


class Op(IntEnum):
    """Binary commands. A frame is any number of them, each with its arguments, and then END."""

    SET_SPEED = 0xBC
    GET_SPEED = 0xBB
    LED = 0xB4
    PROXIMITY = 0xB2
    AMBIENT = 0xB1
    STEPS = 0xAF
    I2C_WRITE = 0xA9
    BATTERY = 0x9E
    SAMPLING = 0xF0
    TIME_OF_FLIGHT = 0xEF


@dataclass(frozen=True)
class Firmware:
    name: str
    version: str
    max_speed: int
    """In motor steps a second."""
    battery_counts: tuple[float, float] | None
    """The raw readings at 3.4 V and 4.2 V, or None if it does not report its battery."""
    has_i2c: bool


EPUCK1 = Firmware("epuck1", "Version 1.2.2 August 2008 GCtronic", 1000, (2070, 2560), has_i2c=True)
BTCOM = Firmware("btcom", "Version 2.0.0 January 2008", 1000, None, has_i2c=False)
EPUCK2 = Firmware("epuck2", "Version 2.0 January 2018 GCtronic", 1100, (3.4 * 819.2, 4.2 * 819.2), has_i2c=True)
FIRMWARES = {firmware.name: firmware for firmware in (EPUCK1, BTCOM, EPUCK2)}


class Identity(NamedTuple):
    firmware: Firmware
    selector: int


class Sample(NamedTuple):
    """One cycle's raw counts."""

    proximity: tuple[int, ...]
    ambient: tuple[int, ...]
    steps: tuple[int, ...]
    battery: int | None


def parse_stopped(data: bytes) -> bool | None:
    if not STOPPED.startswith(data):
        raise ProtocolError("the robot did not confirm the stop")
    return data == STOPPED or None


def parse_marked(data: bytes) -> tuple[bytes, int] | None:
    """What came before the reply to SELECTOR, and the selector's position."""
    if len(data) > MAX_TEXT:
        raise ProtocolError("the reply does not end")
    match = re.fullmatch(rb"(.*)c,(\d\d?)\r\n", data, re.DOTALL)
    return (match[1], int(match[2])) if match else None


def parse_identity(data: bytes) -> Identity | None:
    if (marked := parse_marked(data)) is None:
        return None
    match = re.fullmatch(rb"v,([ -~]+)\r\n(HW version: \w+\r\n)?", marked[0])
    if not match:
        raise ProtocolError("the version reply is garbled")
    version = match[1].decode()
    for firmware in FIRMWARES.values():
        if firmware.version == version:
            return Identity(firmware, marked[1])
    raise SetupError(
        f"the firmware '{version}' is unknown; flash GCtronic's standard firmware, or BTcom on an e-puck 1"
    )


def sampling_request(quiet: bool) -> bytes:
    """Set the e-puck2's proximity rate. `quiet` slows it and turns off the laser, which both disturb the board.

    Builds from before 2023 skip both commands, and these arguments too.
    """
    commands = [Op.SAMPLING, 2, Op.TIME_OF_FLIGHT, 0] if quiet else [Op.SAMPLING, 1]
    return bytes(commands) + END + SELECTOR


def cycle_request(firmware: Firmware, speeds: tuple[int, int], leds: Mapping[int, bool], setters: bytes = b"") -> bytes:
    """One frame that sets the wheels and reads the sensors. The speeds come back last, and stand in for a checksum."""
    lights = b"".join(bytes([Op.LED, index, on]) for index, on in leds.items())
    getters = [Op.PROXIMITY, Op.AMBIENT, Op.STEPS, *([Op.BATTERY] if firmware.battery_counts else []), Op.GET_SPEED]
    return struct.pack("<B2h", Op.SET_SPEED, *speeds) + lights + setters + bytes(getters) + END


def cycle_layout(firmware: Firmware) -> struct.Struct:
    return struct.Struct("<8H8H2hH2h" if firmware.battery_counts else "<8H8H2h2h")


def parse_cycle(data: bytes, firmware: Firmware, speeds: tuple[int, int]) -> Sample | None:
    layout = cycle_layout(firmware)
    if len(data) < layout.size:
        return None
    if len(data) > layout.size:
        raise ProtocolError(f"the reply has {len(data)} bytes, not {layout.size}")
    values = layout.unpack(data)
    sample = Sample(values[:8], values[8:16], values[16:18], values[18] if firmware.battery_counts else None)
    if values[-2:] != speeds:
        raise ProtocolError(f"the robot took the speeds {speeds} as {values[-2:]}")
    if max(*sample.proximity, *sample.ambient, sample.battery or 0) > FULL_SCALE:
        raise ProtocolError("a reading is beyond the sensors' 12 bits")
    return sample
