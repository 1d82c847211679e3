"""Wall time of the paper's main study with one job and with two, and of its report."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import odrace
from odrace_ros.study import load


def seconds_of(*arguments: object) -> float:
    return odrace(*arguments).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30, help="for each of the 12 cells")
    parser.add_argument("--hours", type=float, default=100)
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()
    size = ("--seeds", options.seeds, "--hours", options.hours)
    with TemporaryDirectory() as scratch:
        seconds_of("study", "main", "--seeds", 1, "--hours", 0.001, "--out", Path(scratch, "compiling"))
        folders = {jobs: Path(scratch, str(jobs)) for jobs in options.jobs}
        times = {jobs: seconds_of("study", "main", *size, "--jobs", jobs, "--out", folders[jobs]) for jobs in folders}
        first = options.jobs[0]
        again = seconds_of("study", "main", *size, "--out", folders[first])
        report = seconds_of("report", folders[first])
        if len({tuple(load(folder).runs["digest"]) for folder in folders.values()}) > 1:
            sys.exit("the digests differ with the number of jobs")
    print(f"| {12 * options.seeds} runs of {options.hours:g} h | wall seconds | speed-up |\n|---|---|---|")
    for jobs, seconds in times.items():
        print(f"| `study --jobs {jobs}` | {seconds:.1f} | {times[first] / seconds:.2f} |")
    print(f"| `study`, with nothing left to do | {again:.1f} | |\n| `report` | {report:.1f} | |")


if __name__ == "__main__":
    main()
