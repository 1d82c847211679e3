"""A simulator in a process group of its own, so that its crash is only a message and closing it leaves nothing."""

import os
import re
import signal
import socket
import subprocess
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

from odrace_ros.bodies.link import VERSION, receive, send
from odrace_ros.errors import OdraceError

PATIENCE = 180.0
"""The seconds that a simulator may take to start, or to answer."""
GRACE = 5.0
POLL = 0.1
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


class SimulatorProcess:
    def __init__(self, title: str) -> None:
        self._title = title
        self._temporary = TemporaryDirectory(prefix="odrace-")
        self.folder = Path(self._temporary.name)
        self.address = str(self.folder / "link")
        self._log = self.folder / "log"
        self._links: dict[str, Connection] = {}
        self._process: subprocess.Popen[bytes] | None = None
        self._ending = f"{title} is closed."

    def start(self, command: Sequence[str], environment: Mapping[str, str], programs: Collection[str]) -> None:
        """Run the command, and wait until each named program has joined."""
        try:
            with socket.socket(socket.AF_UNIX) as listener, self._log.open("wb") as log:
                listener.bind(self.address)
                listener.listen(len(programs))
                self._process = subprocess.Popen(
                    command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
                )
                while not self._links.keys() >= set(programs):
                    self._admit(listener)
        except (OSError, EOFError) as error:
            self._fail(f"did not start ({error})")
        except BaseException:
            self.close()
            raise

    def ask(self, orders: Mapping[str, Any]) -> list[Any]:
        """Send each program its order, then gather their answers in the same order."""
        if self._process is None:
            raise OdraceError(self._ending)
        try:
            for name, order in orders.items():
                send(self._links[name], order)
            return self._answers([self._links[name] for name in orders])
        except (OSError, EOFError):
            self._fail("stopped unexpectedly")

    def close(self) -> None:
        # A program quits its simulator when its link closes, which also covers a body that is killed.
        while self._links:
            self._links.popitem()[1].close()
        process, self._process = self._process, None
        if process is not None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(GRACE)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        self._temporary.cleanup()

    def _admit(self, listener: socket.socket) -> None:
        self._wait([listener])
        link = Connection(listener.accept()[0].detach())
        greeting = receive(link)
        self._links[greeting["name"]] = link
        if greeting["version"] != VERSION:
            self._fail("runs another version of odrace")

    def _answers(self, links: list[Connection]) -> list[Any]:
        # All are watched at once: the others wait for ever on a program that has died.
        answers: dict[Connection, Any] = {}
        while waiting := [link for link in links if link not in answers]:
            answers.update((link, receive(link)) for link in self._wait(waiting))
        return [answers[link] for link in links]

    def _wait(self, sources: list[Any]) -> list[Any]:
        # Counting polls, not reading the clock, lets a run be suspended and continued.
        for _ in range(round(PATIENCE / POLL)):
            if ready := wait(sources, POLL):
                return ready
            if self._process is not None and self._process.poll() is not None:
                self._fail("stopped unexpectedly")
        self._fail(f"gave no answer for {PATIENCE:g} s")

    def _fail(self, what: str) -> NoReturn:
        time.sleep(POLL)  # for its last words to reach the log
        output = self._log.read_text(errors="replace") if self._log.exists() else ""
        lines = COLOUR_CODE.sub("", output).strip().splitlines()
        self._ending = f"{self._title} {what}." + (f" Its last output was: {lines[-1].strip()}" if lines else "")
        self.close()
        raise OdraceError(self._ending) from None
