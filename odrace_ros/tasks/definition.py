"""A task file's declarations: loading them, checking them, and the state and anatomy that they give."""

import hashlib
import math
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, InstanceOf, field_validator

from odrace_ros.compiled.records import Array, Record, blanks, fill, record
from odrace_ros.errors import InputError, unknown
from odrace_ros.files import read_text
from odrace_ros.odneat.rules import MAX_SENSORS, Anatomy
from odrace_ros.settings import MAX_ROBOTS
from odrace_ros.tasks.mistakes import mistake
from odrace_ros.validation import validate
from odrace_ros.world.layout import Ring, Scenery

BUILTIN = {path.stem.replace("_", "-"): path for path in sorted((Path(__file__).parent / "builtin").glob("[a-z]*.py"))}
MAX_SOURCE_BYTES = 1 << 20
ARGUMENTS = {"reward": ("world", "task", "robot"), "update": ("world", "task"), "scenery": ("task", "robots")}


class Declarations(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    SENSORS: dict[str, list[InstanceOf[Ring]]]
    reward: Callable[..., float]
    PARAMETERS: dict[str, float] = {}
    STATE: dict[str, Any] = {}
    ROBOT_STATE: dict[str, Any] = {}
    SYMMETRIC: bool = False
    GRIPPER: bool = False
    scenery: Callable[..., Scenery] | None = None
    update: Callable[..., None] | None = None

    @field_validator("SENSORS", mode="before")
    @classmethod
    def _one_layout_is_the_default(cls, sensors: Any) -> Any:
        return sensors if isinstance(sensors, dict) else {"paper": sensors}

    @field_validator("SENSORS")
    @classmethod
    def _fit_the_network(cls, layouts: dict[str, list[Ring]]) -> dict[str, list[Ring]]:
        for rings in layouts.values():
            if not 1 <= sum(len(ring.degrees) for ring in rings) <= MAX_SENSORS:
                raise ValueError(f"a layout has 1 to {MAX_SENSORS} sensors")
            if len({ring.source for ring in rings}) < len(rings):
                raise ValueError("a layout has one ring for each source at most")
        return layouts

    @field_validator("STATE", "ROBOT_STATE")
    @classmethod
    def _hold_numbers(cls, state: dict[str, Any]) -> dict[str, Any]:
        for name, value in state.items():
            if np.asarray(value).dtype.kind not in "biuf":
                raise ValueError(f"'{name}' must start as a number, a truth value or an array of them")
        return state


def read_source(task: str) -> str:
    """The source of a built-in task or of a user's file."""
    if task in BUILTIN or task.endswith(".py"):
        return read_text(BUILTIN.get(task, Path(task)), MAX_SOURCE_BYTES).replace("\r\n", "\n")
    raise InputError(unknown("task", task, BUILTIN) + "; the name of a task file ends in .py")


class Task:
    def __init__(self, task: str, source: str, debug: bool = False) -> None:
        """The code runs under its hash as a name, so no cache masks an edit. A debugger gets the file's own name."""
        self.shown_as, self.name, self._source = task, Path(task).stem, source
        self.key = "odrace_task_" + hashlib.sha256(source.encode()).hexdigest()[:16]
        self.file = str(BUILTIN.get(task, Path(task)).resolve()) if debug else f"<{self.key}>"
        self.module = ModuleType(self.key + "_debug" * debug)
        self.module = sys.modules.setdefault(self.module.__name__, self.module)
        if "__file__" not in vars(self.module):
            with self.blaming():
                exec(compile(source, self.file, "exec"), vars(self.module))
            self.module.__file__ = self.file
        self.declared = validate(Declarations, vars(self.module), task)
        self._check_names()
        self.dtype = self._record_type()

    def _check_names(self) -> None:
        """A misspelt optional name would otherwise be passed over in silence."""
        names = vars(self.module)
        for name in Declarations.model_fields.keys() - names.keys():
            for typo in get_close_matches(name, names.keys() - Declarations.model_fields.keys(), cutoff=0.9):
                raise InputError(f"{self.shown_as}: `{typo}` means nothing to odrace. Is it meant to be `{name}`?")
        for name, arguments in ARGUMENTS.items():
            code = getattr(names.get(name), "__code__", None)
            if code and code.co_argcount != len(arguments):
                raise InputError(
                    f"{self.shown_as}, line {code.co_firstlineno}: write it as {name}({', '.join(arguments)})"
                )

    def _record_type(self) -> np.dtype:
        declared = self.declared
        names = [*declared.PARAMETERS, *declared.STATE, *declared.ROBOT_STATE]
        for name in names:
            if names.count(name) > 1 or not name.isidentifier() or hasattr(np.record, name):
                raise InputError(
                    f"{self.shown_as}: '{name}' is declared twice, or cannot name a field; choose another name"
                )
        fields: dict[str, Any] = dict.fromkeys(declared.PARAMETERS or ["_unused"], "f8")
        for state, leading in ((declared.STATE, ()), (declared.ROBOT_STATE, (MAX_ROBOTS,))):
            fields |= {name: (np.asarray(start).dtype, (*leading, *np.shape(start))) for name, start in state.items()}
        return record(**fields)

    @contextmanager
    def blaming(self) -> Iterator[None]:
        """Report whatever goes wrong inside as a mistake in the task file."""
        try:
            yield
        except OSError:
            raise
        except Exception as error:
            raise mistake(error, self._source, self.file, self.shown_as) from error

    def check_parameters(self, parameters: Mapping[str, float]) -> None:
        for name in parameters.keys() - self.declared.PARAMETERS.keys():
            raise InputError(unknown(f"parameter of {self.name}:", name, self.declared.PARAMETERS))

    def new_state(self, parameters: Mapping[str, float]) -> Array:
        """An array of one record, which the task's functions get as `task`."""
        state = blanks(self.dtype, 1)
        fill(state, self.declared.PARAMETERS | self.declared.STATE | self.declared.ROBOT_STATE | dict(parameters))
        return state

    def scenery(self, state: Record, robots: int) -> Scenery:
        with self.blaming():
            scenery = self.declared.scenery(state, robots) if self.declared.scenery else Scenery()
            if not isinstance(scenery, Scenery):
                raise TypeError("`scenery` must return a Scenery")
            return scenery

    def rings(self, layout: str) -> list[Ring]:
        if layout not in self.declared.SENSORS:
            needed = ", ".join(str(ring) for rings in self.declared.SENSORS.values() for ring in rings)
            raise InputError(f"robot.layout: {self.name} cannot run on the `{layout}` sensors. It needs {needed}")
        return self.declared.SENSORS[layout]

    def anatomy(self, layout: str) -> Anatomy:
        rings, mirror = self.rings(layout), list[int]()
        for ring in rings if self.declared.SYMMETRIC else []:
            counterparts = ring.mirror()
            if counterparts is None:
                raise InputError(f"{self.shown_as}: SYMMETRIC is set, but {ring} differs between left and right")
            mirror += [len(mirror) + sensor for sensor in counterparts]
        return Anatomy(
            name=" ".join(map(str, rings)) + " -> wheels" + " gripper" * self.declared.GRIPPER,
            rings=[number for number, ring in enumerate(rings) for _ in ring.degrees],
            bearings=[math.radians(bearing) for ring in rings for bearing in ring.degrees],
            mirror=mirror or None,
            outputs=2 + self.declared.GRIPPER,
        )


load_task = cache(Task)
