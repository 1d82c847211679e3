"""Starting ROS, spinning it from a plain loop, and shutting it down so that nothing is left behind."""

import math
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from odrace_ros.errors import OdraceError, exit_status, explain
from odrace_ros.nodes.supervision import INTERRUPTED, is_orphan, post_status

try:
    from rclpy.experimental import EventsExecutor as Executor  # About three times as fast.
except ImportError:
    from rclpy.executors import SingleThreadedExecutor as Executor  # type: ignore[assignment]

TICK = 0.05
N = TypeVar("N", bound=Node)
# Each major version of Fast DDS reads a variable of its own, and spells its settings in its own way.
PROFILE_VARIABLES = {2: "FASTRTPS_DEFAULT_PROFILES_FILE", 3: "FASTDDS_DEFAULT_PROFILES_FILE"}


class Every:
    """True once in so many wall-clock seconds, and the first time."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._next = seconds, -math.inf

    def __call__(self) -> bool:
        now = time.monotonic()
        if now < self._next:
            return False
        self._next = now + self._seconds
        return True

    def postpone(self) -> None:
        self._next = time.monotonic() + self._seconds


def _hasten_resending() -> None:
    """Unless the user has a Fast DDS profile of their own."""
    if os.environ.keys().isdisjoint(PROFILE_VARIABLES.values()):
        version = 2 if os.environ.get("ROS_DISTRO") == "jazzy" else 3
        os.environ[PROFILE_VARIABLES[version]] = str(Path(__file__).parent / "templates" / f"fastdds{version}.xml")


def favour_throughput() -> None:
    """In lock-step only the whole cycle counts, so a woken thread need not preempt one that is still sending."""
    for thread in Path("/proc/self/task").glob("*"):
        with suppress(OSError):
            os.sched_setscheduler(int(thread.name), os.SCHED_BATCH, os.sched_param(0))


class Runtime:
    """One process's ROS. Ctrl-C and SIGTERM only set `interrupted`, so that nodes can still talk while they stop."""

    def __init__(self) -> None:
        self.interrupted = False
        self.impatient = False
        """While this is set, nothing needs saving, and either signal raises KeyboardInterrupt."""
        self.chores: list[Callable[[], object]] = []
        """Called between callbacks, every TICK on the wall clock."""
        self._nodes: list[Node] = []
        self._tick = Every(TICK)
        _hasten_resending()
        try:
            rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise OdraceError(f"ROS did not start: {error}") from None
        self._executor = Executor()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._interrupt)

    def __enter__(self) -> "Runtime":
        return self

    def __exit__(self, *exception: object) -> None:
        self._executor.shutdown()  # Before the nodes go, or the process leaves files in /dev/shm.
        for node in self._nodes:
            node.destroy_node()
        rclpy.try_shutdown()

    def _interrupt(self, *_: Any) -> None:
        self.interrupted = True
        if self.impatient:
            raise KeyboardInterrupt

    def add(self, node: N) -> N:
        self._nodes.append(node)
        self._executor.add_node(node)
        return node

    def spin_once(self, seconds: float = TICK) -> None:
        self._executor.spin_once(seconds)
        if self._tick():
            if is_orphan():
                raise OdraceError("the process that started this node is gone")
            for chore in self.chores:
                chore()

    def spin_until(self, done: Callable[[], object], seconds: float = math.inf) -> bool:
        """Returns whether it was done in time. Never call this from a callback."""
        deadline = time.monotonic() + seconds
        while not done():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            self.spin_once(min(left, TICK))
        return True


def run_process(work: Callable[[], object]) -> NoReturn:
    """The `main` of a node's process: an expected failure is one message and an exit status."""
    try:
        work()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except (OdraceError, OSError) as error:
        if not post_status({"failure": explain(error)}):
            print(f"odrace: {explain(error)}", file=sys.stderr)
        sys.exit(exit_status(error))
    sys.exit(0)
