"""A mission's replay: its tasks as they grow and shrink, and where each vehicle is heading."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from odrace_ros.mission.pilot import Duty
from odrace_ros.mission.record import MissionResult
from odrace_ros.results.recording import Frame
from odrace_ros.study.frames import recorded
from odrace_ros.study.painter import Painter, discs, lines
from odrace_ros.study.replay import PIXELS, TITLE_LETTERS, Stretch, animate
from odrace_ros.study.style import GREEN, GREY, INK, ORANGE, STYLE, VERMILION

KEY = (("demand", ORANGE), ("task done", GREEN), ("vehicle lost", VERMILION))
NAME_LETTERS = 16


def replay_mission(
    result: MissionResult, folder: Path, out: Path, stretch: Stretch, progress: Callable[[int], object] = int
) -> int:
    """Returns the number of frames. The stretch's last cycle is always among them: it shows how the mission ended."""
    spec, cycles = result.spec, sorted({*stretch.cycles, stretch.cycles.stop - 1})
    most = max((max(frame["demands"]) for frame in result.frames(folder)), default=0) or 1
    title = f"{spec.name}, {result.body}, seed {spec.seed}"[:TITLE_LETTERS]
    with matplotlib.rc_context(STYLE):
        layers = [partial(_tasks, result, most), partial(_vehicles, result)]
        painter = Painter(spec.floor.arena.size, spec.floor.robot.radius, title, PIXELS, layers, KEY)
        return animate(recorded(result.frames(folder), cycles), painter, out, stretch.milliseconds, progress)


def _tasks(result: MissionResult, most: float, plot: Axes, frame: Frame) -> Iterable[Artist]:
    """The ring is the service radius. The disc's area is the demand, and fills the ring at the mission's largest."""
    demands, radius = np.array(frame["demands"]), result.spec.floor.service_radius
    tasks = result.tasks[: len(demands)]
    sites = np.array([(task["x"], task["y"]) for task in tasks])
    yield discs(plot, sites[demands == 0], radius, facecolors=GREEN, alpha=0.15)
    yield discs(plot, sites[demands > 0], radius, facecolors="none", edgecolors=ORANGE, linewidths=0.7)
    yield discs(plot, sites, radius * np.sqrt(demands / most), facecolors=ORANGE, alpha=0.6)
    for task, demand in zip(tasks, demands, strict=True):
        name, colour = task["name"][:NAME_LETTERS], INK if demand else GREY
        yield plot.text(task["x"], task["y"] + radius, name, color=colour, size=6, ha="center", va="bottom")


def _vehicles(result: MissionResult, plot: Axes, frame: Frame) -> Iterable[Artist]:
    trips, lost = [], []
    for pose, duty, order in zip(frame["poses"], frame["duties"], frame["orders"], strict=True):
        if duty == Duty.LOST:
            lost.append(pose[:2])
        elif duty == Duty.TRAVELLING:
            task = next(result.tasks[task] for task in order if frame["demands"][task])
            trips.append([pose[:2], (task["x"], task["y"])])
    yield lines(plot, trips, colors=GREY, linewidths=0.5, linestyles=":")
    yield discs(plot, lost, 1.7 * result.spec.floor.robot.radius, facecolors=VERMILION)
