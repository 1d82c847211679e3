"""How much of the machine this process may use."""

import os


def cores() -> int:
    """Under a batch system or `taskset`, they are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
