"""A Stage, moved by the built-in arena or by a physics simulator. Needs no ROS."""

from typing import Any, cast

import numpy as np

from odrace_ros.bodies import open_physics
from odrace_ros.bodies.physics import Disc, Prop, Scene
from odrace_ros.compiled.records import Array
from odrace_ros.settings import PERIOD
from odrace_ros.simulation.stage import Stage

PROP_KINDS = {"light": "light", "item_a": "item_a", "item_b": "item_b", "floor": "patch", "task": "task"}
LAMP_RADIUS = 0.03


def scene_of(stage: Stage, gui: bool = False) -> Scene:
    settings, scenery = stage.settings, stage.scenery()
    props = [
        Prop(cast(Any, kind), x, y, LAMP_RADIUS if kind == "light" else radius)
        for layer, kind in PROP_KINDS.items()
        for x, y, radius in scenery.get(layer, ())
    ]
    return Scene(
        size=settings.arena.size,
        poses=stage.poses(),
        obstacles=[Disc(*obstacle) for obstacle in scenery["walls"]],
        props=props,
        robot_radius=settings.robot.radius,
        period=PERIOD,
        onboard=settings.robot.layout == "onboard",
        gui=gui,
    )


class ArenaMotion:
    """In each cycle: `observe`, then `move`."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._speed, self._turn, self._gripper = (stage.world.robots[name] for name in ("speed", "turn", "gripper"))

    def observe(self) -> None:
        self._stage.observe()

    def move(self, twists: Array, grippers: Array) -> None:
        self._speed[:], self._turn[:], self._gripper[:] = twists[:, 0], twists[:, 1], grippers
        self._advance()

    def _advance(self) -> None:
        self._stage.move()

    def close(self) -> None:
        pass


class SimulatorMotion(ArenaMotion):
    """The simulator starts from the stage's poses, which after a resume are those of the checkpoint."""

    def __init__(self, stage: Stage, name: str, gui: bool) -> None:
        super().__init__(stage)
        scene = scene_of(stage, gui)
        self._shows_props, self._places = gui or scene.onboard, scene.poses[:, :2]
        self._physics = open_physics(name, scene)

    def observe(self) -> None:
        readings = self._physics.onboard_readings()
        if readings is None:
            self._stage.observe()
        else:
            self._stage.observe_readings(readings)

    def _advance(self) -> None:
        poses = self._stage.poses()
        for robot in np.flatnonzero((poses[:, :2] != self._places).any(axis=1)):  # Moved by a change or by the task.
            self._physics.place(int(robot), *poses[robot])
        if self._shows_props:
            self._physics.show(scene_of(self._stage).props)
        self._stage.follow(self._physics.step)
        self._places = self._stage.poses()[:, :2]

    def close(self) -> None:
        self._physics.close()


def open_motion(stage: Stage, body: str, gui: bool = False) -> ArenaMotion:
    return ArenaMotion(stage) if body == "arena" else SimulatorMotion(stage, body, gui)
