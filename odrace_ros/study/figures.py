"""Curves and box plots: a colour for each level of the compared factor, and a panel for each cell of the others."""

import math
from collections.abc import Iterator
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from odrace_ros.study.index import describe
from odrace_ros.study.measures import MEASURES, VARIANT_ORDER
from odrace_ros.study.style import DASHES, INK, PAGE_INCHES, PALETTE
from odrace_ros.study.tables import Tables

MAX_PANELS = 24
MAX_LEVELS = len(PALETTE)
Cells = list[tuple[Any, pd.DataFrame]]


def wrapped(text: object, width: int) -> str:
    return fill(str(text), width, max_lines=3, placeholder="…")


def grid_of(count: int, columns: int, height: float, margin: float = 0.45) -> tuple[Figure, list[Axes]]:
    """As wide as a page, or for a single panel as a column and a half."""
    rows = math.ceil(count / columns)
    figure = Figure((PAGE_INCHES if columns > 1 else 4.8, rows * height + margin), layout="constrained")
    grid = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(grid[place]) for place in range(count)]


class Plots:
    def __init__(self, tables: Tables, factor: str) -> None:
        self.tables, self.factor = tables, factor
        self.levels = tables.levels[factor][:MAX_LEVELS]
        others = [other for other in tables.factors if other != factor]
        self.held = [other for other in others if len(tables.levels[other]) > 1] or others[:1]
        cells = tables.runs[self.held].drop_duplicates()
        self.panels: list[dict[str, Any]] = cells.head(MAX_PANELS).to_dict("records")
        self.complete = len(cells) <= MAX_PANELS and len(tables.levels[factor]) <= MAX_LEVELS

    def cells(self, table: pd.DataFrame, panel: dict[str, Any]) -> Iterator[tuple[Any, pd.DataFrame]]:
        """The table's rows for each level that has some in this panel."""
        within = table[(table[self.held] == pd.Series(panel, dtype=object)).all(axis=1)]
        for level in self.levels:
            if len(rows := within[within[self.factor] == level]):
                yield level, rows

    def name(self, level: Any) -> str:
        return describe({self.factor: level})

    def _place(self, level: Any) -> int:
        """A variant keeps its colour from one study to the next."""
        return (VARIANT_ORDER if self.factor == "variant" else self.levels).index(level) % MAX_LEVELS

    def _panels(self, table: pd.DataFrame, measure: str, height: float) -> tuple[Figure, list[tuple[Axes, Cells]]]:
        filled = [(panel, cells) for panel in self.panels if (cells := list(self.cells(table, panel)))]
        columns = 2 if len(filled) == 4 else min(len(filled), 3) or 1
        figure, axes = grid_of(len(filled), columns, height if columns > 1 else height * 1.3)
        first_of_task: dict[Any, Axes] = {}
        for plot, (panel, _) in zip(axes, filled, strict=True):
            plot.set_title(wrapped(describe(panel), 96 // max(columns, 2)))
            plot.grid(axis="y")
            plot.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
            if (first := first_of_task.setdefault(panel.get("task"), plot)) is not plot:
                plot.sharey(first)
        for plot in axes[::columns]:
            plot.set_ylabel(MEASURES[measure].label)
        return figure, [(plot, cells) for plot, (_, cells) in zip(axes, filled, strict=True)]

    def over_time(self, measure: str) -> Figure:
        bands = self.tables.bands
        figure, panels = self._panels(bands[bands["measure"] == measure], measure, 1.95)
        lines = {}
        for plot, cells in panels:
            for level, rows in cells:
                place = self._place(level)
                colour, dashes = PALETTE[place], DASHES[self.levels.index(level) % len(DASHES)]
                plot.fill_between(rows["hour"], rows["low"], rows["high"], color=colour, alpha=0.16, linewidth=0)
                (lines[level],) = plot.plot(rows["hour"], rows["mean"], color=colour, linestyle=dashes, linewidth=1.2)
            plot.set(xlim=(0, max(rows["hour"].max() for _, rows in cells)), xlabel="Robot time (h)")
        shown = [level for level in self.levels if level in lines]
        names = [wrapped(self.name(level), 30) for level in shown]
        room = int(figure.get_figwidth() * 15 / (7 + max(map(len, "\n".join(names).split("\n")), default=0)))
        columns = math.ceil(len(names) / math.ceil(len(names) / room)) if names else 1
        figure.legend([lines[level] for level in shown], names, loc="outside upper center", ncols=columns)
        return figure

    def final(self, measure: str) -> Figure:
        figure, panels = self._panels(self.tables.runs.dropna(subset=measure), measure, 2.2)
        for plot, cells in panels:
            for position, (level, rows) in enumerate(cells):
                _box(plot, position, rows[measure].to_numpy(), PALETTE[self._place(level)])
            names = [wrapped(level, 22) for level, _ in cells]
            crowded = len(names) * (max(map(len, names)) + 1) > 105 / max(min(len(panels), 3), 1.5)
            slant: Any = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
            plot.set_xticks(range(len(cells)), names, **slant)
            plot.set(xlim=(-0.6, len(cells) - 0.4), xlabel="" if self.factor in ("variant", "arm") else self.factor)
        return figure


def _box(plot: Axes, position: int, values: np.ndarray, colour: str) -> None:
    line = {"color": colour, "linewidth": 0.8}
    plot.boxplot(
        values,
        positions=[position],
        widths=0.6,
        patch_artist=True,
        manage_ticks=False,
        showfliers=False,
        showcaps=False,
        boxprops={"facecolor": colour + "30", "edgecolor": colour, "linewidth": 0.8},
        whiskerprops=line,
        medianprops={"color": INK, "linewidth": 1.2},
    )
    spread = np.linspace(-0.22, 0.22, len(values) + 2)[1:-1]
    plot.plot(position + spread, values, "o", color=colour, markersize=2.2, markeredgewidth=0, alpha=0.85)
