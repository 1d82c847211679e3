import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from odrace_ros.cli._output import Json, progress_bar, show
from odrace_ros.errors import InputError

SECONDS, SPEED = 120, 10
MISSION_GIF_SECONDS = 30


def command(
    folder: Annotated[Path, typer.Argument(help="The result folder of a run or a mission.", metavar="DIR")],
    start: Annotated[
        float | None, typer.Option("--from", help="The hour to start at; by default the run's end is shown.")
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(help=f"Robot time to show; {SECONDS} by default, and all of a mission.")
    ] = None,
    speed: Annotated[
        float | None, typer.Option(help=f"Times real time; {SPEED} by default, and more for a long mission.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A .gif, or a .png or .pdf still. By default a GIF in DIR.", metavar="FILE")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace --out if it exists.")] = False,
    as_json: Json = False,
) -> None:
    """Animate a stretch of a run (robots, light or items, and infrared links), or a mission."""
    from odrace_ros.mission.record import MISSION, MissionResult
    from odrace_ros.results.result import Result
    from odrace_ros.settings import PERIOD
    from odrace_ros.study.frames import is_simulated
    from odrace_ros.study.index import INDEX, RUNS
    from odrace_ros.study.mission import replay_mission
    from odrace_ros.study.replay import replay, stretch_of

    if (folder / INDEX).exists():
        raise InputError(f"{folder} is a study. Replay one of its runs, in {folder / RUNS}")
    if out and out.exists() and not overwrite:
        raise InputError(f"{out} exists. Choose another --out, or add --overwrite")
    if (folder / MISSION).exists():
        mission = MissionResult.read(folder)
        draw, cycles, source = partial(replay_mission, mission, folder), mission.cycles, "recording"
        seconds = cycles * PERIOD if seconds is None else seconds
        usual_speed = max(SPEED, cycles * PERIOD // MISSION_GIF_SECONDS)
    else:
        result = Result(folder)
        draw, cycles, usual_speed = partial(replay, result), result.manifest.cycle, SPEED
        source = "simulation" if is_simulated(result) else "recording"
    speed = usual_speed if speed is None else speed
    stretch = stretch_of(cycles, start, SECONDS if seconds is None else seconds, speed)
    out = out or folder / f"replay-{stretch.cycles.start}-{stretch.cycles.stop}-x{speed:g}.gif"
    with redirect_stdout(sys.stderr), progress_bar(len(stretch.cycles)) as progress:  # A task file may print.
        frames = draw(out, stretch, progress=progress)
    show(as_json, {"out": str(out), "frames": frames, "source": source}, f"{out}: {frames} frames from the {source}")
