"""A ROS domain that no other odrace run on this machine holds. Needs no ROS."""

import fcntl
import os
import random
from collections.abc import Mapping
from pathlib import Path

from odrace_ros.errors import InputError, OdraceError

LOCKS = Path("/tmp")  # Not TMPDIR: every user and job on the machine must look in the same place.
LOCK_PREFIX = "odrace-domain-"
CHOICES = range(32, 102)  # People pick low numbers by hand, and the ports of higher ones are ephemeral on Linux.
HIGHEST = 232
LOCAL = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
WAYS_OUT = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")


class Domain:
    """A context manager. The lock goes when the last process that has `lock` open ends, however it ends."""

    def __init__(self, simulated: bool = True, by_hand: bool = False) -> None:
        """Takes ROS_DOMAIN_ID if that is set and free, and else any free domain.

        Real robots, and nodes started `by_hand`, may have peers that we cannot move. They get theirs or none.
        """
        self.simulated = simulated
        self._wanted = (asked_for() or 0) if by_hand else asked_for()
        # At random, so that a run does not meet the ghosts of one that was just killed.
        others = random.SystemRandom().sample(CHOICES, len(CHOICES))
        for number in others if self._wanted is None else [self._wanted, *others]:
            if (lock := try_lock(number)) is not None:
                self.id, self.lock = number, lock
                return
            if number == self._wanted and (by_hand or not simulated):
                raise InputError(f"{_taken(number)} Set ROS_DOMAIN_ID to another")
        raise OdraceError(f"other odrace runs hold all of the ROS domains {CHOICES[0]} to {CHOICES[-1]}")

    def __enter__(self) -> "Domain":
        return self

    def __exit__(self, *exception: object) -> None:
        os.close(self.lock)

    @property
    def variables(self) -> dict[str, str]:
        """A simulation stays on this machine, where it cannot drive a real robot of the same name."""
        return {"ROS_DOMAIN_ID": str(self.id)} | (LOCAL if self.simulated else {})

    @property
    def advice(self) -> str:
        exports = " ".join(f"{name}={value}" for name, value in self.variables.items())
        moved = "" if self._wanted is None or self._wanted == self.id else f"{_taken(self._wanted)} "
        return f"{moved}To watch from another terminal: export {exports}"

    def environment(self, base: Mapping[str, str]) -> dict[str, str]:
        kept = {name: value for name, value in base.items() if not (self.simulated and name in WAYS_OUT)}
        return kept | self.variables


def confine() -> None:
    """Keep this process's ROS on this machine. For a simulation's node that was started by hand, before ROS starts."""
    for name in WAYS_OUT:
        os.environ.pop(name, None)
    os.environ.update(LOCAL)


def _taken(number: int) -> str:
    return f"Another odrace run on this machine holds ROS domain {number}."


def asked_for() -> int | None:
    if not (text := os.environ.get("ROS_DOMAIN_ID", "").strip()):
        return None
    if not (text.isdecimal() and int(text) <= HIGHEST):
        raise InputError(f"ROS_DOMAIN_ID must be a number from 0 to {HIGHEST}, not '{text}'")
    return int(text)


def try_lock(name: object, shared: bool = False) -> int | None:
    """A folder, because any user can lock one that another made."""
    folder = LOCKS / f"{LOCK_PREFIX}{name}"
    try:
        folder.mkdir(exist_ok=True)
        lock = os.open(folder, os.O_RDONLY)
    except (PermissionError, FileExistsError):
        return None
    try:
        fcntl.flock(lock, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(lock)
        return None
    return lock
