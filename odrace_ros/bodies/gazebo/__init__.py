"""Gazebo 8 to 10, stepped through its Python bindings. This file needs only the standard library: make runs it."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

# Up to Gazebo 9, each module's name carries its version.
BINDINGS = {"gz.sim": "gz.math", "gz.sim9": "gz.math8", "gz.sim8": "gz.math7"}


def _installed() -> str | None:
    return next((name for name in BINDINGS if find_spec("gz") and find_spec(name)), None)


def missing() -> str | None:
    if _installed():
        return None
    return (
        "Gazebo's Python bindings (version 8 to 10) are missing: "
        "run `make gazebo` in odrace's folder, then use `.gazebo/bin/odrace`."
    )


def load() -> tuple[ModuleType, ModuleType]:
    """Gazebo's `sim` and `math` modules."""
    name = _installed()
    if name is None:
        raise ImportError(missing())
    maths = import_module(BINDINGS[name])
    return import_module(name), maths
