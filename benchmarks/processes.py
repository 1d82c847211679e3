"""Timing a command as a user runs it."""

import os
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
    """The arguments are Python's."""
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)} | environment
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], cwd=cwd, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def odrace(*arguments: object, cwd: Path | str | None = None, **environment: str) -> Cost:
    return cost_of("-m", "odrace_ros", *arguments, cwd=cwd, **environment)
