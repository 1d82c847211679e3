"""Reading the files that users write, and writing files so that a crash loses nothing."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, BinaryIO
from uuid import uuid4

from odrace_ros.errors import InputError

CONFIG = Path(str(files("odrace_ros") / "config"))
DRAFT = ".part"


def find_config(name: str | Path) -> Path:
    """The user's file of that name, or else the packaged one: `foraging`, `config/studies/main.yaml`."""
    packaged = CONFIG / str(name).removeprefix("config/")
    for path in (Path(name), packaged, Path(f"{packaged}.yaml")):
        if path.is_file():
            return path
    raise InputError(f"{name}: no such file")


def read_text(path: Path, max_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise InputError(f"{path} is larger than the limit of {max_bytes >> 20} MB")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def read_json(path: Path, max_bytes: int) -> Any:
    text = read_text(path, max_bytes)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write, as on a full disk, does not say by itself which file it was."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """Write a file that takes the place of `path` only once it is whole and, if `durable`, on the disk."""
    draft = path.with_name(f".{path.name}.{uuid4().hex[:8]}{DRAFT}")  # Process ids repeat among a cluster's hosts.
    try:
        with naming(path), draft.open("wb") as file:
            yield file
            file.flush()
            if durable:
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str, durable: bool = True) -> None:
    with replacing(path, durable) as file:
        file.write(text.encode())


def spreadsheet_cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe first."""
    return f"'{value}" if isinstance(value, str) and re.match(r"\s*[-+=@]|[\t\r]", value) else value
