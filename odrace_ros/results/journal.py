"""Files that only grow: gzipped text, which pandas reads as it is."""

import gzip
import io
import os
from pathlib import Path
from typing import TextIO

from odrace_ros.errors import InputError
from odrace_ros.files import naming

BUFFER_BYTES = 1 << 20


class Journal:
    """Each flush appends a whole gzip member. Resuming cuts the file back to the length that the checkpoint noted."""

    def __init__(self, path: Path, length: int = 0, header: str = "") -> None:
        self.path, self.length = path, length
        self._buffer = io.StringIO()
        if length and (not path.exists() or path.stat().st_size < length):
            raise InputError(f"{path} is missing, or shorter than at the checkpoint")
        if path.exists():
            os.truncate(path, length)
        if not length:
            self.write(header)

    def write(self, text: str) -> None:
        self._buffer.write(text)
        if self._buffer.tell() > BUFFER_BYTES:
            self.flush()

    def flush(self) -> int:
        """Returns the length of the file, all of which is now on the disk."""
        if text := self._buffer.getvalue():
            member = gzip.compress(text.encode(), compresslevel=1, mtime=0)
            with naming(self.path), self.path.open("ab") as file:
                file.truncate(self.length)  # A full disk may have cut the last member short.
                file.write(member)
                file.flush()
                os.fsync(file.fileno())
            self.length += len(member)
            self._buffer = io.StringIO()
        return self.length


def open_journal(path: Path, length: int) -> TextIO:
    """The first `length` bytes as text. What follows them may have been cut off by a crash."""
    with path.open("rb") as file:
        return gzip.open(io.BytesIO(file.read(length)), "rt", encoding="utf-8")
