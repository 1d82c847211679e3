"""The body's side of Gazebo: write the world, start the server, and send it wheel speeds."""

import os
import shutil
import site
import sys
import uuid
from pathlib import Path

from odrace_ros.bodies.physics import Scene
from odrace_ros.bodies.wheeled import Changes, WheeledBody, Wheels, physics_step
from odrace_ros.errors import OdraceError

HULL_RADIUS, WHEEL_RADIUS, TRACK = 0.0375, 0.0205, 0.053
LONGEST_STEP_MS = 20


class Body(WheeledBody):
    def __init__(self, scene: Scene) -> None:
        step_ms, cycle_ms = physics_step(scene.period, LONGEST_STEP_MS)
        environment = _environment()
        window = _window_command(environment) if scene.gui else []
        scale = scene.robot_radius / HULL_RADIUS
        wheels = Wheels(WHEEL_RADIUS * scale, TRACK * scale)
        # Props touch nothing, so without a window they would only slow each step.
        super().__init__("Gazebo", scene, wheels, scene.props if scene.gui else ())
        world = self._simulator.folder / "arena.sdf"
        world.write_text(self._world("arena.sdf.j2", step=step_ms / 1000))
        if scene.gui:
            layout = world.with_name("window.config")
            layout.write_text(self._world("window.config.j2"))
            window += ["--gui-config", str(layout)]
        # Gazebo keeps its logs and caches under this folder, and they go with it.
        environment["HOME"] = str(world.parent)
        arguments = [self._simulator.address, str(world), str(cycle_ms // step_ms), *window]
        self._simulator.start([sys.executable, "-m", f"{__package__}.server", *arguments], environment, ["server"])
        self.heights = [0.0] * len(scene.poses)
        """The furthest that each robot has been above or below the floor, in metres."""

    def _cycle(self, speeds: list[list[float]], changes: Changes) -> list[list[float]]:
        (states,) = self._simulator.ask({"server": [speeds, *changes]})
        poses, heights = zip(*states, strict=True)
        self.heights = list(map(max, self.heights, heights))
        return list(poses)


def _environment() -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name != "GZ_RELAY"}
    environment |= {"GZ_IP": "127.0.0.1", "GZ_PARTITION": f"odrace-{uuid.uuid4().hex}"}
    # The server gets a home of its own, and still needs these from the user's.
    environment.setdefault("PYTHONUSERBASE", site.getuserbase())
    environment.setdefault("XAUTHORITY", str(Path.home() / ".Xauthority"))
    prefix = Path(sys.base_prefix)
    if (prefix / "conda-meta").is_dir():
        # What activating the environment would set, so that `.gazebo/bin/odrace` works as it is.
        environment["PATH"] = os.pathsep.join([str(prefix / "bin"), environment.get("PATH", os.defpath)])
        environment["OGRE2_RESOURCE_PATH"] = str(prefix / "lib" / "OGRE-Next")
    return environment


def _window_command(environment: dict[str, str]) -> list[str]:
    if sys.platform == "linux" and not (environment.get("DISPLAY") or environment.get("WAYLAND_DISPLAY")):
        raise OdraceError("Gazebo's window needs a display, and DISPLAY is not set: leave out --gui.")
    if not (program := shutil.which("gz", path=environment.get("PATH"))):
        raise OdraceError("Gazebo's window needs the `gz` command, which is not on the PATH: leave out --gui.")
    return [program, "sim", "-g"]
