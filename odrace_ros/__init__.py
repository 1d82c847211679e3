"""Embodied evolution for e-puck swarms."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from odrace_ros.errors import InputError
    from odrace_ros.experiment import run
    from odrace_ros.results.result import Result

__version__ = "0.2.0"
__all__ = ["InputError", "Result", "run"]
_HOMES = {"InputError": "errors", "Result": "results.result", "run": "experiment"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `odrace --help` does not wait for numba."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
