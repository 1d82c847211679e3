"""`odrace plan`: solve an MPDA instance, or score a plan for it."""

import signal
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from odrace_ros.cli._output import Json, show
from odrace_ros.errors import InputError

DEFAULT_SECONDS = 5.0


def command(
    instance: Annotated[str, typer.Argument(help="A .yaml, .csv, .dat or .txt file, or instances/wildfire.")],
    solver: Annotated[str, typer.Option(help="de-eda-ls, de-eda, eda, de-rand or de-best.")] = "de-eda-ls",
    seed: Annotated[int, typer.Option(help="The seed of the search.")] = 0,
    seconds: Annotated[float | None, typer.Option(help=f"Search this long; {DEFAULT_SECONDS:g} by default.")] = None,
    evaluations: Annotated[int | None, typer.Option(help="Score this many plans, which repeats exactly.")] = None,
    score: Annotated[Path | None, typer.Option(metavar="PLAN.json", help="Score this plan, with no search.")] = None,
    max_crew: Annotated[int | None, typer.Option(help="Send at most this many vehicles to one task.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder for the plan and its charts.")] = None,
    as_json: Json = False,
) -> None:
    """Plan which vehicle goes to which growing task, and in what order."""
    from odrace_ros import mpda
    from odrace_ros.folders import claim
    from odrace_ros.mpda import output

    if sum(option is not None for option in (seconds, evaluations, score)) > 1:
        raise InputError("give only one of --seconds, --evaluations and --score")
    stop = mpda.Stop(DEFAULT_SECONDS if seconds is None and evaluations is None else seconds, evaluations)
    problem = mpda.read_instance(instance)
    if max_crew is not None:
        problem = replace(problem, max_crew=max_crew)
    if out:
        claim(out)
    if score:
        schedule = mpda.read_plan(score, problem)
    else:
        signal.signal(signal.SIGTERM, lambda *_: stop.trip())  # A batch job that runs out of time keeps its plan.
        schedule = mpda.solve(problem, stop, seed, solver, on_improvement=_Progress())
    # Neither a closed pipe nor a full disk may cost the other copy of the result.
    try:
        if out:
            output.write_folder(out, schedule)
    finally:
        show(as_json, output.facts(schedule), output.summary(schedule))


class _Progress:
    """Says once that there is a plan to stop at."""

    said = False

    def __call__(self, makespan: float) -> None:
        if not self.said:
            self.said = True
            print(f"odrace: first makespan {makespan:.6g}; Ctrl-C stops and keeps the best plan.", file=sys.stderr)
