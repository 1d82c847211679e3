"""Many runs, their statistics, the report and the replay. docs/studies.md describes them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from odrace_ros.study.report import write_report
    from odrace_ros.study.runner import run_study
    from odrace_ros.study.tables import Tables, load

__all__ = ["Tables", "load", "run_study", "write_report"]
_HOMES = {"Tables": "tables", "load": "tables", "run_study": "runner", "write_report": "report"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that a worker loads neither pandas nor matplotlib."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
