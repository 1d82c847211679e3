"""The MPDA planner: plan quality, decoder rate, a large instance, and the DE-EDA paper's Table 2."""

import argparse
import itertools
import resource
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import mannwhitneyu

from odrace_ros.mpda import SOLVERS, Problem, Stop, generate, prepare, read_instance, solve
from odrace_ros.mpda.decoder import decode, new_trace
from odrace_ros.mpda.schedule import as_array

# The search's settings were chosen on other seeds.
GENERATED = ((10, 10), (10, 40), (20, 20), (40, 20), (30, 30), (60, 60))
TABLE_2_EVALUATIONS = 10_000


class Run(NamedTuple):
    problem: Problem
    seed: int
    seconds: float | None = None
    evaluations: int | None = None
    solver: str = SOLVERS[0]


def _makespan(run: Run) -> float:
    stop = Stop(run.seconds, run.evaluations, clock=time.process_time)
    return solve(run.problem, stop, run.seed, run.solver).makespan or np.inf


def _in_workers(function: Callable[[Any], Any], items: Iterable[Any], jobs: int) -> list[Any]:
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        return list(pool.map(function, items))


def _print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def quality(options: argparse.Namespace) -> None:
    files = sorted(options.instances.glob("*.dat")) if options.instances else []
    public = sorted(map(read_instance, files), key=lambda problem: problem.shape)
    problems = [("public", problem) for problem in public]
    problems += [("generated", generate(*shape, seed=1)) for shape in GENERATED[: options.generated]]
    budgets = {f"{count:,} evaluations": (None, count) for count in options.evaluations or []}
    budgets = budgets or {f"{seconds:g} CPU-s": (seconds, None) for seconds in options.seconds}
    seeds = range(options.seeds or 10)
    runs = [Run(problem, seed, *limits) for _, problem in problems for limits in budgets.values() for seed in seeds]
    results = np.reshape(_in_workers(_makespan, runs, options.jobs), (len(problems), len(budgets), len(seeds)))
    rows = [
        ["{} {}x{}".format(origin, *problem.shape), *(f"{c.mean():.3f} ± {c.std():.2f} ({c.min():.3f})" for c in cells)]
        for (origin, problem), cells in zip(problems, results, strict=True)
    ]
    _print_table(f"Makespan of de-eda-ls: mean ± sd (best) of {len(seeds)} seeds", ["Instance", *budgets], rows)


def decoder(options: argparse.Namespace) -> None:
    rows = []
    for size in (5, 10, 20, 30, 60):
        problem = generate(size, size, seed=1)
        # Many different plans, so that the processor cannot learn one plan's branches.
        good = [as_array(problem, solve(problem, Stop(evaluations=20_000), seed).plan) for seed in range(20)]
        plans, trace = np.array(good)[np.random.default_rng(0).integers(len(good), size=1000)], new_trace(problem)
        count, began = 0, time.process_time()
        while (elapsed := time.process_time() - began) < min(options.seconds) / 2:
            count += len(decode(problem.site, trace, plans))
        rows.append([f"{size}x{size}", f"{count / elapsed:,.0f}"])
    _print_table("Decoder, on optimised plans", ["Instance", "Evaluations a CPU-second"], rows)


def _plan_large(seconds: float) -> list[str]:
    began, found = time.monotonic(), []
    result = solve(generate(200, 200, seed=1), Stop(seconds), on_improvement=lambda _: found.append(time.monotonic()))
    elapsed, peak = time.monotonic() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    figures = (seconds, found[0] - began, elapsed, result.history[0][1], result.makespan, peak)
    return [f"{figure:.4g}" for figure in figures]


def large(options: argparse.Namespace) -> None:
    header = ["Budget, s", "First plan, s", "Returns, s", "First makespan", "Last makespan", "Peak MB"]
    rows = [_in_workers(_plan_large, [seconds], 1)[0] for seconds in options.seconds]
    _print_table("200x200 in a new process, with the loading of compiled code", header, rows)


def table2(options: argparse.Namespace) -> None:
    solvers, seeds = ("eda", "de-best", "de-rand", "de-eda", "de-eda-ls"), range(options.seeds or 20)
    instances = list(itertools.product((5, 10), (1, 2, 3)))
    runs = [
        Run(generate(size, size, number, "lab"), seed, None, TABLE_2_EVALUATIONS, solver)
        for (size, number), solver, seed in itertools.product(instances, solvers, seeds)
    ]
    results = np.reshape(_in_workers(_makespan, runs, options.jobs), (len(instances), len(solvers), len(seeds)))
    rows = [
        [f"{size}x{size}, seed {number}", *(_compared(cell, cells[solvers.index("de-eda")]) for cell in cells)]
        for (size, number), cells in zip(instances, results, strict=True)
    ]
    title = f"Table 2: mean ± sd of {len(seeds)} runs; * differs from de-eda (Mann-Whitney, p < 0.05)"
    _print_table(title, ["Instance", *solvers], rows)


def _compared(makespans: np.ndarray, reference: np.ndarray) -> str:
    differs = mannwhitneyu(makespans.round(6), reference.round(6)).pvalue < 0.05
    return f"{makespans.mean():.2f} ± {makespans.std():.2f}" + (" *" if differs else "")


PARTS = {part.__name__: part for part in (quality, decoder, large, table2)}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("instances", nargs="?", type=Path, help="a folder of published .dat instances")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seconds", nargs="+", type=float, default=[2, 10], help="budgets in CPU-seconds")
    parser.add_argument("--evaluations", nargs="+", type=int, help="budgets for quality, in place of seconds")
    parser.add_argument("--generated", type=int, default=len(GENERATED), help="how many generated instances")
    parser.add_argument("--seeds", type=int, help="runs a cell: 10 for quality and 20 for Table 2 by default")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args(arguments)
    if options.instances and not any(options.instances.glob("*.dat")):
        parser.error(f"{options.instances} holds no .dat file")
    prepare()
    for part in options.parts:
        PARTS[part](options)


if __name__ == "__main__":
    main()
