"""A study file, and the runs that it stands for."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from odrace_ros.errors import InputError
from odrace_ros.files import find_config
from odrace_ros.settings import Settings, flatten
from odrace_ros.settings.loading import anchored, nest
from odrace_ros.settings.model import merged
from odrace_ros.simulation.spec import Spec
from odrace_ros.study.choice import compared_factors, levels_of
from odrace_ros.study.index import Compare, Entry, Index, Level, Name, describe, level_of
from odrace_ros.validation import Model, validate
from odrace_ros.yamls import read_yaml

MAX_RUNS = 50_000
MAX_CELLS = 1000
MAX_NAME = 100
FAST = "fast"

Section = Annotated[dict[str, Any], BeforeValidator(lambda values: {} if values is None else values)]


class StudyFile(Model):
    version: Literal[1] = 1
    title: Name = Field("", max_length=MAX_NAME)
    body: Literal["fast", "arena", "gazebo", "webots"] = "fast"
    settings: Section = {}  # noqa: RUF012
    grid: Section = {}  # noqa: RUF012
    arms: dict[Annotated[Name, Field(min_length=1, max_length=MAX_NAME)], Section] = {}  # noqa: RUF012
    seeds: list[Annotated[int, Field(ge=0, lt=2**63, strict=True)]] = Field(list(range(30)), min_length=1)
    compare: Compare = Compare()

    @field_validator("arms", "compare", mode="before")
    @classmethod
    def _may_be_left_empty(cls, section: Any) -> Any:
        return {} if section is None else section

    @field_validator("seeds", mode="before")
    @classmethod
    def _listed(cls, seeds: Any) -> Any:
        if type(seeds) is int:
            first, count = 0, seeds
        elif isinstance(seeds, str) and (span := re.fullmatch(r"(\d+) *(?:-|\.\.) *(\d+)", seeds.strip())):
            first, count = int(span[1]), int(span[2]) - int(span[1]) + 1
        elif isinstance(seeds, list):
            return seeds
        else:
            raise ValueError("write a count (30), a range (100-129) or a list ([1, 5, 9])")
        if not 1 <= count <= MAX_RUNS:
            raise ValueError(f"a study has 1 to {MAX_RUNS:,} seeds")
        return list(range(first, first + count))

    @field_validator("seeds")
    @classmethod
    def _differ(cls, seeds: list[int]) -> list[int]:
        seed, count = Counter(seeds).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{seed} is listed twice")
        return seeds

    @field_validator("grid")
    @classmethod
    def _lists_levels(cls, grid: dict[str, Any]) -> dict[str, list[Any]]:
        grid = flatten(nest(grid))
        for key, values in grid.items():
            if not isinstance(values, list) or not values:
                raise ValueError(f"{key} needs a list of values, such as [1, 2]")
            if len(set(map(level_of, values))) < len(values):
                raise ValueError(f"{key} lists a value twice")
        return grid


@dataclass(frozen=True)
class Plan:
    index: Index
    body: str
    specs: dict[str, Spec]
    """By the name of the run's folder. Cells that come to the same settings share their runs."""


def read_plan(config: str | Path, overrides: Mapping[str, Any] | None = None, **replaced: Any) -> Plan:
    """`overrides` go on top of the file's `settings`; `replaced` stand in for its other keys."""
    path = _find_study(config)
    given = {key: value for key, value in replaced.items() if value is not None}
    study = validate(StudyFile, read_yaml(path) | given, path)
    try:
        _check_size(study)
        _check_overlaps(study, overrides or {})
        cells = _cells(study, path.parent, overrides or {})
        compared_factors(study.compare, levels_of([factors for factors, _ in cells]))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    entries, specs = [], {}
    for seed, (factors, cell) in product(study.seeds, cells):  # Seed by seed, so a stopped study is a balanced one.
        spec = cell.model_copy(update={"settings": cell.settings.model_copy(update={"seed": seed})})
        name = f"{spec.task.name}-{spec.settings.variant}-{seed}-{study.body}-{spec.key()}"
        entries.append(Entry(factors=factors, seed=seed, name=name))
        specs[name] = spec
    return Plan(Index(title=study.title or path.stem, compare=study.compare, runs=entries), study.body, specs)


def _find_study(config: str | Path) -> Path:
    try:
        return find_config(config if Path(config).is_file() else f"studies/{config}")
    except InputError:
        return find_config(config)


def _check_size(study: StudyFile) -> None:
    cells = math.prod(map(len, study.grid.values())) * max(len(study.arms), 1)
    if cells > MAX_CELLS:
        raise InputError(f"the grid and the arms make {cells:,} cells; the limit is {MAX_CELLS:,}")
    if cells * len(study.seeds) > MAX_RUNS:
        raise InputError(f"it has {cells * len(study.seeds):,} runs; the limit is {MAX_RUNS:,}")


def _check_overlaps(study: StudyFile, overrides: Mapping[str, Any]) -> None:
    """One of two values for a key would be dropped in silence, and the runs would not be what their labels say."""
    arms = {f"the arm '{name}'": flatten(nest(values)).keys() for name, values in study.arms.items()}
    grid, command = {"the grid": study.grid.keys()}, {"the command line": flatten(nest(overrides)).keys()}
    for place, keys in ({"`settings`": study.settings.keys()} | grid | arms | command).items():
        if "seed" in keys:
            raise InputError(f"{place} sets `seed`; a study takes its seeds from `seeds`")
    for (first, ours), (second, theirs) in (
        *product(grid.items(), arms.items()),
        *product(command.items(), (grid | arms).items()),
    ):
        for key in ours & theirs:
            raise InputError(f"{key} is set by both {first} and {second}")


def _cells(study: StudyFile, folder: Path, overrides: Mapping[str, Any]) -> list[tuple[dict[str, Level], Spec]]:
    base = merged(anchored(nest(study.settings), folder), nest(overrides))
    cells = []
    for *values, arm in product(*study.grid.values(), study.arms or [""]):
        point = dict(zip(study.grid, values, strict=True))
        own = {key: level_of(value) for key, value in point.items()} | ({"arm": arm} if arm else {})
        try:
            changed = anchored(merged(nest(point), nest(study.arms.get(arm, {}))), folder)
            spec = Spec.of(validate(Settings, merged(base, changed)))
        except InputError as error:
            raise InputError(f"{describe(own)}: {error}" if own else str(error)) from None
        cells.append(({"task": spec.task.name, "variant": spec.settings.variant} | own, spec))
    return cells
