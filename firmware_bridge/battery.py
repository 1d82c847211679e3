"""The battery in volts, and when to call it flat."""

from typing import NamedTuple

from firmware_bridge.protocol import EPUCK1, Firmware

EMPTY_VOLTS = 3.4
FULL_VOLTS = 4.2
RECHARGED_VOLTS = 3.7
"""Above what a flat battery recovers to once the motors rest."""
STEADY_READINGS = 10


class Battery(NamedTuple):
    volts: float | None
    """None on an e-puck 1 before revision 1.3, which tells only whether it is low."""
    low: bool


def read_battery(firmware: Firmware, raw: int | None) -> Battery | None:
    if raw is None or firmware.battery_counts is None:
        return None
    if firmware is EPUCK1 and raw <= 1:
        return Battery(None, raw == 0)
    empty, full = firmware.battery_counts
    return Battery(EMPTY_VOLTS + (FULL_VOLTS - EMPTY_VOLTS) * (raw - empty) / (full - empty), raw < empty)


def battery_counts(firmware: Firmware, volts: float) -> int:
    empty, full = firmware.battery_counts or (0, 0)
    return max(0, round(empty + (full - empty) * (volts - EMPTY_VOLTS) / (FULL_VOLTS - EMPTY_VOLTS)))


class BatteryGuard:
    """Ignores the dip when the motors start, and the rebound when they stop."""

    def __init__(self) -> None:
        self.flat = False
        self._contrary = 0
        self._session = -1

    def update(self, battery: Battery | None, session: int) -> None:
        """`session` changes whenever the robot may have been given another battery."""
        low = battery is not None and battery.low
        if session != self._session:
            self.flat, self._contrary, self._session = low, 0, session
            return
        recharged = battery is not None and (battery.volts or 0) >= RECHARGED_VOLTS
        self._contrary = self._contrary + 1 if (recharged if self.flat else low) else 0
        if self._contrary >= STEADY_READINGS:
            self.flat, self._contrary = not self.flat, 0
