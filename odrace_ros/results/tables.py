"""The time series and the event log as CSV, and the score that comes from the series."""

import math
import warnings
from typing import Any, TextIO

import numpy as np

from odrace_ros.compiled.records import Array
from odrace_ros.odneat.state import EVENT_NAMES
from odrace_ros.settings import CYCLES_PER_HOUR, Settings
from odrace_ros.simulation.logbook import SAMPLE

SERIES, EVENTS = "series.csv.gz", "events.csv.gz"
COLUMNS = SAMPLE.names or ()
HEADERS = {SERIES: ",".join(["hour", *COLUMNS]) + "\n", EVENTS: "hour,cycle,robot,event,peer,genome,value\n"}
_SAMPLE_ROW = ",".join(["%.6f", *("%d" if SAMPLE[name].kind == "i" else "%.10g" for name in COLUMNS)]) + "\n"


def series_rows(samples: Array) -> str:
    return "".join([_SAMPLE_ROW % (row[0] / CYCLES_PER_HOUR, *row) for row in samples.tolist()])


def event_rows(events: Array) -> str:
    """A peer or genome of -1 is none."""
    return "".join(
        [
            f"{cycle / CYCLES_PER_HOUR:.6f},{cycle},{robot},{EVENT_NAMES[kind]},{peer},{genome},{value:.6g}\n"
            for cycle, robot, kind, peer, genome, value in events.tolist()
        ]
    )


def last_tenth(cycles: int) -> int:
    """The cycle from which the final score counts."""
    return cycles - max(cycles // 10, 1)


def next_sample(settings: Settings, cycle: int) -> int:
    """The first cycle after this one at whose start every robot gives a row to the series."""
    every = settings.record.sample_cycles or CYCLES_PER_HOUR
    marks = (cycle - cycle % every + every, last_tenth(settings.cycles), settings.cycles)
    return min(mark for mark in marks if mark > cycle)


def scores(series: TextIO, cycles: int) -> dict[str, Any]:
    """Reward per robot-hour, in each hour and over the last tenth. Time that a robot spent frozen does not count."""
    wanted = [1 + COLUMNS.index(name) for name in ("robot", "cycle", "earned", "cycles_run")]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "loadtxt: input contained no data")  # A run stopped at once has no rows.
        rows = np.loadtxt(series, delimiter=",", skiprows=1, usecols=wanted, ndmin=2)
    rows = rows[np.lexsort((rows[:, 1], rows[:, 0]))]
    marks = [last_tenth(cycles), *range(0, cycles, CYCLES_PER_HOUR), cycles]
    totals = np.zeros((2, len(marks)))
    for own in np.split(rows, np.flatnonzero(np.diff(rows[:, 0])) + 1):
        totals += [np.interp(marks, np.r_[0, own[:, 1]], np.r_[0, own[:, column]]) for column in (2, 3)]

    def rate(start: int, end: int) -> float | None:
        earned, ran = totals[:, end] - totals[:, start]
        return round(float(earned / ran) * CYCLES_PER_HOUR, 6) if ran else None

    hours = math.ceil(cycles / CYCLES_PER_HOUR)
    return {"score": rate(0, -1), "score_by_hour": [rate(hour + 1, hour + 2) for hour in range(hours)]}
