"""What a launcher does with a host's robots itself: find their calibrations, try their ports, and stop them."""

import shlex
import sys
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from firmware_bridge import BridgeError, Calibration, Link, calibration_path, stop_robot
from odrace_ros.errors import InputError
from odrace_ros.fleet.file import Robot
from odrace_ros.settings import robot_name

EMULATED = "emulated"
"""Stands for the date of each step in an emulated robot's calibration."""


def calibration_beside(port: str) -> Path:
    """Where the emulator keeps that of each of its robots."""
    return Path(f"{port}.calibration.json")


def calibration_file(robot: Robot) -> Path:
    beside = calibration_beside(robot.port)
    return beside if beside.is_file() and not robot.calibration else calibration_path(robot.calibration or robot.port)


def load_calibration(number: int, robot: Robot, steps: Collection[str] = ()) -> Calibration:
    """Raises unless these steps were measured. The defaults that fill the others describe only the emulator."""
    path = calibration_file(robot)
    try:
        calibration = Calibration.load(path) if path.exists() else Calibration()
    except BridgeError as error:
        raise InputError(str(error)) from None
    if missing := [step for step in steps if step not in calibration.measured]:
        words = ["odrace", "epuck", "calibrate", robot.port, *(f"--step={step}" for step in missing)]
        words += [f"--name={robot.calibration}"] * bool(robot.calibration) + ["--peer=PORT"] * ("board" in missing)
        raise InputError(f"{robot_name(number)} is not calibrated for this experiment. Run: {shlex.join(words)}")
    return calibration


def _failures(robots: Mapping[int, Robot], work: Callable[[str], object]) -> list[str]:
    """All at once, so that a robot which is off delays no other."""

    def attempt(number: int) -> str:
        try:
            work(robots[number].port)
        except BridgeError as error:
            return f"{robot_name(number)} ({robots[number].port}): {error}"
        return ""

    with ThreadPoolExecutor(len(robots)) as pool:
        return list(filter(None, pool.map(attempt, robots)))


def require_answers(robots: Mapping[int, Robot]) -> None:
    def greet(port: str) -> None:
        with Link(port):
            pass

    if failures := _failures(robots, greet):
        raise InputError("\n".join(failures))


def stop_all(robots: Mapping[int, Robot]) -> None:
    """For robots whose bridge has died."""
    for failure in _failures(robots, stop_robot):
        print(f"odrace: NOT confirmed stopped: {failure}", file=sys.stderr, flush=True)
