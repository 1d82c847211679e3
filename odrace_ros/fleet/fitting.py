"""An experiment's settings, fitted to what a fleet can sense. What it cannot is refused, with the reason."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from odrace_ros.errors import InputError
from odrace_ros.fleet.file import Fleet
from odrace_ros.results.result import MANIFEST
from odrace_ros.results.resuming import prepare
from odrace_ros.settings import flatten
from odrace_ros.settings.loading import nest, read_values
from odrace_ros.simulation.spec import Spec, code_hash
from odrace_ros.world.layout import ONBOARD, Scenery

BOARD_RANGE = 0.25
NEEDS_A_TRACKER = "An overhead camera can supply that: set `gate: tracker` in a fleet file"


def fit(fleet: Fleet, config: str | Path | None, overrides: Mapping[str, Any], out: Path | None, resume: bool) -> Spec:
    """The fleet decides its size, its arena and its gate, whatever a settings file says."""
    facts: dict[str, Any] = {"robots": len(fleet.robots)}
    facts["infrared.gate"] = "proximity" if fleet.gate == "proximity" else "range"
    if fleet.arena_size:
        facts["arena.size"] = fleet.arena_size
    for key, value in flatten(nest(overrides)).items():
        if key in facts and str(value).removesuffix(".0") != str(facts[key]).removesuffix(".0"):
            raise InputError(f"{key}: the fleet has {facts[key]}, not {value}")
    layout = flatten(read_values(config, overrides)).get("robot.layout")
    if layout == "paper" and (fleet.gate == "proximity" or not fleet.tracker):
        raise InputError(f"robot.layout: stock e-pucks lack the paper's 25 cm sensors. {NEEDS_A_TRACKER}")
    if layout is None and fleet.gate != "tracker" and not (out and (out / MANIFEST).exists()):
        facts["robot.layout"] = "onboard"
    try:
        spec = prepare(config, {**overrides, **facts}, out, resume)
    except InputError as error:
        if "cannot run on the `onboard`" in str(error):
            raise InputError(f"{error}. {NEEDS_A_TRACKER}") from None
        raise
    _check(fleet, spec)
    return spec


def _scenery(spec: Spec) -> Scenery:
    return spec.task.scenery(spec.task.new_state(spec.settings.parameters)[0], spec.settings.robots)


def _check(fleet: Fleet, spec: Spec) -> None:
    settings, scenery = spec.settings, _scenery(spec)
    if settings.robot.layout == "onboard" and tuple(spec.task.rings("onboard")) != ONBOARD:
        raise InputError(f"{spec.task.name}: its `onboard` sensors must be ONBOARD, which is what real e-pucks have")
    if not fleet.tracker and (spec.task.declared.GRIPPER or scenery.items_a or scenery.items_b or scenery.patches):
        raise InputError(f"{spec.task.name} has virtual items or patches, which need poses. {NEEDS_A_TRACKER}")
    if fleet.gate == "range_bearing" and settings.infrared.range != BOARD_RANGE:
        raise InputError(f"infrared.range: the range-and-bearing board is calibrated for {BOARD_RANGE} m")
    for number, change in enumerate(settings.changes):
        for key in change.model_dump(include={"wheels", "swap_motors", "present"}, exclude_none=True):
            raise InputError(f"changes.{number}.{key}: this cannot be done to a real robot")
    for name, robot in fleet.robots.items():
        if robot.start and not all(0 <= value <= settings.arena.size for value in robot.start[:2]):
            raise InputError(f"robots.{name}.start is outside the arena, which spans 0 to {settings.arena.size} m")


def calibration_steps(fleet: Fleet, spec: Spec) -> list[str]:
    onboard = spec.settings.robot.layout == "onboard"
    needed = {"dark": onboard, "light": onboard and _scenery(spec).lights, "board": fleet.gate == "range_bearing"}
    return [step for step, is_needed in needed.items() if is_needed]


def experiment_of(fleet: Fleet, spec: Spec) -> str:
    """What all hosts must agree on."""
    return hashlib.sha256(
        json.dumps([spec.conditions(), fleet.gate, code_hash()], sort_keys=True).encode()
    ).hexdigest()[:8]
