"""Output folders: none that holds a user's files is written to, and none by two programs at once."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from odrace_ros.errors import InputError
from odrace_ros.files import DRAFT


def new_folder(label: str) -> Path:
    """Make a folder under results/ that no other run has."""
    stem, attempts = f"results/{datetime.now():%Y%m%d-%H%M%S}-{label}", count(2)
    folder = Path(stem)
    while True:
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
            return folder
        folder = Path(f"{stem}-{next(attempts)}")


def check_unused(folder: Path, mark: str | None = None) -> None:
    """Raise unless the folder is new, is empty, or has the file that marks it as the kind that we write."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    if not (mark and (folder / mark).exists()) and any(path.suffix != DRAFT for path in folder.glob("*")):
        raise InputError(f"{folder} is not empty. Choose another --out")


def claim(folder: Path, mark: str | None = None) -> None:
    """Call it before the work, so that a folder that will not do costs no result."""
    check_unused(folder, mark)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (NotADirectoryError, PermissionError) as error:
        raise InputError(f"{folder} cannot be used as a folder: {error.strerror}") from None


@contextmanager
def holding(folder: Path, mark: str | None = None) -> Iterator[None]:
    """Claim the folder, and keep others out of it. The lock goes with the process, however that ends."""
    claim(folder, mark)
    lock = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{folder} is in use by another odrace") from None
        yield
    finally:
        os.close(lock)
