"""Jobs on this machine's cores. The standard library's pools give up, or hang, when one worker dies."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from odrace_ros.study.job import Job, run_job

TRIES = 2


def _serve(pipe: Connection, folder: Path) -> None:
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    with suppress(KeyboardInterrupt, EOFError, ConnectionError):
        while True:
            job = pipe.recv()
            pipe.send(run_job(job, folder / job.name))


def _stop_with_parent() -> None:
    parent: Any = multiprocessing.parent_process()
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)


class Worker:
    def __init__(self, folder: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, folder))
        self.process.start()
        theirs.close()

    def fileno(self) -> int:
        return self.pipe.fileno()

    def begin(self, job: Job, tries: int) -> None:
        self.job, self.tries = job, tries + 1
        with suppress(ConnectionError):  # Its death shows when the answer is read.
            self.pipe.send(job)

    def stop(self) -> None:
        """A run in progress saves a checkpoint first."""
        self.process.terminate()
        self.pipe.close()
        self.process.join()


def run_locally(jobs: Sequence[Job], folder: Path, count: int) -> Generator[tuple[Job, str | None], None, None]:
    """Yields each job as it ends, with what went wrong. The job of a worker that dies is tried once more."""
    waiting = deque((job, 0) for job in jobs)
    idle: list[Worker] = []
    busy: list[Any] = []
    try:
        while waiting or busy:
            while waiting and len(busy) < count:
                busy.append(idle.pop() if idle else Worker(folder))
                busy[-1].begin(*waiting.popleft())
            worker: Any = wait(busy)[0]
            busy.remove(worker)
            try:
                failure = worker.pipe.recv()
                idle.append(worker)
            except (EOFError, ConnectionError):
                worker.stop()
                failure = f"its worker died {TRIES} times, last with exit status {worker.process.exitcode}"
                if worker.tries < TRIES:
                    waiting.appendleft((worker.job, worker.tries))
                    continue
            yield worker.job, failure
    finally:
        for worker in idle + busy:
            worker.stop()
