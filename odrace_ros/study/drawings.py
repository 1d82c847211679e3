"""Figures of single runs: the best network, and who passed genomes to whom."""

import re
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import MaxNLocator

from odrace_ros.simulation.controllers import BEST, Controller
from odrace_ros.study.figures import MAX_PANELS, Plots, grid_of, wrapped
from odrace_ros.study.index import describe
from odrace_ros.study.style import BLUE, GREY, INK, VERMILION
from odrace_ros.study.tables import Tables

MAX_NUMBERED = 6  # With more robots, the counts do not fit in their squares.


def best_networks(tables: Tables) -> Figure | None:
    saved = tables.runs[[(result.folder / BEST).exists() for result in tables.results]].dropna(subset="score")
    best = saved.groupby("task", sort=False)["score"].idxmax().head(MAX_PANELS)
    if best.empty:
        return None
    figure, axes = grid_of(len(best), min(len(best), 3), 3.6)
    for plot, run in zip(axes, best, strict=True):
        row = tables.runs.loc[run]
        _draw_network(plot, tables.results[run].controller)
        rest = describe({factor: row[factor] for factor in tables.factors if factor != "task"})
        plot.set_title(f"{wrapped(row['task'], 30)}\n{wrapped(rest, 30)}, seed {row['seed']}", fontsize=8)
    keys = [Line2D([], [], color=colour) for colour in (BLUE, VERMILION)]
    figure.legend(keys, ["positive weight", "negative weight"], loc="outside lower center", ncols=2)
    return figure


def input_names(anatomy: str) -> list[str]:
    """From the name of an anatomy, such as `light(8, 0.5 m, 90 deg) -> wheels`, so that no task file has to be run."""
    names = []
    for source, sensors in re.findall(r"(\w+)\(([^,]+),", anatomy):
        count = int(sensors) if sensors.isdigit() and int(sensors) in range(1, 9) else 0
        bearings = [360 * sensor / count for sensor in range(count)] or map(float, sensors.split("/"))
        names += [f"{source.replace('_', ' ')} {180 - (180 - bearing) % 360:.0f}°" for bearing in bearings]
    return [*names, "energy"]


def _draw_network(plot: Axes, controller: Controller) -> None:
    genes, inputs = controller.best["genes"], input_names(controller.anatomy)
    outputs = ["left", "right", "gripper"][: 2 + controller.anatomy.endswith("gripper")]
    hidden = len(genes["bias"]) - len(outputs)
    places = np.array(
        [
            *((0, y) for y in np.linspace(1, 0, len(inputs))),
            *((1, y) for y in np.linspace(1, 0, len(outputs) + 2)[1:-1]),
            *((0.5 + 0.12 * (n % 2), y) for n, y in enumerate(np.linspace(1.1, -0.1, hidden + 2)[1:-1] + 0.04)),
        ]
    )
    straight: list[tuple[Any, str, float]] = []
    for source, target, weight in zip(genes["source"], genes["target"], genes["weight"], strict=True):
        start, end = places[source], places[len(inputs) + target]
        colour, width = BLUE if weight > 0 else VERMILION, 0.1 + 1.3 * abs(weight) / controller.network.max_weight
        if source < len(inputs):
            straight.append(((start, end), colour, width))
        elif source == len(inputs) + target:
            plot.plot(start[0], start[1] + 0.028, "o", markersize=9, color="none", mec=colour, mew=width)
        else:
            shape: Any = {"arrowstyle": "-|>", "connectionstyle": "arc3,rad=0.25", "mutation_scale": 7, "shrinkB": 5}
            plot.add_patch(FancyArrowPatch(start, end, color=colour, linewidth=width, zorder=2.5, **shape))
    if straight:
        segments, colours, widths = zip(*straight, strict=True)
        plot.add_collection(LineCollection(segments, colors=colours, linewidths=widths, alpha=0.6))
    plot.plot(*places[: len(inputs)].T, "s", color=GREY, markersize=3, zorder=3)
    plot.plot(*places[len(inputs) :].T, "o", color="white", markeredgecolor=INK, markersize=8, zorder=3)
    for name, (x, y) in zip(inputs + outputs, places, strict=False):
        side: Any = {"x": 1.08, "ha": "left", "size": 7} if x else {"x": -0.05, "ha": "right", "size": 6}
        plot.text(y=y, s=name, va="center", in_layout=False, **side)
    plot.set(xlim=(-0.6, 1.42), ylim=(-0.04, 1.14 if hidden > 8 else 1.04))
    plot.set_axis_off()


def median_runs(plots: Plots) -> list[int]:
    """For each cell that the figures show, the run with the median score."""
    cells = [runs for panel in plots.panels for _, runs in plots.cells(plots.tables.runs, panel)]
    return [runs.sort_values("score", kind="stable").index[(len(runs) - 1) // 2] for runs in cells[:MAX_PANELS]]


def genome_flow(plots: Plots, runs: list[int], transfers: pd.DataFrame) -> Figure:
    columns = min(len(runs), 3 if len(plots.levels) % 3 == 0 else 4)
    figure, axes = grid_of(len(runs), columns, {1: 2.8, 2: 2.6, 3: 2.1, 4: 1.85}[columns], margin=0.2)
    if columns == 1:
        figure.set_figwidth(3.2)
    for plot, run in zip(axes, runs, strict=True):
        row, robots = plots.tables.runs.loc[run], plots.tables.results[run].settings.robots
        own = transfers[(transfers["run"] == run) & transfers["sender"].between(0, robots - 1)]
        counts = np.zeros((robots, robots), int)
        counts[own["sender"], own["receiver"]] = own["broadcast"] + own["cloned"]
        image = plot.imshow(counts, cmap="Blues", vmin=0, vmax=max(counts.max(), 1), interpolation="none")
        if robots > MAX_NUMBERED:
            figure.colorbar(image, shrink=0.7)
        else:
            for (sender, receiver), count in np.ndenumerate(counts):
                colour = "white" if count > 0.55 * counts.max() else INK
                text = "" if sender == receiver else f"{count / 1000:.0f}k" if count >= 10_000 else str(count)
                plot.text(receiver, sender, text, ha="center", va="center", size=6, color=colour, in_layout=False)
        for axis in (plot.xaxis, plot.yaxis):
            axis.set_major_locator(MaxNLocator(MAX_NUMBERED, integer=True, min_n_ticks=1))
        plot.tick_params(length=0)
        plot.spines[:].set_visible(False)
        panel = describe({factor: row[factor] for factor in plots.held})
        plot.set_title(f"{wrapped(panel, 26)}\n{wrapped(plots.name(row[plots.factor]), 26)}", fontsize=7.5)
    figure.supxlabel("Receiving robot")
    figure.supylabel("Sending robot")
    return figure
