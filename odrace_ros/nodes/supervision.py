"""What passes between a node's process and whatever started it. Needs no ROS."""

import json
import os
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any

from odrace_ros.files import write_text

PARENT = "ODRACE_PARENT"
"""The process id of the launcher. It holds the domain, and a node ends when it is gone."""
STATUS = "ODRACE_STATUS"
"""A file in which the leading process keeps its latest status, as JSON."""
INTERRUPTED = 130
_FIRST_PARENT = os.getppid()


def is_launched() -> bool:
    return PARENT in os.environ


def is_orphan() -> bool:
    """The parent is the launcher, or a debugger between the two."""
    if not is_launched() or os.getppid() == int(os.environ[PARENT]):
        return False
    try:
        os.kill(int(os.environ[PARENT]), 0)
    except OSError:
        return True
    return os.getppid() != _FIRST_PARENT


def is_watched() -> bool:
    return STATUS in os.environ


def progress_of(
    cycle: int, speed: float, samples: Any, live: Container[int], **columns: Sequence[Any]
) -> dict[str, Any]:
    """The status of a running swarm. Each robot's row has its sample, and its entry of each column."""
    rows = [
        dict(zip(samples.dtype.names, sample, strict=True))
        | {"live": robot in live}
        | {name: column[robot] for name, column in columns.items()}
        for robot, sample in enumerate(samples.tolist())
    ]
    return {"cycle": cycle, "speed": speed, "robots": rows}


def post_status(status: dict[str, Any]) -> bool:
    """Returns whether the launcher has it. The file is only for show, so it need not reach the disk."""
    if not is_watched():
        return False
    try:
        write_text(Path(os.environ[STATUS]), json.dumps(status), durable=False)
    except OSError:
        return False
    return True
