"""A study folder's list of its runs. Only the runs that it lists belong to the study."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ValidationError, model_validator

from odrace_ros.errors import InputError
from odrace_ros.files import write_text
from odrace_ros.validation import Model

INDEX, RUNS = "study.json", "runs"
Level = int | float | str
"""The value of a factor: of `task`, `variant`, `arm` or a setting that differs between runs."""


def level_of(value: Any) -> Level:
    return value if type(value) in (int, float, str) else json.dumps(value)


Name = Annotated[str, BeforeValidator(lambda value: str(level_of(value)))]


class Compare(Model):
    by: Annotated[list[str], BeforeValidator(lambda by: [by] if isinstance(by, str) else by)] = []  # noqa: RUF012
    """The factors whose levels are compared, each with all other factors held. By default `variant` and `arm`."""
    against: Name | None = None
    """Compare only with this level."""
    pairs: list[tuple[Name, Name]] = []  # noqa: RUF012
    """Compare only these levels."""

    @model_validator(mode="after")
    def _chooses_one_way(self) -> "Compare":
        if self.against is not None and self.pairs:
            raise ValueError("give either `against` or `pairs`")
        return self


class Entry(BaseModel):
    factors: dict[str, Level]
    seed: int
    name: str
    """Of its folder under runs/."""

    def __str__(self) -> str:
        return f"{describe(self.factors)}, seed {self.seed}"


class Index(BaseModel):
    format: Literal["odrace-study"] = "odrace-study"
    version: Literal[1] = 1
    title: str
    compare: Compare
    runs: list[Entry]


def describe(factors: dict[str, Any]) -> str:
    """`foraging, racing, arena.size = 4`"""
    bare = ("task", "variant", "arm")
    return ", ".join(str(level) if name in bare else f"{name} = {level}" for name, level in factors.items())


def read_index(path: Path) -> Index:
    try:
        return Index.model_validate_json(path.read_bytes())
    except ValidationError:
        raise InputError(f"{path} is not a study's list of runs, or is one of a later odrace") from None


def write_index(folder: Path, index: Index) -> Path | None:
    """If the list before names runs that this one does not, it is kept under another name, which is returned."""
    path, kept = folder / INDEX, None
    if path.exists() and {run.name for run in read_index(path).runs} - {run.name for run in index.runs}:
        before = path.read_bytes()
        kept = folder / f"study-{hashlib.sha256(before).hexdigest()[:8]}.json"
        write_text(kept, before.decode())
    write_text(path, index.model_dump_json(indent=1))
    return kept
