import shlex
import sys
from contextlib import redirect_stdout
from typing import Annotated, Any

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
    show_result,
)
from odrace_ros.cli._output import Json
from odrace_ros.errors import InputError, OdraceError

Body = Annotated[str, typer.Option(help="arena, gazebo or webots.")]
Speed = Annotated[
    str | None,
    typer.Option(help="The most times real time to run at; max by default, and 1 with --gui.", metavar="X|max"),
]
Gui = Annotated[bool, typer.Option("--gui", help="Open the window of Gazebo or Webots.")]
Processes = Annotated[
    int | None, typer.Option(help="How many processes host the agents; by default one a robot, up to 8 robots.")
]
Timeout = Annotated[float, typer.Option(help="Go on without a node that is silent for so many seconds.")]


def command(
    config: Config = None,
    body: Body = "arena",
    speed: Speed = None,
    gui: Gui = False,
    task: Task = None,
    variant: Variant = None,
    robots: Robots = None,
    hours: Hours = None,
    seed: Seed = None,
    controller: Controller = None,
    assignments: Set = None,
    out: Out = None,
    resume: Resume = False,
    processes: Processes = None,
    timeout: Timeout = 10.0,
    as_json: Json = False,
) -> None:
    """Run one experiment over ROS 2, with an odNEAT node for each robot."""
    from odrace_ros.cli._table import live_table
    from odrace_ros.nodes.domain import Domain
    from odrace_ros.results.result import CHECKPOINT
    from odrace_ros.results.resuming import prepare
    from odrace_ros.results.writer import new_folder
    from odrace_ros.swarm.simulated import checked_options, run_swarm

    overrides = overrides_of(
        assignments, task=task, variant=variant, robots=robots, hours=hours, seed=seed, controller=controller
    )
    options: dict[str, Any] = {"speed": speed or int(gui), "gui": gui, "timeout": timeout, "processes": processes}
    with redirect_stdout(sys.stderr):  # A task file may print.
        spec = prepare(config, overrides, out, resume)
    checked_options(spec, body, **options)
    with Domain() as domain:
        folder = out or new_folder(spec.task.name)
        again = f"Continue with: odrace swarm --body {body} --resume --out {shlex.quote(str(folder))}"
        print(domain.advice, file=sys.stderr)
        try:
            with live_table(spec.settings.cycles) as (show, log):
                result = run_swarm(spec, folder, body, resume, domain=domain, progress=show, log=log, **options)
        except KeyboardInterrupt:
            print(f"odrace: stopped. {again}", file=sys.stderr)
            raise typer.Exit(130) from None
        except OdraceError as error:
            if isinstance(error, InputError) or not (folder / CHECKPOINT).exists():
                raise
            raise OdraceError(f"{str(error).rstrip('.')}. {again}") from None
    show_result(as_json, result)
