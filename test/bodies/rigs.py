"""The bodies under test. To put another through the contract, add it to BODIES and to `open_body`."""

import os
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import psutil
import pytest

from odrace_ros.bodies import gazebo, open_physics

STAND_IN = Path(__file__).parent / "webots_stand_in"
REAL_WEBOTS = bool(os.environ.get("WEBOTS_HOME"))
NEEDS_GAZEBO = [pytest.mark.gazebo, pytest.mark.skipif(bool(gazebo.missing()), reason=gazebo.missing() or "")]

SIMULATORS = [pytest.param("gazebo", marks=NEEDS_GAZEBO), "webots"]
BODIES = [*SIMULATORS]


@contextmanager
def webots_at_hand():
    """The real Webots where WEBOTS_HOME is set, and otherwise the stand-in."""
    with pytest.MonkeyPatch.context() as patch:
        if not REAL_WEBOTS:
            patch.setenv("WEBOTS_HOME", str(STAND_IN))
            patch.setenv("DISPLAY", os.environ.get("DISPLAY", "unused"))
        yield


def open_body(name, scene):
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
