"""What moves the robots: twists in, poses out. Sensing, rewards and gating stay in `world`."""

from importlib import import_module
from typing import TYPE_CHECKING

from odrace_ros.errors import InputError, OdraceError, unknown

if TYPE_CHECKING:
    from odrace_ros.bodies.physics import Physics, Scene

SIMULATORS = ("gazebo", "webots")


def open_physics(name: str, scene: "Scene") -> "Physics":
    """Start a simulator on a scene. The caller closes it."""
    if name not in SIMULATORS:
        raise InputError(unknown("simulator", name, SIMULATORS))
    if problem := import_module(f"{__name__}.{name}").missing():
        raise OdraceError(problem)
    return import_module(f"{__name__}.{name}.body").Body(scene)
