"""State as NumPy records: named fields, fixed capacity, no allocation, and easy to save."""

from typing import Any, TypeAlias

import numpy as np

# One element of a structured array. Its fields are known to NumPy and numba, but not to a type checker.
Record: TypeAlias = Any
Array: TypeAlias = Any


def record(**fields: Any) -> np.dtype:
    """A record type. A field is a type, or a (type, capacity) pair."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def blanks(dtype: np.dtype, count: int) -> Array:
    """Zeroed records. They start on a cache line, which vector loads like."""
    memory = np.zeros(count * dtype.itemsize + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + count * dtype.itemsize].view(dtype)


def blank(dtype: np.dtype) -> Record:
    return blanks(dtype, 1)[0]
