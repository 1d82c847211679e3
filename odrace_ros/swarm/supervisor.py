"""Runs a list of processes until its leader ends, starts again those that die, and leaves none behind."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from odrace_ros.errors import InputError, OdraceError
from odrace_ros.interrupts import held_interrupts
from odrace_ros.nodes.domain import Domain
from odrace_ros.nodes.supervision import INTERRUPTED, STATUS
from odrace_ros.swarm.processes import Process, environment_of

POLL = 0.1
RESTARTS_A_MINUTE = 5
SAVING_SECONDS = 120.0
GRACE_SECONDS = 10.0

Status = dict[str, Any]


def to_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


class Output:
    """What the processes print. It comes through a pipe, since a file would lose their word of a full disk."""

    def __init__(self) -> None:
        outlet, self.inlet = os.pipe()
        self.lines: deque[str] = deque()
        self._reader = threading.Thread(target=self._read, args=(outlet,), daemon=True)
        self._reader.start()

    def _read(self, outlet: int) -> None:
        with open(outlet, encoding="utf-8", errors="replace") as pipe:
            for line in pipe:
                self.lines.append(line.removesuffix("\n"))

    def close(self) -> None:
        os.close(self.inlet)
        self._reader.join(GRACE_SECONDS)


class Supervisor:
    """`watch` is told each status of a running swarm, and `log` each line that any process prints."""

    def __init__(
        self,
        domain: Domain,
        scratch: Path,
        watch: Callable[[Status], object] = len,
        log: Callable[[str], object] = to_stderr,
    ) -> None:
        self._domain, self._watch, self._log = domain, watch, log
        self._status_file, self._output = scratch / "status.json", Output()
        self._environment = {"ROS_LOG_DIR": str(scratch), "RCUTILS_CONSOLE_OUTPUT_FORMAT": "{name}: {message}"}
        self._environment |= environment_of(domain)
        self._children: dict[Process, subprocess.Popen[bytes]] = {}
        self._restarts: dict[Process, list[float]] = defaultdict(list)
        self._status: Status = {}

    def run(self, processes: Sequence[Process]) -> Status:
        """Returns the leader's last status, or raises its failure. Ctrl-C takes effect once the leader has saved."""
        (leader,) = (process for process in processes if process.leads)
        with held_interrupts() as interrupted:
            try:
                for process in processes:
                    self._start(process)
                while self._children[leader].poll() is None and not interrupted.wait(POLL):
                    self._relay()
                    self._revive()
            finally:
                self._stop([leader], SAVING_SECONDS)
                self._stop(processes, GRACE_SECONDS)
                self._output.close()
                self._relay()
            code = self._children[leader].returncode
            if "failure" in self._status:
                raise (InputError if code == InputError.exit_status else OdraceError)(self._status["failure"])
        if code in (INTERRUPTED, -signal.SIGINT, -signal.SIGTERM):
            raise KeyboardInterrupt
        if code:
            raise OdraceError(f"the {leader.name} {_ending(code)}")
        return self._status

    def _start(self, process: Process) -> None:
        """In a session of its own, so that Ctrl-C comes to us alone and the processes stop in order."""
        self._children[process] = subprocess.Popen(
            process.command,
            env=self._environment | ({STATUS: str(self._status_file)} if process.leads else {}),
            stdin=subprocess.DEVNULL,
            stdout=self._output.inlet,
            stderr=self._output.inlet,
            start_new_session=True,
            pass_fds=[self._domain.lock],
        )

    def _revive(self) -> None:
        for process, child in self._children.items():
            if process.revives and not process.leads and (code := child.poll()):
                process.after_death()
                now = time.monotonic()
                self._restarts[process] = [then for then in self._restarts[process] if now - then < 60] + [now]
                if len(self._restarts[process]) > RESTARTS_A_MINUTE:
                    raise OdraceError(f"{process.name} keeps failing: it {_ending(code)}")
                self._log(f"odrace: {process.name} {_ending(code)}; starting it again")
                self._start(process)

    def _relay(self) -> None:
        while self._output.lines:
            self._log(self._output.lines.popleft())
        with suppress(FileNotFoundError):
            if (status := json.loads(self._status_file.read_bytes())) != self._status:
                self._status = status
                if "cycle" in status:
                    self._watch(status)

    def _stop(self, processes: Sequence[Process], seconds: float) -> None:
        children = {process: self._children[process] for process in processes if process in self._children}
        for child in children.values():
            child.terminate()
        deadline = time.monotonic() + seconds
        for process, child in children.items():
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(deadline - time.monotonic(), 0))
            child.kill()
            if child.wait():
                process.after_death()


def _ending(code: int) -> str:
    return f"was killed by signal {-code}" if code < 0 else f"ended with status {code}"
