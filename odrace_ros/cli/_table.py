"""The live table of a swarm."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.live import Live
from rich.markup import escape
from rich.table import Table

from odrace_ros.settings import CYCLES_PER_HOUR, PERIOD, robot_name

FRAME_LINES = 8
PLAIN_SECONDS = 10.0

Status = dict[str, Any]


def headline(status: Status, cycles: int) -> str:
    hours = f"{status['cycle'] / CYCLES_PER_HOUR:.3f} of {cycles / CYCLES_PER_HOUR:g} h"
    return f"{hours}, {status['speed']:.1f} times real time"


def reason_of(row: Status) -> str:
    """Why a robot is not running."""
    return ", ".join(row.get("holds") or ["absent"])


def table_of(status: Status, cycles: int, most_rows: int) -> Table:
    robots = status["robots"]
    hidden = f"and {len(robots) - most_rows} more robots" if len(robots) > most_rows else None
    table = Table("robot", title=headline(status, cycles), caption=hidden, box=box.SIMPLE_HEAD)
    for name in ("energy", "fitness", "age (s)", "controllers", "received", "clonings"):
        table.add_column(name, justify="right")
    for row in robots[:most_rows]:
        note = " (no node)" if not row["live"] else "" if row["present"] else f" ({escape(reason_of(row))})"
        counts = (row["age"] * PERIOD, row["controllers"], row["genomes_received"], row["clonings"])
        cells = [f"{row['energy']:.1f}", f"{row['fitness']:.3f}", *(f"{count:,.0f}" for count in counts)]
        table.add_row(robot_name(row["robot"]) + note, *cells, style="dim" if note else None)
    return table


@contextmanager
def live_table(cycles: int) -> Iterator[tuple[Callable[[Status], object], Callable[[str], object]]]:
    """Yields functions that show a status and a line, on standard error. Off a terminal, a table comes now and then."""
    console, shown = Console(stderr=True), -math.inf

    def table(status: Status) -> Table:
        return table_of(status, cycles, max(console.height - FRAME_LINES, 1))

    def log(line: str) -> None:
        console.print(line, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def print_now_and_then(status: Status) -> None:
        nonlocal shown
        if shown == -math.inf:
            shown = time.monotonic()
        elif time.monotonic() - shown >= PLAIN_SECONDS:
            shown = time.monotonic()
            console.print(table(status))

    if not sys.stderr.isatty():
        yield print_now_and_then, log
        return
    with Live("Starting the nodes", console=console, auto_refresh=False, redirect_stdout=False) as live:
        live.refresh()
        yield lambda status: live.update(table(status), refresh=True), log
