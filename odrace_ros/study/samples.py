"""Finding the runs under some paths, and the factors that tell them apart. One run is one sample."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from odrace_ros.errors import InputError
from odrace_ros.results.result import MANIFEST, Result
from odrace_ros.settings import CYCLES_PER_HOUR, Settings, flatten
from odrace_ros.study.index import INDEX, RUNS, Index, Level, level_of, read_index
from odrace_ros.study.measures import VARIANT_ORDER

NO_ARM = "no arm"
UNSET = "unset"


@dataclass
class Sample:
    result: Result
    factors: dict[str, Level]


@dataclass
class Found:
    samples: list[Sample] = field(default_factory=list)
    studies: list[Index] = field(default_factory=list)
    cells: list[dict[str, Level]] = field(default_factory=list)
    """The factors of each run, even of one that a study has yet to finish."""
    notes: list[str] = field(default_factory=list)
    """What was left out, and what else a reader must know."""


def find_samples(paths: Sequence[Path]) -> Found:
    found = Found()
    sources = list(dict.fromkeys(source.resolve() for path in paths for source in _sources(path)))
    for source in sources:
        (_add_run if source.is_dir() else _add_study)(found, source)
    if not found.samples:
        raise InputError("\n".join([f"no run to report on in {', '.join(map(str, paths))}", *found.notes]))
    if len(sources) > 1 or not found.studies:
        _drop_repeats(found)
        _infer_factors(found.samples)
        found.cells = [sample.factors for sample in found.samples]
    else:
        found.cells = [entry.factors for entry in found.studies[0].runs]
    return found


def _sources(path: Path) -> Iterator[Path]:
    """Result folders, and studies' lists of runs."""
    if not path.exists():
        raise InputError(f"{path}: no such folder")
    if path.is_file() or (path / MANIFEST).exists():
        yield path
    elif (path / INDEX).exists():
        yield path / INDEX
    else:
        for inner in sorted(path.iterdir()):
            if inner.is_dir() and not inner.name.startswith(".") and not path.is_relative_to(inner.resolve()):
                yield from _sources(inner.resolve())


def _add_study(found: Found, path: Path) -> None:
    index, missing = read_index(path), 0
    found.studies.append(index)
    for entry in index.runs:
        folder = path.parent / RUNS / entry.name
        if (folder / MANIFEST).exists() and (result := Result(folder)).manifest.finished:
            found.samples.append(Sample(result, entry.factors))
        else:
            missing += 1
    if missing:
        found.notes.append(
            f"{missing} of the {len(index.runs)} runs of '{index.title}' failed or are not finished, and are left out."
        )


def _add_run(found: Found, folder: Path) -> None:
    result = Result(folder)
    if not result.manifest.cycle:
        found.notes.append(f"{folder.name} has saved nothing yet, and is left out.")
        return
    if not result.manifest.finished:
        found.notes.append(f"{folder.name} stopped after {hours_run(result):g} of {result.settings.hours:g} hours.")
    found.samples.append(Sample(result, {}))


def hours_run(result: Result) -> float:
    return result.settings.hours if result.manifest.finished else round(result.manifest.cycle / CYCLES_PER_HOUR, 6)


def _drop_repeats(found: Found) -> None:
    """A repeatable run done twice is still one sample. Two runs on real robots are two, whatever their seeds."""
    distinct: dict[Any, Sample] = {}
    for sample in found.samples:
        manifest = sample.result.manifest
        same = (manifest.key, manifest.body, manifest.cycle) if manifest.repeatable else sample.result.folder
        distinct.setdefault((sample.factors.get("arm"), same), sample)
    if repeats := len(found.samples) - len(distinct):
        found.notes.append(f"Left out as exact repeats of other runs: {repeats}.")
    found.samples = list(distinct.values())


@cache
def _defaults(variant: str) -> dict[str, Any]:
    return flatten(Settings(variant=variant).model_dump(mode="json"))


def _conditions(result: Result) -> dict[str, Any]:
    """All that may have shaped a run, but for its seed. The task's source is compared as text, and never run."""
    manifest, spec = result.manifest, result.spec
    settings = flatten(spec.settings.model_dump(mode="json", exclude={"seed", "record"}))
    controller = spec.controller and f"{Path(settings['controller']).name} {_tag(spec.controller.model_dump_json())}"
    return (
        {"task": "", "variant": "", "body": manifest.body}
        | settings
        | {"task": Path(settings["task"]).stem, "hours": hours_run(result), "infrared.gate": manifest.gate}
        | {"controller": controller, "source": _tag(spec.source), "code": "+".join(manifest.code)}
    )


def _tag(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _infer_factors(samples: list[Sample]) -> None:
    """Each condition that differs is a factor, unless it just follows from the task, the variant or the arm."""
    arms = [sample.factors.get("arm", NO_ARM) for sample in samples]
    runs = [_conditions(sample.result) for sample in samples]
    studies = [sample.result.folder.parent if sample.factors else sample.result.folder for sample in samples]

    def differs(key: str, groups: Sequence[object]) -> bool:
        """Within any of the groups. A task's source and parameters are compared only within that task."""
        of_task, seen = key == "source" or key.startswith("parameters."), defaultdict(set)
        for group, run in zip(groups, runs, strict=True):
            seen[group, run["task"] if of_task else None].add(level_of(run.get(key)))
        return any(len(levels) > 1 for levels in seen.values())

    factors = ["task", "variant"]
    for key in dict.fromkeys(key for run in runs for key in run if key not in factors):
        chosen = any(run.get(key) != _defaults(run["variant"]).get(key) for run in runs)
        if chosen and differs(key, [None] * len(runs)) and (differs(key, arms) or not differs(key, studies)):
            factors.append(key)
    for sample, arm, run in zip(samples, arms, runs, strict=True):
        sample.factors = {key: level_of(run.get(key, UNSET)) for key in factors}
        sample.factors |= {"arm": arm} if set(arms) != {NO_ARM} else {}
    samples.sort(key=lambda sample: VARIANT_ORDER.index(sample.result.settings.variant))
