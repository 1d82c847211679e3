"""Robots that speak the firmware's protocol on pseudo-terminals, for rehearsals and tests."""

from firmware_bridge.emulator.fleet import Bench, Conditions, Hardware
from firmware_bridge.emulator.machine import Build
from firmware_bridge.emulator.server import Emulator

__all__ = ["Bench", "Build", "Conditions", "Emulator", "Hardware"]
