"""A task's functions behind one signature, so that the fast loop is compiled once for all tasks."""

import hashlib
import math
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np
from numba import from_dtype, njit, types
from numba.core.errors import NumbaError

from odrace_ros.compiled.jit import entry_point
from odrace_ros.compiled.records import Array, Record
from odrace_ros.tasks.definition import Task
from odrace_ros.world.state import ROBOT, World

Hook = Callable[[World, Array, int], None]
UPDATE, REWARD = range(2)

WORLD = World._numba_type_
MEMORY = types.uint8[::1]
SIGNATURE = types.none(WORLD, MEMORY, types.int64)

# `hook` is a template: each task gets a copy of it, in which these three names are the task's own.
STATE_TYPE: Any = None
reward: Any = None


def update(world: World, task: Record) -> None:
    """For a task whose world never changes."""


def hook(world: World, memory: Array, phase: int) -> None:
    task = memory.view(STATE_TYPE)[0]
    if phase == UPDATE:
        update(world, task)
        return
    for robot in world.robots:
        if robot.present:
            robot.reward = reward(world, task, robot)
            if not math.isfinite(robot.reward):
                raise ValueError("`reward` must return a finite number")


def rebound(function: Any, names: dict[str, Any], label: str) -> Any:
    """A copy of a function, with other global names."""
    copy = FunctionType(function.__code__, names, function.__name__, function.__defaults__, function.__closure__)
    copy.__qualname__ = f"{label}_{function.__name__}"
    return copy


def _names(task: Task) -> dict[str, Any]:
    return globals() | {"STATE_TYPE": np.dtype((np.record, task.dtype)), "reward": task.declared.reward}


def plain_hook(task: Task) -> Hook:
    """Uncompiled, for a debugger and for finding the line at which compiled code failed."""
    return rebound(hook, _names(task) | {"update": task.declared.update or update}, task.key)


def _constants_hash(task: Task) -> str:
    """numba freezes global values into the code, and the file may have read them from elsewhere."""
    frozen = (int, float, tuple, np.generic, np.ndarray)
    values = [value for value in vars(task.module).values() if isinstance(value, frozen)]
    plain = [value.tolist() if isinstance(value, np.ndarray) else value for value in values]
    return hashlib.sha256(repr(plain).encode()).hexdigest()[:8]


@cache
def compiled_hook(task: Task) -> Hook:
    """Every function of the task file is compiled into it, with bounds checks."""
    options: dict[str, Any] = {"_nrt": False, "boundscheck": True, "error_model": "python"}
    label = f"{task.key}_{_constants_hash(task)}"
    own = {"update": rebound(update, globals(), label)} | vars(task.module)
    for name, value in own.items():
        if isinstance(value, FunctionType) and (name == "update" or value.__module__ == task.module.__name__):
            own[name] = njit(forceinline=True, **options)(rebound(value, own, label))
    names = _names(task) | {"update": own["update"], "reward": own["reward"]}
    compiled = entry_point(rebound(hook, names, label), **options)
    with task.blaming():
        try:
            compiled.compile(SIGNATURE)
        except NumbaError:
            _check_returns_number(own["reward"], task)
            raise
    compiled.disable_compile()
    # numba looks this up by hashing the record types, twice in each call that passes the hook on.
    result = compiled.get_compile_result(SIGNATURE)
    compiled.get_compile_result = lambda _: result
    return compiled


def _check_returns_number(reward: Any, task: Task) -> None:
    """Otherwise the error would point at our template."""
    arguments = (WORLD, from_dtype(task.dtype), from_dtype(ROBOT))
    reward.compile(arguments)
    if not isinstance(reward.overloads[arguments].signature.return_type, types.Number | types.Boolean):
        raise TypeError("`reward` must return a number, on every path")


def explain_failure(task: Task, world: World, memory: Array, error: Exception) -> None:
    """Compiled code raises with no line number, so do the cycle again in Python. Raises InputError."""
    with task.blaming(), np.errstate(divide="raise", invalid="raise"):
        for phase in (UPDATE, REWARD):
            plain_hook(task)(world, memory, phase)
        raise error
