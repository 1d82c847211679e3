import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from odrace_ros.compiled.lanes import (
    as_bits,
    larger,
    largest,
    load,
    lowest_bit,
    root,
    smaller,
    spread,
    store,
    total,
    where,
)


def everything(values, out, scalar):
    a, b = load(values, 0), load(values, 5)
    mask = (a >= b) & (a <= scalar)
    store(out, 1, where(mask, root(larger(a, 0.0)), smaller(a * b - scalar, b / (spread(2.0) + a * a))))
    return total(a), largest(b), as_bits(mask), lowest_bit(as_bits(mask) | 256)


COMPILED = numba.njit(everything)


@given(arrays(float, 13, elements=st.floats(-1e6, 1e6)), st.floats(-1e6, 1e6))
def test_compiled_lanes_give_the_very_same_numbers_as_numpy(values, scalar):
    plain, fast = np.zeros(10), np.zeros(10)
    assert COMPILED(values, fast, scalar) == everything(values, plain, scalar)
    assert fast.tolist() == plain.tolist()
