"""The bodies under test. To put another through the contract, add it to BODIES and to `open_body`."""

import os
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import psutil
import pytest
from bridge.conftest import Lab

from odrace_ros.bodies import gazebo, open_physics
from odrace_ros.fleet.playground import Playground

STAND_IN = Path(__file__).parent / "webots_stand_in"
REAL_WEBOTS = bool(os.environ.get("WEBOTS_HOME"))
NEEDS_GAZEBO = [pytest.mark.gazebo, pytest.mark.skipif(bool(gazebo.missing()), reason=gazebo.missing() or "")]

SIMULATORS = [pytest.param("gazebo", marks=NEEDS_GAZEBO), "webots"]
BODIES = [*SIMULATORS, "epuck"]


@contextmanager
def webots_at_hand():
    """The real Webots where WEBOTS_HOME is set, and otherwise the stand-in."""
    with pytest.MonkeyPatch.context() as patch:
        if not REAL_WEBOTS:
            patch.setenv("WEBOTS_HOME", str(STAND_IN))
            patch.setenv("DISPLAY", os.environ.get("DISPLAY", "unused"))
        yield


class EmulatedEpucks:
    """Each command goes through the bridge's link and the emulated firmware, on a clock of their own."""

    def __init__(self, scene):
        self._playground, self._period = Playground(scene), scene.period
        self._lab = Lab(robots=len(scene.poses), hardware=self._playground)
        self._links = [self._lab.link(robot) for robot in range(len(scene.poses))]
        for link in self._links:
            link.connect()

    def step(self, twists):
        for link, twist in zip(self._links, twists, strict=True):
            link.cycle(*twist)
        self._lab.wait(self._period)
        return self._playground.poses()

    def place(self, robot, *pose):
        poses = self._playground.poses()
        poses[robot] = pose
        self._playground.set_poses(poses)

    def show(self, props):
        for prop in props:
            if prop.kind == "light":
                self._playground.move_lamp(prop.x, prop.y)

    def close(self):
        for link in self._links:
            link.close()


def open_body(name, scene):
    if name == "epuck":
        return closing(EmulatedEpucks(scene))
    with webots_at_hand():
        return closing(open_physics(name, scene))


def drive(body, twists, cycles):
    """Hold the twists, and return the last poses."""
    return [body.step(np.array(twists, dtype=float)) for _ in range(cycles)][-1]


def descendants():
    return set(psutil.Process().children(recursive=True))


def survivors(processes, patience=60):
    """Those that are still running once they have had time to end."""
    deadline = time.monotonic() + patience
    while (running := [process for process in processes if _runs(process)]) and time.monotonic() < deadline:
        time.sleep(0.05)
    return running


def _runs(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
