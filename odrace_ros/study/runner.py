"""Doing the runs that a study folder lacks."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from odrace_ros.cores import cores
from odrace_ros.errors import InputError
from odrace_ros.folders import holding
from odrace_ros.results.result import Result
from odrace_ros.simulation.spec import code_hash
from odrace_ros.study.cluster import run_on_cluster
from odrace_ros.study.index import INDEX, RUNS, write_index
from odrace_ros.study.job import Job, compile_for
from odrace_ros.study.local import run_locally
from odrace_ros.study.plan import FAST, read_plan

Progress = Callable[[int], AbstractContextManager[Callable[[int], object]]]


@dataclass
class Outcome:
    runs: int
    reused: int
    earlier: Path | None
    """The folder's former list of runs, if that was of other settings or code."""
    failures: dict[str, str] = field(default_factory=dict)
    """What went wrong, for each run that failed."""


def run_study(
    config: str | Path,
    out: str | Path,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    set: Mapping[str, Any] | None = None,
    seeds: int | str | list[int] | None = None,
    body: str | None = None,
    progress: Progress = lambda total: nullcontext(int),
) -> Outcome:
    """Workers import the calling script, so call this under `if __name__ == "__main__":`."""
    if jobs is not None and (scheduler or jobs < 1):
        raise InputError("give either --jobs or --scheduler" if scheduler else "--jobs must be at least 1")
    plan, folder = read_plan(config, set, seeds=seeds, body=body), Path(out).resolve()
    with holding(folder, INDEX):
        earlier = write_index(folder, plan.index)
        missing = {name: spec for name, spec in plan.specs.items() if not _is_finished(folder / RUNS / name)}
        outcome = Outcome(len(plan.specs), len(plan.specs) - len(missing), earlier)
        if not missing:
            return outcome
        work = [Job(name, spec.model_dump_json(), plan.body, code_hash()) for name, spec in missing.items()]
        if scheduler:
            endings = run_on_cluster(work, folder / RUNS, scheduler)
        else:
            compile_for(missing.values())
            # On any other body, one run is several busy processes already.
            endings = run_locally(work, folder / RUNS, jobs or (cores() if plan.body == FAST else 1))
        entries = {entry.name: entry for entry in plan.index.runs}
        with closing(endings), progress(len(work)) as advance:
            for done, (job, failure) in enumerate(endings, 1):
                if failure is not None:
                    outcome.failures[str(entries[job.name])] = failure
                advance(done)
        return outcome


def _is_finished(folder: Path) -> bool:
    try:
        return Result(folder).manifest.finished
    except InputError:
        return False
