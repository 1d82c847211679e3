import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from odrace_ros.cli._experiment import (
    Config,
    Controller,
    Hours,
    Out,
    Resume,
    Robots,
    Seed,
    Set,
    Task,
    Variant,
    overrides_of,
    resumable,
    show_result,
)
from odrace_ros.cli._output import Json, progress_bar

Debug = Annotated[bool, typer.Option("--debug", help="Run the task file uncompiled, so that breakpoints work.")]


def command(
    config: Config = None,
    task: Task = None,
    variant: Variant = None,
    robots: Robots = None,
    hours: Hours = None,
    seed: Seed = None,
    controller: Controller = None,
    assignments: Set = None,
    out: Out = None,
    resume: Resume = False,
    debug: Debug = False,
    as_json: Json = False,
) -> None:
    """Run one experiment in the fast simulator, with no ROS."""
    from odrace_ros.experiment import run_spec
    from odrace_ros.folders import new_folder
    from odrace_ros.results.resuming import prepare

    overrides = overrides_of(
        assignments, task=task, variant=variant, robots=robots, hours=hours, seed=seed, controller=controller
    )
    with redirect_stdout(sys.stderr if as_json else sys.stdout):  # A task file may print.
        spec = prepare(config, overrides, out, resume)
        folder = out or new_folder(spec.task.name)
        with resumable(folder, "run"), progress_bar(spec.settings.cycles, hidden=debug) as progress:
            result = run_spec(spec, folder, resume, debug, progress)
    show_result(as_json, result)
