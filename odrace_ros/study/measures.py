"""What is measured of one run: its course in time, where it ended, and who passed genomes to whom."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from odrace_ros.compiled.records import Array
from odrace_ros.results.result import Result
from odrace_ros.results.tables import EVENTS, SERIES, last_tenth
from odrace_ros.settings import CYCLES_PER_HOUR
from odrace_ros.settings.evolution import VARIANTS

FEWEST_POINTS, MOST_POINTS = 20, 100
LEAST_SPAN = CYCLES_PER_HOUR // 10  # Rates over shorter spans are mostly noise.
# The fitness of these is a rate of reward, not a level of energy. It gets a column of its own, so the two never meet.
RATE_VARIANTS = {"champion"}
VARIANT_ORDER = sorted(VARIANTS, key=RATE_VARIANTS.__contains__)  # The paper's come first.
TOTALS = {"cycles_run": 0, "earned": 0, "controllers": 1}  # With their values at the start.
LEVELS = ("fitness", "age", "links", "hidden")


class Measure(NamedTuple):
    name: str
    unit: str
    meaning: str

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name


MEASURES = {
    "score": Measure("Score", "per robot-hour", "The task's reward, unclamped, whichever controller ran."),
    "fitness": Measure("Fitness", "energy", "The mean virtual energy of each running controller, over the group."),
    "rate_fitness": Measure("Fitness", "reward rate", "The reward rate of each running controller, over the group."),
    "rsd": Measure("Relative deviation", "", "The standard deviation of a group's fitness (energy), over its mean."),
    "age": Measure("Controller age", "h", "How long the running controllers have run, over the group."),
    "churn": Measure("Churn", "per robot-hour", "New controllers put to work."),
    "controllers": Measure("Controllers", "per robot", "All that a robot has put to work."),
    "links": Measure("Network size", "links", "Of the running controllers, over the group."),
    "hidden": Measure("Hidden neurons", "", "Of the running controllers, over the group."),
}


def measure(result: Result) -> tuple[dict[str, Array], dict[str, float]]:
    """The curves, and the final values. Final rates are over the last tenth of the run."""
    cycles = result.manifest.cycle
    series = pd.read_csv(result.journal(SERIES), usecols=["robot", "cycle", *TOTALS, *LEVELS], dtype=float)
    points = min(max(cycles // LEAST_SPAN, FEWEST_POINTS), MOST_POINTS, cycles)
    marks = np.linspace(0, cycles, points + 1).round()
    ends, starts = np.r_[marks[1:], cycles], np.r_[marks[:-1], last_tenth(cycles)]
    values = _of_group(series, starts, ends)
    absent = np.full(len(ends), np.nan)
    if result.settings.variant in RATE_VARIANTS:
        values |= {"rate_fitness": values["fitness"], "fitness": absent, "rsd": absent}
    values = {name: values.get(name, absent) for name in MEASURES}
    curves = {"hour": marks[1:] / CYCLES_PER_HOUR} | {name: column[:-1] for name, column in values.items()}
    final = {name: float(column[-1 if name in ("score", "churn") else -2]) for name, column in values.items()}
    return curves, final


def _of_group(series: pd.DataFrame, starts: Array, ends: Array) -> dict[str, Array]:
    """A robot counts only in the spans in which it ran. Real robots need not give their rows at the same cycles."""
    order = np.lexsort((series["cycle"], series["robot"]))
    columns = {name: series[name].to_numpy()[order] for name in series}
    robots = np.split(np.arange(len(order)), np.flatnonzero(np.diff(columns["robot"])) + 1)

    def at(name: str, cycles: Array) -> Array:
        """A row for each robot. Before its first sample, a level is taken to be the same."""
        first = [columns[name][own[0]] if name in LEVELS and len(own) else TOTALS.get(name, np.nan) for own in robots]
        return np.array(
            [
                np.interp(cycles, np.append(0, columns["cycle"][own]), np.append(start, columns[name][own]))
                for own, start in zip(robots, first, strict=True)
            ]
        )

    ran, earned, replaced = (at(name, ends) - at(name, starts) for name in TOTALS)
    present = ran > 0
    count, hours = present.sum(axis=0), ran.sum(axis=0) / CYCLES_PER_HOUR
    with np.errstate(invalid="ignore", divide="ignore"):
        means = {name: (at(name, ends) * present).sum(axis=0) / count for name in (*LEVELS, "controllers")}
        deviation = np.sqrt(((at("fitness", ends) - means["fitness"]) ** 2 * present).sum(axis=0) / (count - 1))
        return means | {
            "score": earned.sum(axis=0) / hours,
            "churn": replaced.sum(axis=0) / hours,
            "age": means["age"] / CYCLES_PER_HOUR,
            "rsd": np.where(count > 1, deviation / means["fitness"], np.nan),
        }


def transfers_of(result: Result) -> pd.DataFrame:
    """For each sender and receiver: new genomes taken from a broadcast, and genomes sent in clonings."""
    events = pd.read_csv(result.journal(EVENTS), usecols=["robot", "event", "peer", "value"])
    events = events[events["event"].isin(["received", "cloning"])]
    cloning = events["event"] == "cloning"
    passed = {"broadcast": ~cloning, "cloned": events["value"].where(cloning, 0)}
    table = pd.DataFrame({"sender": events["peer"], "receiver": events["robot"], **passed}).astype(int)
    return table.groupby(["sender", "receiver"], as_index=False).sum()
