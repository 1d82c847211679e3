"""A ROS domain that no other odrace run on this machine holds. Needs no ROS."""

import fcntl
import os
import random
from collections.abc import Mapping
from pathlib import Path

from odrace_ros.errors import InputError, OdraceError

LOCKS = Path("/tmp")  # Not TMPDIR: every user and job on the machine must look in the same place.
CHOICES = range(32, 102)  # People pick low numbers by hand, and the ports of higher ones are ephemeral on Linux.
HIGHEST = 232
WAYS_OUT = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")


class Domain:
    """A context manager. The lock goes when the last process that has `lock` open ends, however it ends."""

    def __init__(self, simulated: bool = True, default: int | None = None) -> None:
        """Takes ROS_DOMAIN_ID if that is set, else `default`, else any free domain."""
        self.simulated = simulated
        wanted = _asked_for() if os.environ.get("ROS_DOMAIN_ID", "").strip() else default
        # At random, so that a run does not meet the ghosts of one that was just killed.
        for number in random.SystemRandom().sample(CHOICES, len(CHOICES)) if wanted is None else [wanted]:
            if (lock := _try_lock(number)) is not None:
                self.id, self.lock = number, lock
                return
        if wanted is None:
            raise OdraceError(f"other odrace runs hold all of the ROS domains {CHOICES[0]} to {CHOICES[-1]}")
        advice = "Set ROS_DOMAIN_ID to another" + (", or unset it to get a free one" if default is None else "")
        raise InputError(f"another odrace run on this machine holds ROS domain {wanted}. {advice}")

    def __enter__(self) -> "Domain":
        return self

    def __exit__(self, *exception: object) -> None:
        os.close(self.lock)

    @property
    def variables(self) -> dict[str, str]:
        """A simulation stays on this machine, where it cannot drive a real robot of the same name."""
        local = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"} if self.simulated else {}
        return {"ROS_DOMAIN_ID": str(self.id)} | local

    @property
    def advice(self) -> str:
        exports = " ".join(f"{name}={value}" for name, value in self.variables.items())
        return f"To watch from another terminal: export {exports}"

    def environment(self, base: Mapping[str, str]) -> dict[str, str]:
        kept = {name: value for name, value in base.items() if not (self.simulated and name in WAYS_OUT)}
        return kept | self.variables

    def enter_here(self) -> None:
        """For a node that was started by hand. Call it before ROS starts."""
        for name in os.environ.keys() - self.environment(os.environ).keys():
            del os.environ[name]
        os.environ.update(self.variables)


def _asked_for() -> int:
    text = os.environ["ROS_DOMAIN_ID"].strip()
    if not (text.isdecimal() and int(text) <= HIGHEST):
        raise InputError(f"ROS_DOMAIN_ID must be a number from 0 to {HIGHEST}, not '{text}'")
    return int(text)


def _try_lock(number: int) -> int | None:
    """A folder, because any user can lock one that another made."""
    folder = LOCKS / f"odrace-domain-{number}"
    try:
        folder.mkdir(exist_ok=True)
        lock = os.open(folder, os.O_RDONLY)
    except (PermissionError, FileExistsError):
        return None
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(lock)
        return None
    return lock
