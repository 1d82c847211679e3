"""numba, with a cache that notices every edit.

numba's own cache watches only the file of the cached function, so it would go on running the old code of a function
called from another file. Ours is keyed on all the sources that a function may reach.
"""

import hashlib
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

PACKAGE = Path(__file__).parent.parent
ANNOUNCEMENT = "odrace: compiling to machine code, for up to a minute or two. Later starts reuse it."
# Besides its own folder and this one, the folders whose code and constants each folder compiles in.
REACHES = {
    "odneat": ["settings"],
    "world": ["settings"],
    "tasks": ["settings", "world"],
    "simulation": ["settings", "world", "odneat", "tasks"],
    "mission": ["settings", "world", "odneat"],
}


def hash_sources(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(paths))).hexdigest()[:16]


@cache
def cache_folder(part: str) -> Path:
    folders = ["compiled", part, *REACHES.get(part, [])]
    key = hash_sources(path for folder in folders for path in (PACKAGE / folder).rglob("*.py"))
    checked = "-checked" if numba.config.BOUNDSCHECK else ""  # type: ignore[attr-defined]
    return user_cache_path("odrace") / f"{part}-{key}{checked}"


def compile_into(folder: Path | None, function: F, **options: Any) -> F:
    """With no folder, nothing is cached. No fastmath: the same seed must give the same bits on every path."""
    config: Any = numba.config
    options = {"cache": folder is not None, "error_model": "numpy", **options}
    usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        return cast(F, numba.njit(**options)(function))
    finally:
        config.CACHE_DIR = usual


def _compile(function: F, **options: Any) -> F:
    return compile_into(cache_folder(function.__module__.split(".")[1]), function, **options)


def compiled(function: F) -> F:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return _compile(function, _nrt=False)


def inlined(function: F) -> F:
    """As `compiled`, for the small functions of a hot loop."""
    return _compile(function, _nrt=False, forceinline=True)


def allocating(function: F) -> F:
    """Compile a function that makes arrays."""
    return _compile(function)


class _Announcer(event.Listener):
    """Explains the wait, once, when the cache misses."""

    announced = False

    def on_start(self, started: Any) -> None:
        if not self.announced and started.data["dispatcher"].py_func.__module__.startswith("odrace_"):
            self.announced = True
            print(ANNOUNCEMENT, file=sys.stderr, flush=True)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
