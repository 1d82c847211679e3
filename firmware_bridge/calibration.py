"""One robot's calibration, and the conversion between raw counts and the `onboard` layout.

The layout is 8 proximity readings, 1 - gap / 6 cm, then 8 light readings, 1 - distance / 50 cm; each is 0 to 1.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

import numpy as np
from numpy.typing import ArrayLike, NDArray
from platformdirs import user_config_path
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from firmware_bridge.beacon import DEFAULT_POWER, Beacon
from firmware_bridge.errors import CalibrationError
from firmware_bridge.protocol import FULL_SCALE, SENSORS

Floats = NDArray[np.float64]
Count = Annotated[float, Field(ge=0, le=FULL_SCALE)]
Counts = Annotated[tuple[Count, ...], Field(min_length=SENSORS, max_length=SENSORS)]

PROXIMITY_RANGE = 0.06
LIGHT_RANGE = 0.5
REFERENCE_DISTANCE = 0.25
GAIN_SPREAD = 0.1
"""The share of a change in room light by which the sensors are assumed to disagree."""
MIN_DEAD_BAND = 20.0
_MAX_FILE_BYTES = 1 << 16

# The response of Cyberbotics' e-puck model in Webots, less its reading in free space.
_GAPS = np.array([0, 5, 10, 15, 20, 30, 40, 50, 60]) / 1000
_ECHOES = np.array([4095, 2133, 1466, 601, 384, 235, 158, 120, 104]) - 67


class Calibration(BaseModel):
    """The defaults describe the emulator's robots."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    version: Literal[1] = 1
    firmware: str | None = None
    measured: dict[str, str] = {}
    """When each step was last done."""
    proximity_baseline: Counts = (0.0,) * SENSORS
    dark: Counts = (3800.0,) * SENSORS
    """The ambient counts with the lamp off."""
    dead_band: Count = MIN_DEAD_BAND
    light_at_25cm: Annotated[Count, Field(gt=0)] = 240.0
    """How many counts the lamp takes off a sensor that faces it."""
    board_power: Annotated[int, Field(ge=0, le=255)] = DEFAULT_POWER
    board_at_25cm: Annotated[float, Field(gt=0)] = 1000.0

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        try:
            with path.open(encoding="utf-8-sig") as file:
                return cls.model_validate_json(file.read(_MAX_FILE_BYTES))
        except ValidationError as error:
            fault = error.errors()[0]
            cause = ": ".join([*map(str, fault["loc"][:1]), fault["msg"]])
        except (OSError, UnicodeDecodeError) as error:
            cause = str(error)
        raise CalibrationError(f"{path} is not a usable calibration ({cause}); mend it, or delete it and calibrate")

    def onboard(self, proximity: Sequence[int], ambient: Sequence[int]) -> Floats:
        """The 16 readings of the layout."""
        nearness = 1 - self.gaps(proximity) / PROXIMITY_RANGE
        lamp, room = self.split_light(ambient)
        lit = lamp > self.dead_band + GAIN_SPREAD * abs(room)
        light = np.zeros(SENSORS)
        light[lit] = 1 - REFERENCE_DISTANCE * np.sqrt(self.light_at_25cm / lamp[lit]) / LIGHT_RANGE
        return np.clip(np.concatenate([nearness, light]), 0, 1)

    def gaps(self, proximity: Sequence[int]) -> Floats:
        """Metres to the obstacle before each sensor, and PROXIMITY_RANGE where there is none."""
        return np.interp(np.subtract(proximity, self.proximity_baseline), _ECHOES[::-1], _GAPS[::-1])

    def split_light(self, ambient: ArrayLike) -> tuple[Floats, float]:
        """The lamp's counts on each sensor, and how much brighter the room has become.

        The body shades at least two sensors from a lamp, so they measure the room. The second dimmest is taken, since
        a wall or a neighbour may darken one.
        """
        brightening = np.subtract(self.dark, ambient)
        room = float(np.sort(brightening)[1])
        return brightening - room, room

    def raw(self, onboard: ArrayLike, room: ArrayLike = 0.0) -> tuple[list[int], list[int]]:
        """The inverse of `onboard`, in a room that is `room` counts brighter. Very near a lamp, a sensor saturates."""
        nearness, light = np.clip(np.asarray(onboard, dtype=float), 0, 1).reshape(2, SENSORS)
        echo = np.where(nearness > 0, np.interp((1 - nearness) * PROXIMITY_RANGE, _GAPS, _ECHOES), 0)
        distance = np.maximum((1 - light) * LIGHT_RANGE, 1e-3)
        lamp = np.where(light > 0, self.light_at_25cm * (REFERENCE_DISTANCE / distance) ** 2, 0)
        return _counts(echo + self.proximity_baseline), _counts(np.subtract(self.dark, room) - lamp)

    def in_range(self, beacon: Beacon) -> bool:
        """Whether the sender is within 25 cm."""
        return beacon.strength >= self.board_at_25cm


def _counts(values: Floats) -> list[int]:
    return np.clip(np.rint(values), 0, FULL_SCALE).astype(int).tolist()


def calibration_path(robot: str, folder: Path | None = None) -> Path:
    """Where the calibration of a robot is kept, given its name or, if it has none, its port."""
    return (folder or user_config_path("odrace") / "calibration") / f"{quote(robot, safe='')}.json"
