"""Eight emulated e-pucks on two launchers, with 30 ms of latency: late cycles and ungated exchanges, for each gate."""

import argparse
import math
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.processes import emulated, started
from odrace_ros.fleet.log import read_log
from odrace_ros.results.result import Result
from odrace_ros.settings import PERIOD

GATES = ("proximity", "range_bearing", "tracker")
COLUMNS = (
    "robot cycles",
    "cycles late or missed",
    "late on the link",
    "packets passed",
    "genomes passed",
    "genomes heard",
    "ungated",
    "beyond true range",
)
# The record holds a pose or a reading up to a few cycles before the gate uses it.
LOOK_BACK = 6


def rehearse(gate: str, folder: Path, options: argparse.Namespace) -> Result:
    """The camera films in every mode, to know who was really in range. Only the tracker gate goes by it."""
    lab = [f"--robots={options.robots}", "--hosts=2", f"--gate={gate}", "--camera", f"--latency={options.latency}"]
    with ExitStack() as stack:
        fleet = stack.enter_context(emulated(folder / "ports", *lab))
        swarm = ["swarm", "--body=epuck", f"--fleet={fleet}", f"--hours={options.minutes / 60}"]
        swarm += [f"--variant={options.variant}"] + [f"--processes={options.processes}"] * bool(options.processes)
        output = stack.enter_context((folder / "output.txt").open("w"))
        hosts = [
            stack.enter_context(started(*swarm, "--host", host, "--out", folder / host, stdout=output, stderr=output))
            for host in ("host_0", "host_1")
        ]
        if any(host.wait() for host in hosts):
            sys.exit((folder / "output.txt").read_text())
    return Result(folder / "host_0")


def apart(first: dict[str, Any], second: dict[str, Any]) -> float:
    return math.dist(first["pose"][:2], second["pose"][:2]) if first["pose"] and second["pose"] else math.inf


def is_warranted(result: Result, sender: int, theirs: list[Any], own: list[Any]) -> bool:
    """Whether the robots' raw reports meet the gate's condition, judged without the gate's code."""
    infrared = result.settings.infrared
    if result.manifest.gate == "tracker":
        return any(apart(one, other) <= infrared.range for one in theirs for other in own)
    if result.manifest.gate == "range_bearing":
        return any(sender in report["sensed"]["near"] for report in own)
    return all(any(max(r["sensed"]["onboard"][:8]) > infrared.close for r in reports) for reports in (theirs, own))


def measure(result: Result) -> list[str]:
    reports: dict[int, list[Any]] = defaultdict(list)
    late_at_first: dict[int, int] = {}
    walls, passed, genomes, ungated, beyond = [], 0, 0, 0, 0
    for line in read_log(result.folder, "report", "cycle"):
        if line["kind"] == "report":
            if line["sensed"]:
                reports[line["robot"]] = [*reports[line["robot"]][1 - LOOK_BACK :], line]
            if walls:
                late_at_first.setdefault(line["robot"], line["late_cycles"])
            continue
        walls.append(line["wall"])
        genomes += line["genomes"]
        for sender, listener in line["passed"]:
            passed += 1
            ungated += not is_warranted(result, sender, reports[sender], reports[listener])
            beyond += apart(reports[sender][-1], reports[listener][-1]) > result.settings.infrared.range
    due = result.settings.robots * (round((walls[-1] - walls[0]) / PERIOD) + 1)
    late = sum(reports[robot][-1]["late_cycles"] - first for robot, first in late_at_first.items())
    # A genome that an agent counts and the gate did not pass came by another way.
    ungated += max(result.genomes_received - genomes, 0)
    shares = [f"{100 * part / max(whole, 1):.2f}%" for part, whole in ((due - result.robot_steps, due), (late, due))]
    tail = [f"{100 * part / max(passed, 1):.2f}%" for part in (ungated, beyond)]
    return [f"{due:,}", *shares, f"{passed:,}", f"{genomes:,}", f"{result.genomes_received:,}", *tail]


def row(root: Path, options: argparse.Namespace, gate: str) -> str:
    (root / gate).mkdir(parents=True)
    return "| " + " | ".join([f"`{gate}`", *measure(rehearse(gate, root / gate, options))]) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--gates", nargs="+", choices=GATES, default=GATES)
    parser.add_argument("--together", action="store_true", help="run the gates at the same time")
    parser.add_argument("--variant", default="racing-ppc-norem", help="this one sends genomes and whole populations")
    parser.add_argument("--robots", type=int, default=8)
    parser.add_argument("--latency", type=float, default=0.03)
    parser.add_argument("--processes", type=int, help="for each launcher's agents, as in `odrace swarm`")
    parser.add_argument("--keep", type=Path, help="a new folder for the results")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(len(GATES) if options.together else 1) as pool:
        rows = list(pool.map(partial(row, options.keep or Path(scratch), options), options.gates))
    print("| gate | " + " | ".join(COLUMNS) + " |\n" + "|---" * (len(COLUMNS) + 1) + "|", *rows, sep="\n")


if __name__ == "__main__":
    main()
