"""One run of a study, as a worker does it. Workers import this file, so it imports nothing for tables or plots."""

import io
import shutil
import sys
import threading
from collections.abc import Iterable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZipFile

from odrace_ros.errors import OdraceError, explain
from odrace_ros.experiment import run_spec
from odrace_ros.files import DRAFT
from odrace_ros.simulation.logbook import take_samples
from odrace_ros.simulation.simulator import Simulator
from odrace_ros.simulation.spec import Spec, code_hash
from odrace_ros.study.plan import FAST

_ONE_AT_A_TIME = threading.Lock()  # Loading a task is not thread-safe, and a run holds the GIL anyway.


class Job(NamedTuple):
    name: str
    spec: str
    """As JSON."""
    body: str
    code: str


def compile_for(specs: Iterable[Spec]) -> None:
    """Fill the cache, so that the workers do not all compile the same code."""
    for spec in {spec.source: spec for spec in specs}.values():
        with suppress(OdraceError):  # A faulty task fails its own runs, and says why there.
            simulator = Simulator(spec)
            simulator.advance(0)
            take_samples(simulator.agents, 0)


def run_job(job: Job, folder: Path) -> str | None:
    """Start or continue the run. Returns what went wrong, if anything did."""
    if job.code != code_hash():
        return f"the worker has other code ({code_hash()}) than the study ({job.code}); install the same odrace on both"
    try:
        with redirect_stdout(sys.stderr):  # A task file may print.
            _run(Spec.model_validate_json(job.spec), folder, job.body)
    except Exception as error:
        return explain(error)
    return None


def _run(spec: Spec, folder: Path, body: str) -> None:
    if body == FAST:
        run_spec(spec, folder, resume=True)
    else:
        from odrace_ros.swarm import run_swarm

        run_swarm(spec, folder, body, resume=True)


def run_packed(job: Job) -> bytes | str:
    """For a worker that shares no disk with the study: the result folder as a zip file, or what went wrong."""
    with _ONE_AT_A_TIME, TemporaryDirectory(prefix="odrace-") as scratch:
        folder = Path(scratch, "run")
        return run_job(job, folder) or Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes()


def unpack(packed: bytes, folder: Path) -> None:
    """The folder appears whole or not at all. It takes the place of an unfinished try at the same run."""
    draft = folder.with_name(f".{folder.name}{DRAFT}")
    shutil.rmtree(draft, ignore_errors=True)
    ZipFile(io.BytesIO(packed)).extractall(draft)
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)
