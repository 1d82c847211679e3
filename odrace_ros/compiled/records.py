"""State as NumPy records: named fields, fixed capacity, no allocation, and easy to save."""

import mmap
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeAlias, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# One element of a structured array. Its fields are known to NumPy and numba, but not to a type checker.
Record: TypeAlias = Any
Array: TypeAlias = Any

LINE_BYTES = 64


def record(**fields: Any) -> np.dtype:
    """A record type. A field is a type, or a (type, capacity) pair."""
    for name in fields:
        if hasattr(np.record, name):  # Compiled code would see the field, and plain Python NumPy's attribute.
            raise ValueError(f"NumPy reserves the name '{name}'; choose another")
    return np.dtype(list(fields.items()), align=True)


@cache
def _with_attributes(dtype: np.dtype) -> np.dtype:
    """Always the same object, or numba would compare two of them, field by field, in every call."""
    return np.dtype((np.record, dtype))


def blanks(dtype: np.dtype, count: int) -> Array:
    """Zeroed records. Mapped pages take no memory until they are written, so spare capacity is free."""
    pages = mmap.mmap(-1, max(count * dtype.itemsize, 1), access=mmap.ACCESS_COPY)
    return np.frombuffer(pages, _with_attributes(dtype), count)


def blank(dtype: np.dtype) -> Record:
    return blanks(dtype, 1)[0]


def fill(target: Record, values: Mapping[str, Any]) -> None:
    """Set the fields that the record and the values have in common."""
    for name in values.keys() & target.dtype.names:
        target[name] = values[name]


@intrinsic
def _move_bytes(typing_context: Any, target: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cgutils.raw_memmove(builder, values[0], values[1], context.get_constant(types.intp, target.size), 1)
        return context.get_dummy_value()

    return (types.none(target, source), emit) if target == source else None


copy_record: Callable[[Record, Record], None] = cast(Any, _move_bytes)
"""`target = source` for compiled code, where plain assignment would copy a large record byte by byte."""


@intrinsic
def _fetch_lines(typing_context: Any, target: Any, lines: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word, start = ir.IntType(32), builder.bitcast(values[0], cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [start.type, word, word, word])
        for_reading, keep_close, as_data = word(0), word(3), word(1)
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for line in range(lines.literal_value):
            builder.call(fetch, [builder.gep(start, [word(line * LINE_BYTES)]), for_reading, keep_close, as_data])
        return context.get_dummy_value()

    return (types.none(target, lines), emit) if isinstance(lines, types.IntegerLiteral) else None


prefetch: Callable[[Record, int], None] = cast(Any, _fetch_lines)
"""Ask the processor for the first cache lines of a record that compiled code will soon need."""
