from dataclasses import dataclass
from typing import Annotated

import numba
import numpy as np
import pytest

from odrace_ros.compiled.bundle import Bundle
from odrace_ros.compiled.compiler import Compiler
from odrace_ros.compiled.records import Array, Record, blank, record

TALLY = record(total="f8")


@dataclass(frozen=True)
class Sheet(Bundle):
    tally: Annotated[Record, numba.from_dtype(TALLY)]
    rows: Annotated[Array, numba.int16[::1]]
    cells: Annotated[Array, numba.float64[::1, :]]


def add_up(sheet):
    for row in sheet.rows:
        sheet.tally.total += sheet.cells[row, 1:].sum() + sheet.cells[row, len(sheet.rows)] + sheet.cells[-1, 0]
        sheet.cells[row, 0] = sheet.rows[-1]


def new_sheet(order="F"):
    return Sheet(blank(TALLY), np.array([3, 0], np.int16), np.arange(15.0).reshape(5, 3).copy(order))


def test_compiled_code_reads_and_writes_what_python_does():
    plain, compiled = new_sheet(), new_sheet()
    add_up(plain)
    numba.njit(pipeline_class=Compiler)(add_up)(compiled)
    assert compiled.tally.total == plain.tally.total == (21 + 11 + 12) + (3 + 2 + 12)
    assert (compiled.cells == plain.cells).all()


def test_an_array_of_another_layout_is_refused():
    with pytest.raises(AssertionError):
        new_sheet("C")
