"""The spec of a run to start or to continue."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from odrace_ros.errors import InputError
from odrace_ros.results.result import MANIFEST, Result
from odrace_ros.results.writer import check_free
from odrace_ros.settings import Settings, flatten
from odrace_ros.settings.loading import read_values
from odrace_ros.settings.model import merged
from odrace_ros.simulation.spec import Spec
from odrace_ros.tasks.definition import BUILTIN
from odrace_ros.validation import validate


def prepare(config: str | Path | None, overrides: Mapping[str, Any], out: Path | None, resume: bool) -> Spec:
    """Resuming a folder that holds no run yet starts one, so a job script can always say --resume."""
    if resume and out is None:
        raise InputError("--resume needs --out, the folder of the run to continue")
    values = read_values(config, overrides)
    if out is not None:
        check_free(out, resume)
        if (out / MANIFEST).exists():
            return _continued(Result(out), values)
    return Spec.of(validate(Settings, values))


def _continued(earlier: Result, values: dict[str, Any]) -> Spec:
    """What the user says must agree with the stored run, but for its length."""
    settings = validate(Settings, merged(earlier.settings.model_dump(), values))
    spec = Spec.of(settings, like=earlier.spec)
    before, now = flatten(earlier.spec.identity()), flatten(spec.identity())
    for key in now:
        if before.get(key, now[key]) == now[key] or key == "hours" or (key == "source" and settings.task in BUILTIN):
            continue
        if key == "source":
            raise InputError(
                f"{settings.task} has changed since {earlier.folder} began; that run's copy is task.py there"
            )
        raise InputError(f"{key}: {earlier.folder} began with {before[key]}, so it cannot go on with {now[key]}")
    return spec
