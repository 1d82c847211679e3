"""The built-in arena, as the world behind emulated firmware."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from firmware_bridge.motion import AXLE
from odrace_ros.bodies.physics import Floats, Scene
from odrace_ros.settings import PERIOD, Settings
from odrace_ros.validation import validate
from odrace_ros.world.build import new_world
from odrace_ros.world.grid import file
from odrace_ros.world.layout import LIGHT, ONBOARD, WALLS, Scenery
from odrace_ros.world.motion import move
from odrace_ros.world.placement import drop, poses_of, set_poses
from odrace_ros.world.sensing import sense

LAMP_SECONDS = 300.0
NO_SPEED_LIMIT = 0.3  # The firmware has its own.


class Playground:
    """It has one lamp, which moves by itself now and then until it is first told where to be."""

    def __init__(self, scene: Scene, seed: int = 0) -> None:
        robot = {"radius": scene.robot_radius, "axle": AXLE, "top_speed": NO_SPEED_LIMIT, "layout": "onboard"}
        values = {"robots": len(scene.poses), "seed": seed, "arena": {"size": scene.size}, "noise": {"wheels": 0}}
        radius = scene.obstacles[0].radius if scene.obstacles else 0.0
        scenery = Scenery(lights=1, obstacles=len(scene.obstacles), obstacle_radius=radius)
        self._world = world = new_world(validate(Settings, values | {"robot": robot}), ONBOARD, scenery)
        self._lamp, self._lamp_due = int(world.arena.layers[LIGHT].first), LAMP_SECONDS
        for point, obstacle in enumerate(scene.obstacles, start=int(world.arena.layers[WALLS].first)):
            file(world, point, float(obstacle.x), float(obstacle.y))
        self.set_poses(scene.poses)
        self.advance([(0.0, 0.0)] * len(scene.poses), 0.0)

    def poses(self) -> Floats:
        return poses_of(self._world)

    def set_poses(self, poses: Floats) -> None:
        set_poses(self._world, np.ascontiguousarray(poses, float))
        sense(self._world)

    def move_lamp(self, x: float, y: float) -> None:
        self._lamp_due = math.inf
        file(self._world, self._lamp, float(x), float(y))

    def advance(self, twists: Sequence[tuple[float, float]], seconds: float) -> None:
        """The arena moves by whole cycles, so a shorter time is a cycle at a lower speed."""
        robots = self._world.robots
        robots["speed"], robots["turn"] = np.transpose(twists) * (seconds / PERIOD)
        move(self._world)
        self._lamp_due -= seconds
        if self._lamp_due < 0:
            self._lamp_due = LAMP_SECONDS
            drop(self._world, self._lamp)
        sense(self._world)

    def readings(self, robot: int) -> Floats:
        """A light sensor has a cone of 90 degrees, so some are always in the shade."""
        return self._world.robots["readings"][robot, :16]

    def distances(self, robot: int) -> Mapping[int, float]:
        places = self.poses()[:, :2].tolist()
        return {other: math.dist(place, places[robot]) for other, place in enumerate(places) if other != robot}
