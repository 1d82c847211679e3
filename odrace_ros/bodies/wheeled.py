"""What Gazebo and Webots share: wheel speeds from twists, absent robots, props and the world file."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import jinja2
import numpy as np

from odrace_ros.bodies.physics import Floats, Prop, Scene
from odrace_ros.bodies.process import SimulatorProcess
from odrace_ros.errors import InputError, OdraceError

COLOURS = {
    "light": "1 0.85 0.1",
    "item_a": "0.1 0.65 0.2",
    "item_b": "0.85 0.2 0.6",
    "patch": "0.7 0.8 0.9",
    "task": "0.9 0.3 0.1",
}
WALL_THICKNESS = 0.05
OUT_OF_SIGHT = (0.0, 0.0, -100.0)


class Wheels(NamedTuple):
    radius: float
    track: float
    limit: float = math.inf
    """The top speed of a motor, in rad/s."""

    def speeds(self, twists: Floats) -> Floats:
        """Left and right, in rad/s. Past the limit both slow down alike, which keeps the curve."""
        forward, turn = twists[:, 0], twists[:, 1] * self.track / 2
        speeds = np.column_stack([forward - turn, forward + turn]) / self.radius
        excess = np.maximum(1, np.abs(speeds).max(axis=1, keepdims=True) / self.limit)
        return np.clip(speeds / excess, -self.limit, self.limit)


class Changes(NamedTuple):
    """What to move before the next cycle."""

    robots: list[tuple[int, float, float, float]]
    """Number, x, y and heading."""
    props: list[tuple[int, float, float, float]]
    """Number, x, y and z."""


class WheeledBody(ABC):
    """`Physics` for a simulator whose robots have two driven wheels."""

    def __init__(self, title: str, scene: Scene, wheels: Wheels, props: Sequence[Prop]) -> None:
        self._scene = scene
        self._wheels = wheels
        self._props = list(props)
        self._absent: dict[int, tuple[float, float, float]] = {}
        self._placed: dict[int, tuple[float, float, float]] = {}
        self._prop_spots = [_spot(prop) for prop in props]
        self._moved_props: set[int] = set()
        for robot, pose in enumerate(scene.poses):
            self.place(robot, *pose)
        self._simulator = SimulatorProcess(title)

    @abstractmethod
    def _cycle(self, speeds: list[list[float]], changes: Changes) -> list[list[float]]:
        """Make the changes, turn the wheels for one cycle, and return each robot's x, y and heading."""

    def step(self, twists: Floats) -> Floats:
        twists = np.array(twists, dtype=np.float64).reshape(len(self._scene.poses), 2)
        twists[list(self._absent)] = 0
        # A NaN would spread through the solver to every robot that this one touches.
        twists[~np.isfinite(twists).all(axis=1)] = 0
        changes = Changes(
            [(robot, *pose) for robot, pose in self._placed.items()],
            [(prop, *self._prop_spots[prop]) for prop in self._moved_props],
        )
        self._placed.clear()
        self._moved_props.clear()
        poses = np.array(self._cycle(self._wheels.speeds(twists).tolist(), changes))
        for robot, pose in self._absent.items():
            poses[robot] = pose
        if not np.isfinite(poses).all():
            self.close()
            raise OdraceError("The simulator's physics diverged: a robot has no finite pose.")
        return poses

    def place(self, robot: int, x: float, y: float, heading: float) -> None:
        robot, pose = int(robot), (float(x), float(y), float(heading))
        if 0 <= x <= self._scene.size and 0 <= y <= self._scene.size:
            self._absent.pop(robot, None)
            self._placed[robot] = pose
        elif robot in self._absent:
            self._absent[robot] = pose
        else:
            # Absent robots may be given one spot, or a spot in a wall, so each waits in a bay of its own.
            self._absent[robot] = pose
            row, column = divmod(robot, 10)
            bay = 4 * self._scene.robot_radius
            self._placed[robot] = (-1 - row * bay, column * bay, 0.0)

    def show(self, props: Sequence[Prop]) -> None:
        for number, (old, prop) in enumerate(zip(self._prop_spots, props, strict=False)):
            if (spot := _spot(prop)) != old:
                self._prop_spots[number] = spot
                self._moved_props.add(number)

    def onboard_readings(self) -> Floats | None:
        return None

    def close(self) -> None:
        self._simulator.close()

    def _world(self, template: str, **values: Any) -> str:
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        return templates.get_template(template).render(
            scene=self._scene,
            wheels=self._wheels,
            robots=list(self._placed.values()),
            walls=_walls(self._scene.size),
            props=list(zip(self._props, self._prop_spots, strict=True)),
            colours=COLOURS,
            **values,
        )


def physics_step(period: float, longest_ms: int) -> tuple[int, int]:
    """The longest step that divides a control cycle, and the cycle, in milliseconds."""
    cycle_ms = round(period * 1000)
    if cycle_ms < 1 or not math.isclose(cycle_ms, period * 1000):
        raise InputError(f"a simulator needs a control cycle of whole milliseconds, not {period:g} s")
    return next(step for step in range(longest_ms, 0, -1) if cycle_ms % step == 0), cycle_ms


def _spot(prop: Prop) -> tuple[float, float, float]:
    shown = prop.radius > 0 and math.isfinite(prop.x + prop.y)
    return (float(prop.x), float(prop.y), 0.0) if shown else OUT_OF_SIGHT


def _walls(size: float) -> list[tuple[float, float, float, float]]:
    """The centre of each wall and its extent, in x and y."""
    middle, length = size / 2, size + 2 * WALL_THICKNESS
    sides = (-WALL_THICKNESS / 2, size + WALL_THICKNESS / 2)
    return [(side, middle, WALL_THICKNESS, length) for side in sides] + [
        (middle, side, length, WALL_THICKNESS) for side in sides
    ]
