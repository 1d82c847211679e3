import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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
from odrace_ros.cli._fleet import FleetFile, Host
from odrace_ros.cli._output import Json, show
from odrace_ros.errors import InputError

if TYPE_CHECKING:
    from odrace_ros.nodes.domain import Domain
    from odrace_ros.swarm.physical import FleetRun

Body = Annotated[str, typer.Option(help="arena, gazebo, webots or epuck.")]
Ports = Annotated[list[str] | None, typer.Option("--port", help="A real e-puck's port; give it once for each robot.")]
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
    ports: Ports = None,
    fleet: FleetFile = None,
    host: Host = None,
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
    from odrace_ros.folders import new_folder
    from odrace_ros.nodes.domain import Domain
    from odrace_ros.results.resuming import prepare
    from odrace_ros.swarm.simulated import checked_options, run_swarm

    overrides = overrides_of(
        assignments, task=task, variant=variant, robots=robots, hours=hours, seed=seed, controller=controller
    )
    if body == "epuck":
        from odrace_ros.swarm.physical import FleetRun

        if gui or speed not in (None, "1"):
            raise InputError("real robots run in real time, with no window: leave out --speed and --gui")
        real: dict[str, Any] = {"file": fleet, "ports": ports or (), "host": host, "timeout": timeout}
        with redirect_stdout(sys.stderr):
            run = FleetRun.plan(config, overrides, out, resume, processes=processes, **real)
        return _run_fleet(run, as_json)
    if ports or fleet or host:
        raise InputError("--port, --fleet and --host are for real robots: add --body epuck")
    options: dict[str, Any] = {"speed": speed or int(gui), "gui": gui, "timeout": timeout, "processes": processes}
    with redirect_stdout(sys.stderr):  # A task file may print.
        spec = prepare(config, overrides, out, resume)
    checked_options(spec, body, **options)
    with Domain() as domain:
        folder = out or new_folder(spec.task.name)
        with _watching(domain, folder, spec.settings.cycles, "--body", body) as (progress, log):
            result = run_swarm(spec, folder, body, resume, domain=domain, progress=progress, log=log, **options)
    show_result(as_json, result)


def _run_fleet(run: "FleetRun", as_json: bool) -> None:
    host, lead = run.station.host, run.station.fleet.hosts[0]
    words = ["--body", "epuck", *["--host", host] * bool(host)]
    with run.domain() as domain:
        folder = run.open_folder()
        with _watching(domain, folder, run.spec.settings.cycles, *words) as (progress, log):
            result = run.run(folder, domain, progress, log)
    if result:
        show_result(as_json, result)
    else:
        show(as_json, {"finished": True, "out": str(folder), "result_host": lead}, f"Done. The result is on {lead}.")


@contextmanager
def _watching(domain: "Domain", folder: Path, cycles: int, *words: str) -> Iterator[Any]:
    from odrace_ros.cli._table import live_table

    print(domain.advice, file=sys.stderr)
    with resumable(folder, "swarm", *words), live_table(cycles) as table:
        yield table
