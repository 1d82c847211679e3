"""The world with its task and its scheduled changes: all of a run but the agents."""

from bisect import bisect_right
from collections.abc import Callable
from typing import Any

import numpy as np

from odrace_ros.compiled.records import Array, fill
from odrace_ros.errors import InputError
from odrace_ros.settings import cycles_in
from odrace_ros.settings.world import Change
from odrace_ros.simulation import loop
from odrace_ros.simulation.spec import Spec
from odrace_ros.tasks.definition import load_task
from odrace_ros.tasks.hook import UPDATE, compiled_hook, explain_failure, plain_hook, rebound
from odrace_ros.world.build import new_world
from odrace_ros.world.layout import SOURCE_NAMES
from odrace_ros.world.motion import actuate_all, move
from odrace_ros.world.placement import enter, leave, poses_of, set_poses


class Stage:
    """In each cycle a body calls `observe`, sets the robots' commands, and then calls `move` or `follow`."""

    def __init__(self, spec: Spec, debug: bool = False) -> None:
        """With `debug`, the task's own functions run as plain Python."""
        self.settings, self.debug = spec.settings, debug
        self.task = load_task(self.settings.task, spec.source, debug=True) if debug else spec.task
        self.task_state = self.task.new_state(self.settings.parameters)
        scenery = self.task.scenery(self.task_state[0], self.settings.robots)
        self.world = new_world(self.settings, self.task.rings(self.settings.robot.layout), scenery)
        self._memory = self.task_state.view(np.uint8)
        self._hook = plain_hook(self.task) if debug else compiled_hook(self.task)
        self._clock = self.world.arena.base["cycle"]
        self._changes: dict[int, list[Change]] = {}
        for change in self.settings.changes:
            self._changes.setdefault(cycles_in(change.hour), []).append(change)
        self._moments = [*sorted(self._changes), np.inf]

    @property
    def cycle(self) -> int:
        return int(self._clock[0])

    def state(self) -> dict[str, Array]:
        """Views of all that a checkpoint must hold."""
        world = self.world
        arena = world.arena.base
        return {
            "arena": arena,
            "robots": world.robots,
            "points": world.points,
            "blocks": world.blocks,
            "task": self.task_state,
        }

    def call(self, function: Any, *arguments: Any) -> Any:
        """Run one of `loop`'s functions with this task."""
        if self.debug:
            return _uncompiled(function)(self.world, self._hook, self._memory, *arguments)
        entry = loop.taking_any_hook(function)
        try:
            return entry(self.world, self._hook, self._memory, *arguments)
        except Exception as error:
            explain_failure(self.task, self.world, self._memory, error)

    def observe(self) -> None:
        """Set each robot's `sensed` and `reward`, and the contacts."""
        self.apply_changes()
        self.call(loop.observe)

    def observe_readings(self, readings: Array) -> None:
        """As `observe`, with a row of readings for each robot from sensors of the body's own."""
        self.apply_changes()
        self._hook(self.world, self._memory, UPDATE)
        loop.sense(self.world)
        self.world.robots["readings"][:, : readings.shape[1]] = readings
        self.call(loop.judge)

    def move(self) -> None:
        """End the cycle with the built-in arena's kinematics."""
        move(self.world)

    def follow(self, physics_step: Callable[[Array], Array]) -> None:
        """End the cycle with other physics, which takes each robot's (v, ω) and returns the poses."""
        twists = np.empty((len(self.world.robots), 2))
        actuate_all(self.world, twists)
        self.set_poses(physics_step(twists))
        self._clock[0] += 1

    def set_poses(self, poses: Array) -> None:
        set_poses(self.world, np.ascontiguousarray(poses, float))

    def poses(self) -> Array:
        return poses_of(self.world)

    def contacts(self) -> list[list[int]]:
        """For each robot, those that it hears in this cycle."""
        counts = self.world.robots["contact_count"].tolist()
        return [heard[:count].tolist() for heard, count in zip(self.world.contacts, counts, strict=True)]

    def scenery(self) -> dict[str, list[tuple[float, float, float]]]:
        """The x, y and radius of each `light`, `item_a`, `item_b`, `floor` patch and obstacle (under `walls`)."""
        layers = self.world.arena.layers[["first", "count", "radius"]].tolist()
        places = self.world.points[["x", "y"]].tolist()
        return {
            name: [(x, y, radius) for x, y in places[first : first + count]]
            for name, (first, count, radius) in zip(SOURCE_NAMES[1:], layers[1:], strict=False)
        }

    def next_change(self) -> float:
        """The first cycle after this one at which something changes."""
        return self._moments[bisect_right(self._moments, self.cycle)]

    def apply_changes(self) -> None:
        for change in self._changes.get(self.cycle, []):
            fill(self.task_state, change.parameters or {})
            if change.loss is not None:
                self.world.arena.gate.loss = change.loss
            for index in range(self.settings.robots) if change.robots is None else change.robots:
                self._change_robot(index, change)

    def _change_robot(self, index: int, change: Change) -> None:
        robot = self.world.robots[index]
        if change.dead_sensors is not None:
            robot.sensor_gain[: self.world.arena.sensors] = 1
            robot.sensor_gain[change.dead_sensors] = 0
        if change.wheels is not None:
            robot.left_gain, robot.right_gain = change.wheels
        if change.swap_motors is not None:
            robot.swapped = change.swap_motors
        if change.present is False:
            leave(self.world, robot)
        elif change.present and not robot.present and not enter(self.world, robot):
            raise InputError(f"changes: at hour {change.hour} there is no room for robot {index} to join")


def _uncompiled(function: Any) -> Callable[..., Any]:
    """The functions that pass the hook on must be plain Python when the hook is."""
    names = dict(vars(loop))
    for name in ("judge", "observe", "run_cycles"):
        names[name] = rebound(names[name].plain, names, "plain")
    return names[function.__name__]
