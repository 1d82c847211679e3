"""How much of the attainable score is back after a fault, from a study such as `champion-faults-foraging`."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from odrace_ros import Result
from odrace_ros.study import load

WINDOW_HOURS = 2
GOAL = 0.8


def scores_after_fault(result: Result) -> np.ndarray:
    """Of the robots that the fault struck, in each window of hours after it."""
    fault, series = result.settings.changes[0], result.series
    struck = series if fault.robots is None else series[series["robot"].isin(fault.robots)]
    earned = struck.groupby("hour")["earned"].mean()
    return np.diff(earned[np.arange(fault.hour, result.settings.hours + 1, WINDOW_HOURS)]) / WINDOW_HOURS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("attainable", nargs="+", metavar="FAULT=SCORE", help="from benchmarks.offline: wheel=7500")
    options = parser.parse_args()
    attainable = {fault: float(score) for fault, score in (pair.split("=") for pair in options.attainable)}
    tables, shares = load(options.study), defaultdict(list)
    for arm, result in zip(tables.runs["arm"], tables.results, strict=True):
        shares[arm].append(scores_after_fault(result) / attainable[arm.split("-")[0]])
    print(f"| Arm | Median share, by {WINDOW_HOURS} h | Runs that reached {GOAL:.0%} |\n|---|---|--:|")
    for arm, runs in shares.items():
        medians = ", ".join(f"{share:.0%}" for share in np.median(runs, axis=0))
        print(f"| {arm} | {medians} | {(np.max(runs, axis=1) >= GOAL).sum()} of {len(runs)} |")


if __name__ == "__main__":
    main()
