"""Each kind of node at real time, with 5 robots and with 50: its share of a core, and its peak memory."""

import argparse
import math
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.processes import emulated, odrace, started

NODES = "odrace_ros.nodes."
SETTLING_SECONDS = 2


def cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def peak_mb(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def nodes_under(launcher: int) -> dict[str, list[psutil.Process]]:
    kinds = defaultdict(list)
    for child in psutil.Process(launcher).children():
        kinds[child.cmdline()[2].removeprefix(NODES)].append(child)
    return kinds


def measure(title: str, robots: int, seconds: float, sign: Path, *arguments: object) -> None:
    """From when the file `sign` appears in the result folder, which shows that the robots run."""
    log = sign.parent.with_suffix(".log")
    with (
        log.open("w") as output,
        started(*arguments, "--out", sign.parent, stdout=subprocess.DEVNULL, stderr=output) as launcher,
    ):
        while not sign.exists():
            time.sleep(0.1)
            if launcher.poll() is not None:
                sys.exit(log.read_text())
        time.sleep(SETTLING_SECONDS)
        kinds = nodes_under(launcher.pid)
        before = {kind: cpu_seconds(processes) for kind, processes in kinds.items()}
        time.sleep(seconds)
        for kind, processes in kinds.items():
            share, peak = (cpu_seconds(processes) - before[kind]) / seconds, max(map(peak_mb, processes))
            print(f"| {title} | {robots} | {kind} | {len(processes)} | {share:.1%} | {peak:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", type=int, nargs="+", default=[5, 50])
    parser.add_argument("--seconds", type=float, default=10, help="of each measurement")
    options = parser.parse_args()
    print("| Command | Robots | Node | Processes | Of a core, together | Peak MB, largest |\n|---|--:|---|--:|--:|--:|")
    for robots in options.robots:
        size, seconds = 3 * math.sqrt(robots / 5), options.seconds
        with TemporaryDirectory() as name:
            folder, often = Path(name), "--set=record.checkpoint_seconds=5"
            swarm = ["swarm", f"--robots={robots}", f"--set=arena.size={size}", often]
            measure("`swarm`", robots, seconds, folder / "arena" / "checkpoint.msgpack.gz", *swarm, "--speed=1")
            odrace("generate", robots, robots * 8 // 5, "--seed=77", "--out", folder / "tasks.yaml")
            mission = ["mission", folder / "tasks.yaml", f"--arena={size}", "--speed=1"]
            measure("`mission`", robots, seconds, folder / "mission" / "instance.yaml", *mission)
            with emulated(folder / "ports", f"--robots={robots}", f"--size={size}") as fleet:
                real = ["swarm", "--body=epuck", f"--fleet={fleet}", often]
                measure("`swarm --body epuck`", robots, seconds, folder / "fleet" / "series.csv.gz", *real)


if __name__ == "__main__":
    main()
