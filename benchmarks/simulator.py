"""The fast simulator beside Enki, in robot-steps a CPU-second. Needs g++ and Enki (Debian and Ubuntu: libenki-dev)."""

import argparse
import math
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import odrace_ros
from benchmarks.processes import odrace
from odrace_ros.settings import cycles_in, load_settings
from odrace_ros.settings.evolution import VARIANTS
from odrace_ros.simulation.simulator import Simulator
from odrace_ros.simulation.spec import Spec

TASKS = ("phototaxis", "foraging", "concurrent-foraging")
ENKI_STEPS = 200_000


def build_enki(folder: Path) -> Path:
    source, program = Path(__file__).with_name("enki_baseline.cpp"), folder / "enki"
    if subprocess.run(["g++", "-O2", "-std=c++17", source, "-lenki", "-o", program]).returncode:
        sys.exit("The baseline did not build. On Debian or Ubuntu: apt install g++ libenki-dev")
    return program


def enki_rate(program: Path, robots: int) -> float:
    return float(subprocess.check_output([program, str(robots), str(ENKI_STEPS // robots)]))


def our_rate(**settings: Any) -> float:
    """Of a whole `odrace_ros.run`: setting up, evolution, exchange and writing the result folder."""
    started = time.process_time()
    return odrace_ros.run(**settings).robot_steps / (time.process_time() - started)


def against_enki(options: argparse.Namespace, scratch: Path) -> None:
    enki = build_enki(scratch)
    cases = [("phototaxis", 5, variant) for variant in VARIANTS]
    cases += [
        (task, 5, variant) for task in TASKS[1:] for variant in ("champion", "racing-ppc-norem", "racing-ppc-rem")
    ]
    cases += [(task, 50, variant) for task in TASKS for variant in ("champion", "racing-ppc-norem")]
    print("| Task | Robots | Variant | Million steps a CPU-second | Enki | Times Enki |\n|---|--:|---|--:|--:|--:|")
    for task, robots, variant in cases:
        hours = options.hours * 5 / robots
        settings = {"task": task, "robots": robots, "variant": variant, "hours": hours}
        pairs = [(our_rate(seed=seed, **settings), enki_rate(enki, robots)) for seed in range(options.seeds)]
        ours, theirs = (median(rates) for rates in zip(*pairs, strict=True))
        print(
            f"| {task} | {robots} | {variant} | {ours / 1e6:.1f} | {theirs / 1e6:.2f} | {ours / theirs:.0f} |",
            flush=True,
        )


def loop_cost(robots: int, hours: float, **settings: Any) -> float:
    """Nanoseconds a robot-step at the paper's density, without setting up and saving, which flatter the ratio."""
    density = {"robots": robots, "arena.size": 3 * math.sqrt(robots / 5)}
    simulator = Simulator(Spec.of(load_settings(None, settings | density)))
    started = time.process_time()
    simulator.run_to(cycles_in(hours))
    return (time.process_time() - started) * 1e9 / (robots * cycles_in(hours))


def scaling(options: argparse.Namespace, scratch: Path) -> None:
    """Every size runs for the same robot time, so that all are at the same stage of learning."""
    print("| Task | Variant | ns a robot-step, 10 robots | 100 | 1,000 | 1,000 over 10 |\n|---|---|--:|--:|--:|--:|")
    for task, variant in product(TASKS[:2], ("champion", "racing-ppc-norem")):
        costs = [
            median(
                loop_cost(robots, options.hours / 200, task=task, variant=variant, seed=seed) for seed in range(seeds)
            )
            for robots, seeds in ((10, 9), (100, 3), (1000, 3))
        ]
        cells = " | ".join(f"{cost:.0f}" for cost in costs)
        print(f"| {task} | {variant} | {cells} | {costs[2] / costs[0]:.2f} |", flush=True)


def footprint(options: argparse.Namespace, scratch: Path) -> None:
    print("| `odrace run` | Wall seconds | Peak MB | Result MB |\n|---|--:|--:|--:|")
    churning = ("--variant", "racing-ppc-rem", "--task", "concurrent-foraging")
    cases = {
        "first start, with an empty cache": (("--hours", 0.001), {"XDG_CACHE_HOME": str(scratch / "cache")}),
        "later start": (("--hours", 0.001), {}),
        **{f"champion, {hours:g} h": (("--hours", hours), {}) for hours in (options.hours, 10 * options.hours)},
        **{f"racing-ppc-rem, {h:g} h": ((*churning, "--hours", h), {}) for h in (options.hours, 10 * options.hours)},
    }
    for number, (name, (arguments, environment)) in enumerate(cases.items()):
        out = scratch / f"run-{number}"
        cost = odrace("run", *arguments, "--out", out, **environment)
        size = sum(path.stat().st_size for path in out.rglob("*")) / 1e6
        print(f"| {name} | {cost.seconds:.1f} | {cost.peak_mb:.0f} | {size:.1f} |", flush=True)


PARTS = {part.__name__: part for part in (against_enki, scaling, footprint)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--hours", type=float, default=100, help="for 5 robots; 50 robots run a tenth of it")
    parser.add_argument("--seeds", type=int, default=3, help="each figure is their median")
    options = parser.parse_args()
    for task in TASKS:
        odrace_ros.run(task=task, hours=0.001)
    with TemporaryDirectory() as scratch:
        for part in options.parts:
            PARTS[part](options, Path(scratch))
            print()


if __name__ == "__main__":
    main()
