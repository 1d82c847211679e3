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


def is_launched() -> bool:
    return PARENT in os.environ


def is_orphan() -> bool:
    return is_launched() and os.getppid() != int(os.environ[PARENT])


def post_status(status: dict[str, Any]) -> bool:
    """Returns whether anyone is listening. The file is only for show, so it need not reach the disk."""
    if STATUS not in os.environ:
        return False
    draft = Path(os.environ[STATUS] + ".part")
    try:
        draft.write_text(json.dumps(status))
        draft.replace(os.environ[STATUS])
    except OSError:
        return False
    return True
