"""An emulated lab: robots on pseudo-terminals in an arena, with the fleet file and calibrations that describe them."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from firmware_bridge import Calibration
from firmware_bridge.emulator import Build, Conditions, Emulator
from odrace_ros.bodies.physics import Scene
from odrace_ros.errors import InputError
from odrace_ros.files import write_text
from odrace_ros.fleet.file import Fleet
from odrace_ros.fleet.playground import Playground
from odrace_ros.fleet.ports import EMULATED, calibration_beside
from odrace_ros.settings import robot_name
from odrace_ros.validation import validate

TICK = 0.025
HEADING = "# Written by `odrace epuck emulate`, and again at its next start. To change it, make a copy.\n"


def spread_out(robots: int, size: float) -> list[tuple[float, float, float]]:
    """On a grid, in metres and degrees, with no two facing the same way."""
    side = math.ceil(math.sqrt(robots))
    lines = [round(size * (line + 0.5) / side, 3) for line in range(side)]
    return [(lines[robot % side], lines[robot // side], 137.0 * robot % 360) for robot in range(robots)]


class Rehearsal:
    """Enter `emulator`, and then call `describe`."""

    def __init__(
        self, folder: Path, robots: int, size: float, conditions: Conditions, build: Build, seed: int = 0
    ) -> None:
        self.file, self._size, self._starts = folder.absolute() / "fleet.yaml", size, spread_out(robots, size)
        if self.file.exists() and not self.file.read_bytes().startswith(HEADING.encode()):
            raise InputError(f"{self.file} is not the emulator's own; give it another --folder")
        scene = Scene(size, np.array(self._starts) * (1, 1, math.pi / 180))
        if size / math.ceil(math.sqrt(robots)) < 2 * scene.robot_radius:
            raise InputError(f"--size: {robots} robots do not fit {size} m")
        self.playground = Playground(scene, seed)
        self.emulator = Emulator(self.file.parent, [build] * robots, self.playground, conditions, tick=TICK, seed=seed)

    def describe(self, gate: str, domain: int, camera: bool = False, hosts: int = 1) -> Fleet:
        robots: dict[str, Any] = {}
        calibration = Calibration(measured=dict.fromkeys(("dark", "light", "board"), EMULATED))
        for number, (port, start) in enumerate(zip(self.emulator.ports, self._starts, strict=True)):
            write_text(calibration_beside(port), calibration.model_dump_json(indent=2))
            host = {"host": f"host_{number * hosts // len(self._starts)}"} if hosts > 1 else {}
            robots[robot_name(number)] = {"port": port, **host, "marker": number, "start": list(start)}
        values = {"version": 1, "gate": gate, "arena_size": self._size, "domain": domain, "local": True}
        values |= ({"tracker": {"frame": "map"}} if camera or gate == "tracker" else {}) | {"robots": robots}
        fleet = validate(Fleet, values)
        write_text(self.file, HEADING + yaml.safe_dump(values, sort_keys=False, default_flow_style=None, width=200))
        return fleet
