"""Timing a command as a user runs it."""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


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


if __name__ == "__main__":
    started = time.perf_counter()
    subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps(Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)))
