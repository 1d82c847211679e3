"""A swarm over ROS 2: how many times real time it runs at, and what its processes hold in memory."""

import argparse
import os
import signal
import time
from contextlib import suppress
from itertools import pairwise
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from odrace_ros.settings import PERIOD, Settings
from odrace_ros.simulation.spec import Spec
from odrace_ros.swarm import run_swarm
from odrace_ros.swarm.simulated import BODIES
from odrace_ros.swarm.supervisor import Status

ENDLESS_HOURS = 10_000
SOAK_ROWS = 10


class Reading(NamedTuple):
    seconds: float
    cycle: int
    cpu_seconds: float
    body_mb: float
    agents_mb: float
    """Of the largest process that hosts agents."""
    hosts: int


def take_reading(seconds: float, cycle: int) -> Reading:
    children = psutil.Process().children(recursive=True)
    body, agents = (
        [child.memory_info().rss / 1e6 for child in children if f"odrace_ros.nodes.{node}" in child.cmdline()]
        for node in ("body", "agent")
    )
    cpu_seconds = sum(sum(child.cpu_times()[:2]) for child in children)
    return Reading(seconds, cycle, cpu_seconds, max(body), max(agents), len(agents))


def measure(arguments: argparse.Namespace, robots: int, seconds: float) -> list[Reading]:
    """Readings for so many seconds from the first cycle on. The arena keeps the paper's density of robots."""
    arena = {"size": 3 * (robots / 5) ** 0.5}
    spec = Spec.of(Settings(task=arguments.task, robots=robots, hours=ENDLESS_HOURS, arena=arena))
    readings: list[Reading] = []
    start = time.monotonic()

    def done() -> bool:
        return len(readings) > 1 and readings[-1].seconds - readings[0].seconds >= seconds

    def watch(status: Status) -> None:
        if not done():
            readings.append(take_reading(time.monotonic() - start, status["cycle"]))
            if done():
                os.kill(os.getpid(), signal.SIGINT)

    with TemporaryDirectory() as folder, suppress(KeyboardInterrupt):
        run_swarm(spec, folder, arguments.body, processes=arguments.processes, speed=arguments.speed, progress=watch)
    if not done():
        raise KeyboardInterrupt
    return readings


def cells(first: Reading, last: Reading) -> str:
    cycles = last.cycle - first.cycle
    speed, cpu = cycles * PERIOD / (last.seconds - first.seconds), (last.cpu_seconds - first.cpu_seconds) / cycles
    return f"{speed:.1f} | {cpu * 1000:.2f} | {last.body_mb:.0f} | {last.agents_mb:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--body", choices=BODIES, default="arena")
    parser.add_argument("--robots", type=int, nargs="+", default=[5, 50])
    parser.add_argument("--task", default="phototaxis")
    parser.add_argument("--processes", type=int)
    parser.add_argument("--speed", type=float, default=0, help="the most times real time; 0 is no limit")
    parser.add_argument("--seconds", type=float, default=40, help="of wall time for each swarm")
    parser.add_argument("--soak", type=float, metavar="MINUTES", help="run so long, with a row for each tenth")
    arguments = parser.parse_args()

    when = "Minute" if arguments.soak else "Start (s)"
    print(f"| Body | Robots | Agent processes | {when} | Times real time | CPU ms a cycle | Body MB | Agent MB |")
    print("|---|" + "--:|" * 7, flush=True)
    for robots in arguments.robots:
        readings = measure(arguments, robots, arguments.soak * 60 if arguments.soak else arguments.seconds)
        parts = SOAK_ROWS if arguments.soak else 1
        marks = sorted({readings[(len(readings) - 1) * part // parts] for part in range(parts + 1)})
        for first, last in pairwise(marks):
            moment = (last.seconds - marks[0].seconds) / 60 if arguments.soak else first.seconds
            print(f"| {arguments.body} | {robots} | {last.hosts} | {moment:.1f} | {cells(first, last)}", flush=True)


if __name__ == "__main__":
    main()
