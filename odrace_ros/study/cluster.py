"""Jobs on a Dask cluster. Specs go out and result folders come back through Dask, so no disk is shared."""

import sys
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

from odrace_ros.errors import InputError, OdraceError, explain
from odrace_ros.study.job import Job, run_packed, unpack


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise OdraceError("--scheduler needs Dask: pip install 'odrace_ros[cluster]'") from None
    try:
        return Client(scheduler, set_as_default=False)
    except ValueError as error:
        raise InputError(f"--scheduler {scheduler} is no address such as tcp://HOST:8786: {error}") from None
    except OSError as error:
        raise OdraceError(f"no Dask scheduler answers at {scheduler}: {error}") from None


def run_on_cluster(jobs: Sequence[Job], folder: Path, scheduler: str) -> Generator[tuple[Job, str | None], None, None]:
    """Yields each job as it ends, with what went wrong. Dask gives the jobs of a worker that dies to another."""
    with _connect(scheduler) as client:
        from distributed import as_completed

        if not client.nthreads():
            print(f"odrace: waiting for a worker to join {scheduler}", file=sys.stderr)
        pending = {client.submit(run_packed, job, pure=False, priority=-place): job for place, job in enumerate(jobs)}
        for future in as_completed(pending, loop=client.loop):
            job = pending.pop(future)
            try:
                answer = future.result()
            except CancelledError:
                raise OdraceError(f"lost the scheduler at {scheduler}; run the study again to finish it") from None
            except Exception as error:
                answer = explain(error)
            future.release()
            if isinstance(answer, bytes):
                unpack(answer, folder / job.name)
            yield job, None if isinstance(answer, bytes) else answer
