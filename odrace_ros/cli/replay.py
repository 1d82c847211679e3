import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from odrace_ros.cli._output import Json, progress_bar, show
from odrace_ros.errors import InputError


def command(
    folder: Annotated[Path, typer.Argument(help="A run's result folder.", metavar="DIR")],
    start: Annotated[
        float | None, typer.Option("--from", help="The hour to start at; by default the run's end is shown.")
    ] = None,
    seconds: Annotated[float, typer.Option(help="Robot time to show.")] = 120,
    speed: Annotated[float, typer.Option(help="Times real time.")] = 10,
    out: Annotated[
        Path | None, typer.Option(help="A .gif, or a .png or .pdf still. By default a GIF in DIR.", metavar="FILE")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace --out if it exists.")] = False,
    as_json: Json = False,
) -> None:
    """Animate a stretch of a run: robots, light or items, and infrared links."""
    from odrace_ros.results.result import Result
    from odrace_ros.study.frames import can_simulate
    from odrace_ros.study.index import INDEX, RUNS
    from odrace_ros.study.replay import replay, stretch_of

    if (folder / INDEX).exists():
        raise InputError(f"{folder} is a study. Replay one of its runs, in {folder / RUNS}")
    if out and out.exists() and not overwrite:
        raise InputError(f"{out} exists. Choose another --out, or add --overwrite")
    result = Result(folder)
    stretch = stretch_of(result.manifest.cycle, start, seconds, speed)
    out = out or folder / f"replay-{stretch.cycles.start}-{stretch.cycles.stop}-x{speed:g}.gif"
    with redirect_stdout(sys.stderr), progress_bar(len(stretch.cycles)) as progress:  # A task file may print.
        frames = replay(result, out, stretch, progress=progress)
    source = "simulation" if can_simulate(result) else "recording"
    show(as_json, {"out": str(out), "frames": frames, "source": source}, f"{out}: {frames} frames from the {source}")
