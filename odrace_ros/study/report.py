"""One self-contained page, with its figures as PNG and PDF and its tables as CSV beside it."""

import base64
import io
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from odrace_ros import __version__
from odrace_ros.files import spreadsheet_cell, write_text
from odrace_ros.folders import claim
from odrace_ros.settings import flatten
from odrace_ros.study.choice import compared_factors
from odrace_ros.study.drawings import best_networks, genome_flow, median_runs
from odrace_ros.study.figures import MAX_LEVELS, MAX_PANELS, Plots
from odrace_ros.study.index import describe
from odrace_ros.study.measures import MEASURES
from odrace_ros.study.statistics import ALPHA
from odrace_ros.study.style import STYLE
from odrace_ros.study.tables import Tables

PAGE, MARK = "report.html", ".odrace-report"
DPI = 220
OVER_TIME = ("score", "fitness", "rate_fitness", "age", "churn", "links")
FINAL = ("score", "fitness", "rate_fitness", "rsd")
CURVE = "Lines are means over runs, and bands their 95% confidence intervals."
BOXES = "At the end of each run. A dot is a run; boxes show the median and quartiles."
NETWORK = (
    "The best controller of each task's highest-scoring run. A line's width shows its weight. "
    "Sensors are named by their bearing, left positive."
)
FLOW = (
    "New genomes taken from a broadcast, and genomes sent in clonings, in the run with the median score of its cell. "
    "Each panel has its own colour scale."
)


class Picture(NamedTuple):
    section: str
    name: str
    caption: str
    png: str
    inches: float


def write_report(
    tables: Tables, out: str | Path, by: str | Sequence[str] = (), against: Any = None, pairs: Sequence[Any] = ()
) -> Path:
    """Returns the page. `by`, `against` and `pairs` are as in `Tables.compare`."""
    folder = Path(out)
    comparisons = tables.compare(by=by, against=against, pairs=pairs)
    plots = Plots(tables, compared_factors(tables.choose(by, against, pairs), tables.levels)[0])
    typical = median_runs(plots)
    transfers = tables.transfers(typical)
    _clear(folder)
    sheets = {"runs": tables.runs.reset_index(), "summary": tables.summary, "curves": tables.bands}
    for name, table in (sheets | {"comparisons": comparisons, "transfers": transfers}).items():
        write_text(folder / "tables" / f"{name}.csv", as_csv(table))
    with matplotlib.rc_context(STYLE):
        pictures = [_save(folder / "figures", *drawn) for drawn in _figures(plots, typical, transfers)]
    write_text(folder / PAGE, _page(plots, pictures, comparisons))
    return folder / PAGE


def _clear(folder: Path) -> None:
    """A report replaces an earlier report, and nothing else."""
    claim(folder, MARK)
    (folder / MARK).touch()
    for part in ("figures", "tables"):
        (folder / part).mkdir(exist_ok=True)
    for name in ("best_network", *(f"{kind}_{name}" for kind in ("curve", "final") for name in MEASURES)):
        for suffix in ("png", "pdf"):
            (folder / "figures" / f"{name}.{suffix}").unlink(missing_ok=True)


def as_csv(table: pd.DataFrame) -> str:
    texts = {name: table[name].map(spreadsheet_cell) for name in table.select_dtypes(exclude="number")}
    return table.assign(**texts).to_csv(index=False, lineterminator="\r\n")


def _figures(plots: Plots, typical: list[int], transfers: pd.DataFrame) -> Iterator[tuple[str, str, str, Figure]]:
    for name in plots.tables.measures:
        if name in OVER_TIME:
            yield name, f"curve_{name}", CURVE, plots.over_time(name)
        if name in FINAL and len(plots.tables.runs) > 1:
            yield name, f"final_{name}", BOXES, plots.final(name)
    if networks := best_networks(plots.tables):
        yield "network", "best_network", NETWORK, networks
    yield "flow", "genome_flow", FLOW, genome_flow(plots, typical, transfers)


def _save(folder: Path, section: str, name: str, caption: str, figure: Figure) -> Picture:
    figure.set_dpi(DPI)
    layout: Any = figure.get_layout_engine()
    layout.execute(figure)
    figure.set_layout_engine(None)  # Or each format would draw the figure twice, and lay it out again.
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=DPI)
    (folder / f"{name}.png").write_bytes(png.getvalue())
    figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
    return Picture(section, name, caption, base64.b64encode(png.getvalue()).decode(), figure.get_figwidth())


def _number(value: float) -> str:
    if math.isnan(value):
        return "–"
    return (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}").replace("-", "−")


def _shared_settings(tables: Tables) -> dict[str, Any]:
    first, *others = (flatten(result.settings.model_dump(mode="json")) for result in tables.results)
    return {key: value for key, value in first.items() if all(other.get(key) == value for other in others)}


def _page(plots: Plots, pictures: list[Picture], comparisons: pd.DataFrame) -> str:
    tables, notes = plots.tables, list(plots.tables.notes)
    if not plots.complete:
        notes.append(f"Figures show the first {MAX_PANELS} panels and {MAX_LEVELS} levels. The tables have all.")
    if {"fitness", "rate_fitness"} <= set(tables.measures):
        notes.append("Fitness is an energy level in some variants and a reward rate in others. Compare them by score.")
    named = [factor for factor in tables.factors if factor == plots.factor or factor in plots.held]
    environment = Environment(
        loader=PackageLoader("odrace_ros.study"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["number"] = _number
    environment.filters["held"] = lambda row: describe({key: row[key] for key in named if key != row["by"]})
    manifests = [result.manifest for result in tables.results]
    return environment.get_template("report.html.j2").render(
        title=tables.title or (tables.results[0].folder.name if len(manifests) == 1 else "Results"),
        runs=len(manifests),
        bodies=sorted({manifest.body for manifest in manifests}),
        codes=sorted({code for manifest in manifests for code in manifest.code}),
        notes=notes,
        measures={name: MEASURES[name] for name in tables.measures},
        factors=named,
        pictures=pictures,
        summary=tables.summary.sort_values(plots.held, key=_in_order(tables), kind="stable").to_dict("records"),
        comparisons=comparisons.to_dict("records"),
        settings=_shared_settings(tables),
        alpha=ALPHA,
        version=__version__,
    )


def _in_order(tables: Tables) -> Any:
    return lambda column: column.map(tables.levels[column.name].index)
