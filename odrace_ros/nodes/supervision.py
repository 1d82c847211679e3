"""What passes between a node's process and whatever started it. Needs no ROS."""

import json
import os
from pathlib import Path
from typing import Any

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


def post_status(status: dict[str, Any]) -> bool:
    """Returns whether the launcher has it. The file is only for show, so it need not reach the disk."""
    if not is_watched():
        return False
    draft = Path(os.environ[STATUS] + ".part")
    try:
        draft.write_text(json.dumps(status))
        draft.replace(os.environ[STATUS])
    except OSError:
        return False
    return True
