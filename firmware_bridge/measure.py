"""Measurements on a robot at rest: the link check, and the steps of a calibration."""

import time
from collections.abc import Sequence
from datetime import datetime, timezone
from typing import Any

import numpy as np

from firmware_bridge.calibration import LIGHT_RANGE, MIN_DEAD_BAND, REFERENCE_DISTANCE, Calibration
from firmware_bridge.errors import CalibrationError, LinkError
from firmware_bridge.link import Link, Reading

PERIOD = 0.1
MAX_LATE_SHARE = 0.01
_MAX_BASELINE = 600
_SATURATED = 100
_MIN_BEACONS = 3


def collect(links: Sequence[Link], cycles: int) -> list[Reading]:
    """Run the links at 10 Hz with the wheels still, and return the first one's readings, less those that failed."""
    readings = []
    for _ in range(cycles):
        until = time.monotonic() + PERIOD
        for link in links:
            if not link.in_step:
                link.connect()
        for link in reversed(links):
            try:
                reading = link.cycle(0, 0, until=until if link is links[0] else 0)
            except LinkError:
                break
        else:
            readings.append(reading)
        time.sleep(max(0, until - time.monotonic()))
    if not readings:
        raise LinkError(f"none of {cycles} cycles was answered; move the robot nearer, and check its firmware")
    return readings


def check(link: Link, cycles: int) -> dict[str, Any]:
    """The firmware, the sensors, the round-trip time, and whether 10 Hz is held."""
    firmware, selector = link.connect()
    readings = collect([link], cycles)
    latencies = np.array([reading.latency for reading in readings])
    late = cycles - int(np.sum(latencies <= PERIOD))
    last = readings[-1]
    return {
        "firmware": firmware.name,
        "version": firmware.version,
        "selector": selector,
        "proximity": last.proximity,
        "ambient": last.ambient,
        "battery_volts": last.battery.volts if last.battery else None,
        "battery_low": last.battery.low if last.battery else None,
        "round_trip_ms": {"median": 1000 * float(np.median(latencies)), "max": 1000 * float(latencies.max())},
        "cycles": cycles,
        "late_cycles": late,
        "errors": link.counters.errors,
        "holds_10_hz": late < MAX_LATE_SHARE * cycles,
    }


def fit_dark(calibration: Calibration, readings: Sequence[Reading]) -> Calibration:
    """With the lamp off and nothing near: the proximity baseline, the dark level and the dead band."""
    baseline = np.median([reading.proximity for reading in readings], axis=0)
    if baseline.max() > _MAX_BASELINE:
        raise CalibrationError(f"ps{baseline.argmax()} senses something; clear 10 cm around the robot")
    dark = np.median([reading.ambient for reading in readings], axis=0)
    if dark.min() < 10 * _SATURATED:
        raise CalibrationError(f"ls{dark.argmin()} is brightly lit; switch the lamp off, and keep daylight out")
    level = calibration.model_copy(update={"dark": tuple(dark.tolist())})
    flicker = max(level.split_light(reading.ambient)[0].max() for reading in readings)
    # A run lasts far longer than this measurement, and will see larger noise.
    dead_band = max(MIN_DEAD_BAND, 2 * float(flicker))
    if "light" in calibration.measured:
        _require_contrast(calibration.light_at_25cm, dead_band)
    return _record(level, "dark", proximity_baseline=tuple(baseline.tolist()), dead_band=dead_band)


def fit_light(calibration: Calibration, readings: Sequence[Reading]) -> Calibration:
    """With the lamp 25 cm away, straight before one sensor."""
    ambient = np.median([reading.ambient for reading in readings], axis=0)
    if ambient.min() < _SATURATED:
        raise CalibrationError(f"the lamp saturates ls{ambient.argmin()} at 25 cm; use a dimmer one")
    level = float(calibration.split_light(ambient)[0].max())
    _require_contrast(level, calibration.dead_band)
    return _record(calibration, "light", light_at_25cm=level)


def fit_board(calibration: Calibration, readings: Sequence[Reading], sender: int) -> Calibration:
    """With another robot announcing itself from 25 cm away."""
    strengths = [beacon.strength for reading in readings for beacon in reading.beacons if beacon.sender == sender]
    if len(strengths) < _MIN_BEACONS or not np.median(strengths):
        raise CalibrationError(
            f"the board heard the other robot {len(strengths)} times; check that both have a range-and-bearing board "
            "and a clear line of sight, or measure for longer"
        )
    return _record(calibration, "board", board_at_25cm=float(np.median(strengths)))


def light_reach(calibration: Calibration) -> float:
    """Metres from the lamp at which its light falls into the dead band, or the layout's range ends."""
    level, floor = calibration.light_at_25cm, max(calibration.dead_band, 1)
    return min(LIGHT_RANGE, REFERENCE_DISTANCE * (level / floor) ** 0.5)


def _require_contrast(level: float, dead_band: float) -> None:
    if level < 2 * dead_band:
        raise CalibrationError(
            f"the lamp gives {level:.0f} counts at 25 cm, against a dead band of {dead_band:.0f}. The sensors see "
            "infrared: use a filament or halogen lamp, not an LED, and keep the room's light steady"
        )


def _record(calibration: Calibration, step: str, **values: Any) -> Calibration:
    now = datetime.now(timezone.utc).isoformat(timespec="seconds")
    return calibration.model_copy(update={**values, "measured": {**calibration.measured, step: now}})
