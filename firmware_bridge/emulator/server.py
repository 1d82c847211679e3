"""Serves an emulated fleet on pseudo-terminals, in real time."""

import fcntl
import os
import select
import threading
import time
import tty
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from firmware_bridge.emulator.fleet import Conditions, Fleet, Hardware, Robot
from firmware_bridge.emulator.machine import Build
from firmware_bridge.errors import SetupError

_MAX_CATCH_UP = 1.0


class _Terminal:
    """A symbolic link keeps the path the same, though each reconnection makes a new pseudo-terminal."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.master: int | None = None

    def open(self) -> None:
        if self.master is None:
            # Holding the other end too keeps the terminal alive between clients.
            self.master, self._slave = os.openpty()
            tty.setraw(self._slave)
            os.set_blocking(self.master, False)
            self.path.symlink_to(os.ttyname(self._slave))

    def close(self) -> None:
        if self.master is not None:
            self.path.unlink(missing_ok=True)
            os.close(self.master)
            os.close(self._slave)
            self.master = None

    def clear_leftover(self) -> None:
        if self.path.is_symlink() and self.path.readlink().parent == Path("/dev/pts"):
            self.path.unlink()
        if os.path.lexists(self.path):
            raise SetupError(f"{self.path} exists; give the emulator another folder")


class Emulator:
    """Inside `with`, robot i answers at `ports[i]`, which is FOLDER/epuck_i. The hardware advances once a `tick`."""

    def __init__(
        self,
        folder: Path,
        builds: Sequence[Build],
        hardware: Hardware,
        conditions: Conditions | None = None,
        *,
        tick: float = 0.02,
        seed: int = 0,
    ) -> None:
        self._folder = folder
        self._fleet = Fleet(builds, hardware, conditions or Conditions(), seed)
        self._terminals = [_Terminal(folder / f"epuck_{index}") for index in range(len(builds))]
        self.ports = [str(terminal.path) for terminal in self._terminals]
        self._tick = tick
        self._lock = threading.Lock()
        self._ending = threading.Event()
        self._failure: Exception | None = None

    def __enter__(self) -> "Emulator":
        with ExitStack() as stack:
            self._claim_folder(stack)
            for terminal in self._terminals:
                terminal.clear_leftover()
                stack.callback(terminal.close)
                terminal.open()
            thread = threading.Thread(target=self._run, name="e-puck emulator", daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(self._ending.set)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        if self._failure:
            raise self._failure

    def wait(self, seconds: float | None = None) -> bool:
        """Returns True early if the hardware has failed. Leaving `with` then raises its exception."""
        return self._ending.wait(seconds)

    @contextmanager
    def robot(self, index: int) -> Iterator[Robot]:
        """Pause the emulator, to look at a robot or its hardware, or to cause a fault."""
        with self._lock:
            yield self._fleet.robots[index]

    def _claim_folder(self, stack: ExitStack) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(self._folder, os.O_RDONLY)
        stack.callback(os.close, descriptor)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SetupError(f"another emulator is using {self._folder}; give this one another folder") from None

    def _run(self) -> None:
        try:
            self._serve()
        except Exception as error:
            self._failure = error
            self._ending.set()

    def _serve(self) -> None:
        due = wake = time.monotonic()
        while not self._ending.is_set():
            masters = [terminal.master for terminal in self._terminals if terminal.master is not None]
            readable = select.select(masters, [], [], max(0, wake - time.monotonic()))[0]
            with self._lock:
                now = time.monotonic()
                if now >= due:
                    self._fleet.advance(self._tick)
                    due = max(due + self._tick, now - _MAX_CATCH_UP)
                for robot, terminal in zip(self._fleet.robots, self._terminals, strict=True):
                    _relay(robot, terminal, terminal.master in readable, now)
                wake = min([due, *(robot.next_arrival() for robot in self._fleet.robots)])


def _relay(robot: Robot, terminal: _Terminal, readable: bool, now: float) -> None:
    (terminal.open if robot.connected else terminal.close)()
    if terminal.master is None:
        return
    # Bytes for a client that does not read are lost, as they are on a radio.
    with suppress(BlockingIOError):
        if readable:
            robot.receive(os.read(terminal.master, 4096), now)
        if reply := robot.respond(now):
            os.write(terminal.master, reply)
