"""Starting and timing commands as a user runs them."""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    """Of the largest single process."""


def cost_of(*arguments: object, cwd: Path | str | None = None, **environment: str) -> Cost:
    """The arguments are Python's. A small process starts them, since a child inherits its parent's peak memory."""
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)} | environment
    return Cost(
        *json.loads(subprocess.check_output([sys.executable, __file__, *map(str, arguments)], cwd=cwd, env=env))
    )


def odrace(*arguments: object, cwd: Path | str | None = None, **environment: str) -> Cost:
    return cost_of("-m", "odrace_ros", *arguments, cwd=cwd, **environment)


@contextmanager
def started(*arguments: object, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """A verb, which is stopped on the way out."""
    with subprocess.Popen([sys.executable, "-m", "odrace_ros", *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def emulated(folder: Path, *options: object) -> Iterator[str]:
    """Yields the fleet file of emulated e-pucks."""
    with started("epuck", "emulate", "--json", "--folder", folder, *options, stdout=subprocess.PIPE) as emulator:
        yield json.loads(emulator.stdout.readline())["fleet"]


if __name__ == "__main__":
    began = time.perf_counter()
    done = subprocess.run([sys.executable, *sys.argv[1:]], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps(Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)))
