"""Eight floats that compiled code treats as one value: a ring of sensors, a row of weights, a cell of points.

numba leaves loops this short scalar. Each operation works lane by lane in IEEE arithmetic, so a result does not depend
on the processor's vector width. The body of each function is its plain NumPy meaning, which tests compare against.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from odrace_ros.compiled.records import Array

WIDTH = 8
Lanes: TypeAlias = Any
Mask: TypeAlias = Any


class _VectorType(types.Type):
    def __init__(self, name: str, element: ir.Type) -> None:
        super().__init__(name)
        self.vector = ir.VectorType(element, WIDTH)


register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))
_LANES = _VectorType("lanes", ir.DoubleType())
_MASK = _VectorType("mask", ir.IntType(1))


def spread(value: float) -> Lanes:
    return np.full(WIDTH, value, float)


def load(array: Array, start: int) -> Lanes:
    return array[start : start + WIDTH].copy()


def store(array: Array, start: int, lanes: Lanes) -> None:
    array[start : start + WIDTH] = lanes


def where(mask: Mask, chosen: Lanes, otherwise: Lanes) -> Lanes:
    return np.where(mask, chosen, otherwise)


def larger(first: Lanes, second: Lanes) -> Lanes:
    return np.where(first > second, first, second)


def smaller(first: Lanes, second: Lanes) -> Lanes:
    return np.where(first < second, first, second)


def root(lanes: Lanes) -> Lanes:
    return np.sqrt(lanes)


def total(lanes: Lanes) -> float:
    """Summed by halves, always in the same order."""
    fours = lanes[:4] + lanes[4:]
    twos = fours[:2] + fours[2:]
    return twos[0] + twos[1]


def largest(lanes: Lanes) -> float:
    return lanes.max()


def as_bits(mask: Mask) -> int:
    return sum(1 << lane for lane in range(WIDTH) if mask[lane])


def lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def _widen(builder: Any, value: Any) -> Any:
    if not isinstance(value.type, ir.DoubleType):
        return value
    first = builder.insert_element(_LANES.vector(None), value, ir.IntType(32)(0))
    return _shuffle(builder, first, [0] * WIDTH)


def _shuffle(builder: Any, lanes: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(lanes, lanes, ir.VectorType(ir.IntType(32), WIDTH)(order))


def _define(function: Any, result: Any, emit: Callable[..., Any], *forms: tuple[Any, ...]) -> None:
    """Teach numba a function of lanes. Where a form takes a float, `emit` gets it spread over the lanes."""

    def typer(first, second=None, third=None):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        return result if tuple(kind for kind in (first, second, third) if kind is not None) in forms else None

    type_callable(function)(lambda context: typer)
    for form in forms:
        lower_builtin(function, *form)(
            lambda _, builder, __, values: emit(builder, *(_widen(builder, v) for v in values))
        )


def _choose(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _compare(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(comparison, a, b)


def _fold(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, lanes: Any) -> Any:
        for half in (4, 2, 1):
            lanes = combine(builder, lanes, _shuffle(builder, lanes, [lane ^ half for lane in range(WIDTH)]))
        return builder.extract_element(lanes, ir.IntType(32)(0))

    return emit


def _emit_root(builder: Any, lanes: Any) -> Any:
    kind = ir.FunctionType(_LANES.vector, [_LANES.vector])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{WIDTH}f64"), [lanes])


_PAIRS = ((_LANES, _LANES), (_LANES, types.float64), (types.float64, _LANES))
_define(operator.add, _LANES, ir.IRBuilder.fadd, *_PAIRS)
_define(operator.sub, _LANES, ir.IRBuilder.fsub, *_PAIRS)
_define(operator.mul, _LANES, ir.IRBuilder.fmul, *_PAIRS)
_define(operator.truediv, _LANES, ir.IRBuilder.fdiv, *_PAIRS)
_define(operator.le, _MASK, _compare("<="), *_PAIRS)
_define(operator.ge, _MASK, _compare(">="), *_PAIRS)
_define(operator.and_, _MASK, ir.IRBuilder.and_, (_MASK, _MASK))
_define(larger, _LANES, _choose(">"), *_PAIRS)
_define(smaller, _LANES, _choose("<"), *_PAIRS)
_define(where, _LANES, ir.IRBuilder.select, *((_MASK, *pair) for pair in _PAIRS))
_define(spread, _LANES, lambda builder, lanes: lanes, (types.float64,))
_define(root, _LANES, _emit_root, (_LANES,))
_define(total, types.float64, _fold(ir.IRBuilder.fadd), (_LANES,))
_define(largest, types.float64, _fold(_choose(">")), (_LANES,))
_define(as_bits, types.int64, lambda b, mask: b.zext(b.bitcast(mask, ir.IntType(WIDTH)), ir.IntType(64)), (_MASK,))
_define(lowest_bit, types.int64, lambda builder, bits: builder.cttz(bits, cgutils.true_bit), (types.int64,))


def _holds_lanes(array: Any) -> bool:
    return isinstance(array, types.Array) and (array.dtype, array.ndim, array.layout) == (types.float64, 1, "C")


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    start = context.cast(builder, values[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        for index in (start, builder.add(start, start.type(WIDTH - 1))):
            cgutils.do_boundscheck(context, builder, index, builder.extract_value(array.shape, 0))
    return builder.bitcast(builder.gep(array.data, [start]), _LANES.vector.as_pointer())


type_callable(load)(lambda context: lambda array, start: _LANES if _holds_lanes(array) else None)
type_callable(store)(lambda context: lambda array, start, lanes: types.none if _holds_lanes(array) else None)


@lower_builtin(load, types.Array, types.Integer)
def _emit_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, signature, values), align=8)


@lower_builtin(store, types.Array, types.Integer, _LANES)
def _emit_store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    builder.store(values[2], _address(context, builder, signature, values), align=8)
    return context.get_dummy_value()
