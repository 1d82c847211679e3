"""The raw record of an experiment. Each start and each hour opens a new file, and none is ever cut back."""

import gzip
import json
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from odrace_ros.results.journal import Journal
from odrace_ros.settings import PERIOD

FOLDER = "log"
FILE_SECONDS = 3600.0
FLUSH_SECONDS = 2.0


class Log:
    def __init__(self, result: Path) -> None:
        self._folder = result / FOLDER
        self._folder.mkdir(exist_ok=True)
        self._open()

    def _open(self) -> None:
        last = max((int(path.name.partition(".")[0]) for path in _files(self._folder)), default=0)
        self._journal = Journal(self._folder / f"{last + 1:06}.jsonl.gz", header='{"kind":"file","version":1}\n')
        self._opened = self._flushed = time.monotonic()

    def add(self, kind: str, cycle: int, **facts: Any) -> None:
        line = {"kind": kind, "wall": round(time.time(), 3), "cycle": cycle, "seconds": round(cycle * PERIOD, 1)}
        self._journal.write(json.dumps(line | facts, separators=(",", ":")) + "\n")

    def flush_if_due(self) -> None:
        if time.monotonic() - self._flushed >= FLUSH_SECONDS:
            self.flush()
        if self._flushed - self._opened >= FILE_SECONDS:
            self._open()

    def flush(self) -> None:
        self._journal.flush()
        self._flushed = time.monotonic()


def _files(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9]" * 6 + ".jsonl.gz"))


def read_log(result: str | Path, *kinds: str) -> Iterator[dict[str, Any]]:
    """The lines of these kinds, or all. A file that a power cut has torn is read up to the tear."""
    for path in _files(Path(result) / FOLDER):
        with suppress(EOFError, gzip.BadGzipFile, zlib.error), gzip.open(path, "rt", encoding="utf-8") as file:
            for line in map(json.loads, file):
                if line["kind"] in kinds or not kinds:
                    yield line
