"""What every verb prints: a summary for people, or one JSON object for programs."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object on standard output, and nothing else.")]


def show(as_json: bool, facts: Mapping[str, Any], summary: str) -> None:
    print(json.dumps(facts, allow_nan=False) if as_json else summary)


@contextmanager
def progress_bar(total: int, hidden: bool = False) -> Iterator[Callable[[int], object]]:
    """Yields a function to call with the amount done. The bar, with the time left, shows on a terminal only."""
    if hidden or not sys.stderr.isatty():
        yield int
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        bar = progress.add_task("", total=total)
        yield lambda done: progress.update(bar, completed=done)
