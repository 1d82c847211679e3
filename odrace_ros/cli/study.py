import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from odrace_ros.cli._experiment import Set, overrides_of
from odrace_ros.cli._output import Json, progress_bar, show

LOG_SECONDS = 30
FAILURES_SHOWN = 10


def command(
    config: Annotated[str, typer.Argument(help="A study file, or a packaged one: main, cloning or pressure.")],
    out: Annotated[Path, typer.Option(help="The study's folder. Its finished runs are not done again.", metavar="DIR")],
    jobs: Annotated[int | None, typer.Option(help="Runs at a time; one a core by default.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="Run on this Dask cluster.", metavar="ADDRESS")] = None,
    seeds: Annotated[str | None, typer.Option(help="In place of the file's: a count, or a range as in 30-59.")] = None,
    hours: Annotated[float | None, typer.Option(help="Robot time of each run, in place of the file's.")] = None,
    body: Annotated[str | None, typer.Option(help="In place of the file's: fast, arena, gazebo or webots.")] = None,
    assignments: Set = None,
    as_json: Json = False,
) -> None:
    """Run a grid of experiments, on this machine's cores or a Dask cluster."""
    from odrace_ros.study.runner import run_study
    from odrace_ros.yamls import parse_yaml

    try:
        with redirect_stdout(sys.stderr):  # A task file may print.
            outcome = run_study(
                config,
                out,
                jobs=jobs,
                scheduler=scheduler,
                set=overrides_of(assignments, hours=hours),
                seeds=seeds and parse_yaml(seeds, "--seeds"),
                body=body,
                progress=progress_bar if sys.stderr.isatty() else _progress_lines,
            )
    except KeyboardInterrupt:
        print("odrace: stopped. The same command goes on from here.", file=sys.stderr)
        raise typer.Exit(130) from None
    failures = outcome.failures
    for run in list(failures)[:FAILURES_SHOWN]:
        print(f"odrace: failed: {run}: {failures[run]}", file=sys.stderr)
    ran, earlier = outcome.runs - outcome.reused - len(failures), outcome.earlier and str(outcome.earlier)
    lines = [f"{outcome.runs} runs: {ran} done now, {outcome.reused} done before, {len(failures)} failed"]
    if earlier:
        lines.append(f"Earlier runs that are no part of this study stay in the folder, listed in {earlier}")
    lines.append(f"Next: odrace report {shlex.quote(str(out))}")
    facts = {"runs": outcome.runs, "ran": ran, "reused": outcome.reused, "failures": failures}
    show(as_json, facts | {"earlier": earlier, "out": str(out)}, "\n".join(lines))
    raise typer.Exit(1 if failures else 0)


@contextmanager
def _progress_lines(total: int) -> Iterator[Callable[[int], object]]:
    """For a batch job's log, where a bar cannot be drawn."""
    started = logged = time.monotonic()

    def log(done: int) -> None:
        nonlocal logged
        if time.monotonic() - logged >= LOG_SECONDS:
            logged = time.monotonic()
            left = timedelta(seconds=round((logged - started) * (total - done) / done))
            print(f"odrace: {done} of {total} runs, {left} left", file=sys.stderr, flush=True)

    yield log
