"""Whether each body can run on this machine, and how to get it. Nothing heavy is imported and nothing is started."""

from collections.abc import Callable
from importlib.util import find_spec

from odrace_ros.bodies import gazebo, webots
from odrace_ros.errors import InputError, OdraceError, unknown


def _module(name: str, advice: str) -> Callable[[], str | None]:
    return lambda: None if find_spec(name) else advice


_ros = _module("rclpy", "ROS 2 is missing: source your ROS 2 installation, or run `pip install '.[ros]'` in a venv.")
_serial = _module("serial", "pyserial is missing: run `pip install pyserial`.")
_dask = _module("distributed", "Dask is missing: run `pip install '.[cluster]'`.")

NEEDS = {
    "arena": (_ros,),
    "gazebo": (gazebo.missing, _ros),
    "webots": (webots.missing, _ros),
    "epuck": (_serial, _ros),
    "cluster": (_dask,),
}


def missing(name: str) -> str | None:
    """What a body, or `cluster`, lacks here and how to get it. None if it can run."""
    if name not in NEEDS:
        raise InputError(unknown("body", name, NEEDS))
    return " ".join(filter(None, (check() for check in NEEDS[name]))) or None


def require(name: str) -> None:
    if problem := missing(name):
        raise OdraceError(problem)
