from pathlib import Path
from typing import Annotated

import typer

from odrace_ros.cli._output import Json, show


def command(
    paths: Annotated[list[Path], typer.Argument(help="Runs, studies, or folders that hold them.", metavar="DIR...")],
    out: Annotated[
        Path | None, typer.Option(help="By default report/, in DIR if there is just one.", metavar="DIR")
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(help="Compare this factor's levels; variant and arm by default.")
    ] = None,
    against: Annotated[str | None, typer.Option(help="Compare only with this level, such as odneat.")] = None,
    pair: Annotated[list[str] | None, typer.Option(help="Compare only these two levels.", metavar="A,B")] = None,
    as_json: Json = False,
) -> None:
    """Write a page of plots and statistics, with its figures as PNG and PDF and its tables as CSV."""
    from odrace_ros.errors import InputError
    from odrace_ros.study import load, write_report

    pairs = [[level.strip() for level in text.split(",")] for text in pair or []]
    if any(len(levels) != 2 for levels in pairs):
        raise InputError("--pair takes two levels with a comma between, such as racing,odneat")
    tables = load(*paths)
    home = paths[0] if len(paths) == 1 and paths[0].is_dir() else Path()
    page = write_report(tables, out or home / "report", by or (), against, pairs)
    facts = {"report": str(page), "runs": len(tables.runs), "factors": tables.factors, "notes": tables.notes}
    show(as_json, facts, "\n".join([*tables.notes, f"Open {page}"]))
