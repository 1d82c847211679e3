"""The ROS domain of real robots. Their launchers share it, and no simulation may enter. Needs no ROS."""

import fcntl
import os
from collections.abc import Iterable

from odrace_ros.errors import InputError
from odrace_ros.fleet.file import Fleet
from odrace_ros.nodes.domain import LOCK_PREFIX, LOCKS, Domain, asked_for, try_lock
from odrace_ros.settings import robot_name


def domain_of(fleet: Fleet) -> int | None:
    """None if any will do. Peers that we do not start are in ROS's default domain, unless someone says otherwise."""
    if fleet.domain is not None:
        return fleet.domain
    if (number := asked_for()) is not None:
        return number
    return 0 if fleet.tracker or len(fleet.hosts) > 1 else None


class FleetDomain(Domain):
    """The domain's lock is shared, and each robot's name in it is held by one launcher."""

    def __init__(self, number: int | None, local: bool, robots: Iterable[int] = ()) -> None:
        self._names: list[int] = []
        if number is None:
            super().__init__(simulated=True)
            fcntl.flock(self.lock, fcntl.LOCK_SH)
        else:
            self._wanted = self.id = number
            self.lock = self._hold(try_lock(number, shared=True), "holds it")
        self.simulated = local
        try:
            for name in map(robot_name, robots):
                self._names.append(self._hold(try_lock(f"{self.id}-{name}"), f"has an {name} in it"))
        except InputError:
            self.__exit__()
            raise

    @classmethod
    def of(cls, fleet: Fleet, host: str) -> "FleetDomain":
        return cls(domain_of(fleet), fleet.is_local, fleet.robots_on(host))

    def _hold(self, lock: int | None, trouble: str) -> int:
        if lock is None:
            raise InputError(
                f"ROS domain {self.id}: another odrace run on this machine {trouble}. "
                "Set another with `domain` in the fleet file, or with ROS_DOMAIN_ID"
            )
        return lock

    def __exit__(self, *exception: object) -> None:
        for lock in self._names:
            os.close(lock)
        super().__exit__()


def running_domain(fleet: Fleet | None) -> tuple[int, bool]:
    """For a command that joins a running fleet: its domain, and whether ROS is kept on this machine."""
    number = domain_of(fleet) if fleet else asked_for()
    if number is None:
        names = (path.name.removeprefix(LOCK_PREFIX) for path in LOCKS.glob(f"{LOCK_PREFIX}*-epuck_*"))
        running = sorted({int(name.partition("-")[0]) for name in names if _is_held(name)})
        if len(running) != 1:
            found = f"swarms run in the domains {running}" if running else "no swarm of e-pucks runs on this machine"
            raise InputError(f"{found}; set ROS_DOMAIN_ID to that of yours")
        (number,) = running
    return number, bool(fleet and fleet.is_local)


def _is_held(name: str) -> bool:
    if (lock := try_lock(name, shared=True)) is not None:
        os.close(lock)
    return lock is None
