"""Machine code on the disk, keyed on every source that a function may reach.

numba's own cache watches only the file of the cached function, so it would go on running the old code of a function
called from another file. It also loads the whole compiler first, which costs each process 0.3 s and 60 MB.
"""

import hashlib
import pickle
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from odrace_ros.files import replacing

PACKAGE = Path(__file__).parent.parent
SUFFIX = ".compiled"
KEPT_SECONDS = 30 * 24 * 3600

# Besides its own folder and this one, the folders whose code and constants each folder compiles in.
REACHES = {
    "odneat": ["settings"],
    "world": ["settings"],
    "tasks": ["settings", "world"],
    "simulation": ["settings", "world", "odneat", "tasks"],
}


def hash_sources(folders: Iterable[str]) -> str:
    paths = sorted(path for folder in folders for path in (PACKAGE / folder).rglob("*.py"))
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in paths)).hexdigest()[:16]


@cache
def _provenance(part: str) -> tuple[object, ...]:
    checked = numba.config.BOUNDSCHECK  # type: ignore[attr-defined]
    tools = sys.implementation.cache_tag, numba.__version__, np.__version__, checked
    return hash_sources(["compiled", part, *REACHES.get(part, [])]), *tools


class MachineCode(NullCache):
    """One function's, in a file for each signature. Only this user's own compiler writes these files."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def _file(self, signature: Any, target: Any) -> Path:
        module, name = self._function.__module__, self._function.__qualname__
        key = module, str(signature), target.codegen().magic_tuple(), _provenance(module.split(".")[1])
        return user_cache_path("odrace") / f"{name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}{SUFFIX}"

    def load_overload(self, signature: Any, target: Any) -> Any:
        file = self._file(signature, target)
        try:
            stored = pickle.loads(file.read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        with suppress(OSError):
            file.touch()
        rtsys.initialize(target)
        return CompileResult._rebuild(target, *stored)

    def save_overload(self, signature: Any, result: Any) -> None:
        """A full or read-only disk only costs the next start a compile. Code that holds addresses cannot be kept."""
        if result.library.has_dynamic_globals:
            return
        file = self._file(signature, result.target_context)
        *code, environments = result._reduce()
        # To restore those of numba's own helpers, which never read them, would import the compiler and SciPy after all.
        needed = [each for each in environments if each.consts or not each.globals["__name__"].startswith("numba.")]
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            with replacing(file) as draft:
                draft.write(dumps((*code, needed)))
            _forget_unused(file.parent)


def _forget_unused(folder: Path) -> None:
    for file in folder.glob(f"*{SUFFIX}*"):
        if time.time() - file.stat().st_mtime > KEPT_SECONDS:
            file.unlink()
