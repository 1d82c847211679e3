"""The body's side of Webots: write a project, start Webots on it, and keep its controllers in lock-step."""

import os
import sys
from pathlib import Path

import numpy as np

from odrace_ros.bodies.physics import Floats, Scene
from odrace_ros.bodies.webots import program, readings
from odrace_ros.bodies.wheeled import Changes, WheeledBody, Wheels, physics_step
from odrace_ros.errors import InputError

# The PROTO's wheels are 52 mm apart, but they are wide. Its makers' ROS 2 driver turns with a track 1.095 times that.
WHEELS = Wheels(radius=0.02, track=0.052 * 1.095, limit=7.536)
HULL_RADIUS = 0.037
LONGEST_STEP_MS = 10
CONTROLLER = "odrace"


class Body(WheeledBody):
    def __init__(self, scene: Scene) -> None:
        if abs(scene.robot_radius - HULL_RADIUS) > 0.003:
            raise InputError(f"Webots' E-puck has a radius of {HULL_RADIUS} m, not {scene.robot_radius:g} m")
        step_ms, cycle_ms = physics_step(scene.period, LONGEST_STEP_MS)
        # Without a window, only the lamp matters, and only to the PROTO's light sensors.
        lamps = [number for number, prop in enumerate(scene.props) if prop.kind == "light" and scene.onboard]
        super().__init__(
            "Webots", scene, WHEELS, scene.props if scene.gui else scene.props[: max(lamps, default=-1) + 1]
        )
        self._names = [f"epuck_{robot}" for robot in range(len(scene.poses))]
        self._counts: list[list[float]] = []
        world = self._write_project(step_ms, cycle_ms)
        view = [] if scene.gui else ["--no-rendering", "--minimize"]
        command = [str(program()), "--batch", "--mode=fast", "--stdout", "--stderr", *view, str(world)]
        self._simulator.start(command, os.environ, ["supervisor", *self._names])
        # A sensor has no value until its first sampling period has passed.
        self.step(np.zeros((len(self._names), 2)))

    def onboard_readings(self) -> Floats | None:
        if not self._scene.onboard:
            return None
        proximity, light = np.hsplit(np.array(self._counts), 2)
        return np.hstack([readings.proximity(proximity), readings.light(light)])

    def _cycle(self, speeds: list[list[float]], changes: Changes) -> list[list[float]]:
        orders = {"supervisor": changes, **dict(zip(self._names, speeds, strict=True))}
        poses, *self._counts = self._simulator.ask(orders)
        return poses

    def _write_project(self, step_ms: int, cycle_ms: int) -> Path:
        project = self._simulator.folder
        controller = project / "controllers" / CONTROLLER
        controller.mkdir(parents=True)
        (controller / "runtime.ini").write_text(f"[python]\nCOMMAND = {sys.executable}\n")
        arguments = (self._simulator.address, cycle_ms, len(self._names), bool(self._scene.onboard))
        # Webots starts a controller in its own folder, from which a checkout that is not installed cannot be imported.
        (controller / f"{CONTROLLER}.py").write_text(
            f"import sys\nsys.path.append({str(Path(__file__).parents[3])!r})\n"
            f"from {__package__}.controllers import main\n"
            f"main(sys.argv[1], *{arguments!r})\n",
            encoding="utf-8",
        )
        world = project / "worlds" / "arena.wbt"
        world.parent.mkdir()
        world.write_text(self._world("arena.wbt.j2", step=step_ms, controller=CONTROLLER, falloff=readings.FALLOFF))
        return world
