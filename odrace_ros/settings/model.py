"""An experiment's settings."""

import math
from typing import Any

from pydantic import Field, field_validator, model_validator

from odrace_ros.errors import unknown
from odrace_ros.settings.evolution import VARIANTS, Champion, Cloning, Network, Odneat, Racing, Variation
from odrace_ros.settings.world import Arena, Change, Infrared, Noise, Robot
from odrace_ros.validation import Model

PERIOD = 0.1
CYCLES_PER_HOUR = 36_000
MAX_ROBOTS = 4096
DEFAULT_VARIANT = "champion"
MAX_CROWDING = 0.4  # Robots dropped at random jam at about 0.55 of the floor.


def cycles_in(hours: float) -> int:
    return round(hours * CYCLES_PER_HOUR)


def robot_name(index: int) -> str:
    return f"epuck_{index}"


def merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """`over` on top of `base`, section by section. A section left empty changes nothing."""
    result = dict(base)
    for key, value in over.items():
        both_sections = isinstance(base.get(key), dict) and isinstance(value, dict | None)
        result[key] = merged(base[key], value or {}) if both_sections else value
    return result


class Recording(Model):
    sample_cycles: int | None = Field(None, ge=1, le=CYCLES_PER_HOUR)
    """Cycles between rows of the time series, a divisor of 36,000. By default 3,600, or less in a short run."""
    checkpoint_seconds: float = Field(30, gt=0)
    """Wall-clock seconds between checkpoints."""

    @field_validator("sample_cycles")
    @classmethod
    def _divides_an_hour(cls, cycles: int | None) -> int | None:
        if cycles and CYCLES_PER_HOUR % cycles:
            raise ValueError(f"must divide {CYCLES_PER_HOUR}, the cycles in an hour")
        return cycles


class Settings(Model):
    task: str = "phototaxis"
    """A built-in task, or the path of a task file."""
    variant: str = DEFAULT_VARIANT
    """The algorithm."""
    robots: int = Field(5, ge=1, le=MAX_ROBOTS)
    """The size of the swarm."""
    hours: float = Field(1, gt=0, le=100_000)
    """Robot time."""
    seed: int = Field(0, ge=0, lt=2**63)
    """With the other settings, it decides the whole run."""
    controller: str | None = None
    """A saved controller that every robot starts with."""
    evolve: bool | None = None
    """By default robots evolve, unless a `controller` is given."""
    parameters: dict[str, float] = {}  # noqa: RUF012
    """The task's own parameters."""
    changes: list[Change] = Field([], max_length=10_000)
    """Faults and other changes, each at its hour."""
    arena: Arena = Arena()
    robot: Robot = Robot()
    noise: Noise = Noise()
    infrared: Infrared = Infrared()
    odneat: Odneat = Odneat()
    network: Network = Network()
    variation: Variation = Variation()
    racing: Racing = Racing()
    cloning: Cloning = Cloning()
    champion: Champion = Champion()
    record: Recording = Recording()

    @property
    def cycles(self) -> int:
        return cycles_in(self.hours)

    @property
    def evolving(self) -> bool:
        return self.controller is None if self.evolve is None else self.evolve

    @model_validator(mode="before")
    @classmethod
    def _with_variant_defaults(cls, values: dict[str, Any]) -> dict[str, Any]:
        name = values.get("variant", DEFAULT_VARIANT)
        if not isinstance(name, str) or name not in VARIANTS:
            raise ValueError(unknown("variant", str(name), VARIANTS))
        # A section whose lines are all commented out reads as None.
        given = {key: value for key, value in values.items() if value is not None or key not in _SECTIONS}
        return merged(VARIANTS[name].defaults, given)

    @model_validator(mode="after")
    def _fits_together(self) -> "Settings":
        if self.cycles < 1:
            raise ValueError(f"hours: {self.hours} is less than one control cycle of {PERIOD} s")
        if self.robots * math.pi * self.robot.radius**2 > MAX_CROWDING * self.arena.size**2:
            raise ValueError(f"robots: {self.robots} do not fit an arena.size of {self.arena.size} m")
        if self.odneat.initial_energy > self.odneat.max_energy:
            raise ValueError("odneat.initial_energy is above odneat.max_energy")
        if VARIANTS[self.variant].champion and self.odneat.population < 4:
            raise ValueError("odneat.population: `champion` needs room for at least 4 genomes")
        if self.champion.proof + self.champion.late_proof > self.champion.memory:
            raise ValueError("champion.proof and late_proof come to more than champion.memory")
        if self.infrared.gate == "proximity" and self.robot.layout != "onboard":
            raise ValueError("infrared.gate: `proximity` needs the sensors of robot.layout `onboard`")
        for number, change in enumerate(self.changes):
            if max(change.robots or [0]) >= self.robots:
                raise ValueError(f"changes.{number}.robots: the robots are numbered 0 to {self.robots - 1}")
        return self


_SECTIONS = {name for name, field in Settings.model_fields.items() if isinstance(field.default, Model | dict | list)}
