"""How much of its score a controller from `odrace run` keeps in Gazebo. Run it with Gazebo's Python."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import odrace_ros
from odrace_ros.settings import load_settings
from odrace_ros.simulation.spec import Spec
from odrace_ros.swarm import run_swarm
from odrace_ros.tasks.definition import BUILTIN


def kept(task: str, options: argparse.Namespace, scratch: Path) -> str:
    """Both bodies get the same seed, and so the same start."""
    evolved = odrace_ros.run(task=task, hours=20, seed=options.seed, out=scratch / task)
    settings = {"task": task, "hours": options.hours, "seed": options.seed + 1, "controller": str(evolved.folder)}
    results = (
        odrace_ros.run(**settings),
        run_swarm(Spec.of(load_settings(None, settings)), scratch / f"{task}-2", "gazebo"),
    )
    arena, gazebo = (np.mean(result.score_by_hour) for result in results)
    return f"| {task} | {arena:,.0f} | {gazebo:,.0f} | {gazebo / arena:.0%} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=BUILTIN, default=list(BUILTIN))
    parser.add_argument("--hours", type=float, default=0.25, help="for which five robots are scored")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Task | Score in the arena | In Gazebo | Kept |\n|---|--:|--:|--:|")
    with TemporaryDirectory() as scratch:
        for task in options.tasks:
            print(kept(task, options, Path(scratch)), flush=True)


if __name__ == "__main__":
    main()
