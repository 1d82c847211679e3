"""Checkpoints: records saved field by field under their names, so that they outlive changes of layout and capacity."""

import gzip
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, Literal

import msgpack
import numpy as np
from pydantic import BaseModel, NonNegativeInt

from odrace_ros.compiled.records import Array
from odrace_ros.errors import InputError


class Column(BaseModel):
    dtype: Literal["|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f4", "<f8"]
    shape: list[NonNegativeInt]
    data: bytes


def _leaves(name: str, array: Array) -> Iterator[tuple[str, Array]]:
    if array.dtype.names is None:
        yield name, array
    for field in array.dtype.names or ():
        yield from _leaves(f"{name}.{field}", array[field])


def _used(leaf: Array) -> Array:
    """Without the trailing zeros along each axis: most capacity is spare."""
    nonzero = leaf.view(f"u{leaf.itemsize}") != 0
    ends = []
    for axis in range(leaf.ndim):
        occupied = np.flatnonzero(nonzero.any(axis=tuple(other for other in range(leaf.ndim) if other != axis)))
        ends.append(slice(occupied[-1] + 1 if len(occupied) else 0))
        nonzero = nonzero[tuple(ends)]
    return leaf[tuple(ends)]


class Checkpoint(BaseModel):
    format: Literal["odrace-checkpoint"] = "odrace-checkpoint"
    version: Literal[1] = 1
    cycle: NonNegativeInt
    journals: dict[str, NonNegativeInt] = {}
    """The length of each of the result's journals at that cycle, in bytes."""
    columns: dict[str, Column]

    @classmethod
    def of(cls, cycle: int, state: Mapping[str, Array], journals: Mapping[str, int] | None = None) -> "Checkpoint":
        columns: dict[str, Any] = {}
        for name, array in state.items():
            for path, leaf in _leaves(name, array):
                used = _used(leaf)
                columns[path] = {"dtype": used.dtype.str, "shape": used.shape, "data": used.tobytes()}
        return cls(cycle=cycle, journals=dict(journals or {}), columns=columns)

    def restore(self, state: Mapping[str, Array]) -> None:
        """Into freshly made state. A field that the checkpoint lacks keeps its fresh value."""
        for name, array in state.items():
            saved = [(path, leaf, self.columns[path]) for path, leaf in _leaves(name, array) if path in self.columns]
            if not saved:
                raise InputError(f"the checkpoint holds no {name}")
            for path, leaf, column in saved:
                _used(leaf)[...] = 0
                try:
                    values = np.frombuffer(column.data, column.dtype).reshape(column.shape)
                    np.copyto(
                        leaf[tuple(slice(length) for _, length in zip(leaf.shape, values.shape, strict=True))], values
                    )
                except (ValueError, TypeError):
                    raise InputError(f"the checkpoint's {path} does not fit this run") from None

    def to_bytes(self) -> bytes:
        return gzip.compress(msgpack.packb(self.model_dump()), compresslevel=1, mtime=0)

    @classmethod
    def from_bytes(cls, data: bytes, origin: object) -> "Checkpoint":
        try:
            return cls.model_validate(msgpack.unpackb(gzip.decompress(data)))
        except (ValueError, TypeError, EOFError, OSError, zlib.error, msgpack.UnpackException):
            raise InputError(f"{origin} is damaged, or is a checkpoint of a later odrace") from None
