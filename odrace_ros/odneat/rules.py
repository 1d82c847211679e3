"""The settings and the body plan, as records that compiled code can read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_type_hints

import numpy as np

from odrace_ros.compiled.records import Record, fill, record
from odrace_ros.settings import Settings
from odrace_ros.settings.evolution import VARIANTS, Champion, Cloning, Network, Odneat, Racing, Variation

MAX_SENSORS = 32
MAX_OUTPUTS = 3
LEFT, RIGHT, GRIPPER = range(MAX_OUTPUTS)


@dataclass(frozen=True)
class Anatomy:
    """All that an agent knows of its body. The inputs are the sensors, then the energy level."""

    name: str
    """Equal for two bodies exactly when a controller means the same on both."""
    rings: Sequence[int]
    """For each sensor, the ring of like sensors that it belongs to."""
    bearings: Sequence[float]
    """For each sensor, in radians, left positive."""
    mirror: Sequence[int] | None
    """For each sensor, its counterpart on the other side, if the layout is symmetric."""
    outputs: int

    @property
    def inputs(self) -> int:
        return len(self.rings) + 1


def _numbers_of(section: type) -> dict[str, str]:
    kinds = {int: "i8", float: "f8", bool: "?"}
    return {name: kinds[kind] for name, kind in get_type_hints(section).items() if kind in kinds}


RULES = record(
    sensors="i8",
    inputs="i8",
    outputs="i8",
    top_speed="f8",
    axle="f8",
    evolving="?",
    network=record(**_numbers_of(Network)),
    racing=record(**_numbers_of(Racing), enabled="?", ratchet="?", log_term="f8"),
    cloning=record(**_numbers_of(Cloning), enabled="?", extinction="?"),
    champion=record(**_numbers_of(Champion), enabled="?"),
    odneat=record(**_numbers_of(Odneat)),
    variation=record(**_numbers_of(Variation)),
    mirror=("u1", MAX_SENSORS + 1),
    rings=("u1", MAX_SENSORS),
    cos=("f8", MAX_SENSORS),
    sin=("f8", MAX_SENSORS),
)


def set_rules(rules: Record, settings: Settings, anatomy: Anatomy) -> None:
    variant = VARIANTS[settings.variant]
    for section in ("network", "racing", "cloning", "champion", "odneat", "variation"):
        fill(rules[section], dict(getattr(settings, section)))
    fill(rules, dict(settings.robot))
    rules.evolving, rules.champion.enabled = settings.evolving, variant.champion
    fill(rules.racing, {"enabled": variant.racing, "ratchet": settings.racing.criterion == "ratchet"})
    rules.racing.log_term = math.log(2 / settings.racing.alpha)
    fill(rules.cloning, {"enabled": variant.cloning, "extinction": variant.extinction})

    sensors = anatomy.inputs - 1
    fill(rules, {"sensors": sensors, "inputs": anatomy.inputs, "outputs": anatomy.outputs})
    rules.rings[:sensors] = anatomy.rings
    rules.cos[:sensors], rules.sin[:sensors] = np.round([np.cos(anatomy.bearings), np.sin(anatomy.bearings)], 12)
    rules.mirror[:] = np.arange(MAX_SENSORS + 1)
    if anatomy.mirror is None:
        rules.variation.symmetry = False
    else:
        rules.mirror[:sensors] = anatomy.mirror
