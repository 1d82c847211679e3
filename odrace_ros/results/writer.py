"""Writing a result folder. Whenever the process dies, the folder holds its last checkpoint whole."""

import time
from collections.abc import Mapping
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml

from odrace_ros import __version__
from odrace_ros.compiled.records import Array
from odrace_ros.errors import InputError
from odrace_ros.files import DRAFT, replacing, write_text
from odrace_ros.folders import check_unused, holding
from odrace_ros.results.checkpoint import Checkpoint
from odrace_ros.results.journal import Journal, open_journal
from odrace_ros.results.recording import RECORDING, Frame, FrameEncoder
from odrace_ros.results.result import CHECKPOINT, MANIFEST, Manifest, Result
from odrace_ros.results.summary import best_controller, controller_of, group_totals
from odrace_ros.results.tables import EVENTS, HEADERS, SERIES, event_rows, scores, series_rows
from odrace_ros.settings import robot_name
from odrace_ros.simulation.controllers import BEST
from odrace_ros.simulation.spec import Spec, code_hash

SAME_PHYSICS = {"fast", "arena"}


def check_free(folder: Path, resume: bool) -> None:
    """Raise unless a run may write there."""
    check_unused(folder, MANIFEST)
    if (folder / MANIFEST).exists() and not resume:
        raise InputError(f"{folder} holds a result already. Continue it with --resume, or choose another --out")


class ResultWriter:
    """A context manager that holds the folder against other runs. `resumed` is the checkpoint to go on from, if any."""

    def __init__(self, folder: Path, spec: Spec, body: str, resume: bool = False, gate: str | None = None) -> None:
        self.folder, self.spec = folder, spec
        with ExitStack() as held:
            held.enter_context(holding(folder, MANIFEST))
            check_free(folder, resume)
            self._begin(body, gate or spec.settings.infrared.gate)
            self._held = held.pop_all()

    def __enter__(self) -> "ResultWriter":
        return self

    def __exit__(self, *exception: object) -> None:
        self._held.close()

    def _begin(self, body: str, gate: str) -> None:
        self.manifest = Manifest(
            odrace=__version__,
            code=[code_hash()],
            key=self.spec.key(),
            body=body,
            gate=gate,
            repeatable=body in SAME_PHYSICS,
            started=datetime.now().astimezone().isoformat(timespec="seconds"),
            spec=self.spec,
        )
        self.resumed = self._take_over(Result(self.folder)) if (self.folder / MANIFEST).exists() else None
        lengths = self.manifest.journals
        self._write_manifest()
        self._journals = {
            name: Journal(self.folder / name, lengths.get(name, 0), HEADERS.get(name, ""))
            for name in (SERIES, EVENTS, RECORDING)
        }
        self._frames, self._saved_at, self._sampled = FrameEncoder(), time.monotonic(), self.manifest.cycle
        for draft in self.folder.rglob(f".*{DRAFT}"):
            draft.unlink()
        write_text(
            self.folder / "settings.yaml", yaml.safe_dump(self.spec.settings.model_dump(mode="json"), sort_keys=False)
        )
        write_text(self.folder / "task.py", self.spec.source)

    def _take_over(self, earlier: Result) -> Checkpoint | None:
        checkpoint, before, now = earlier.checkpoint(), earlier.manifest, self.manifest
        if checkpoint is None:
            return None
        if before.body != now.body and not {before.body, now.body} <= SAME_PHYSICS:
            raise InputError(f"{self.folder} ran on the body `{before.body}`, so it cannot go on with `{now.body}`")
        if checkpoint.cycle > self.spec.settings.cycles:
            raise InputError(f"hours: {self.folder} has run longer than {self.spec.settings.hours} hours already")
        now.code, now.started = list(dict.fromkeys(before.code + now.code)), before.started
        now.repeatable &= before.repeatable and len(now.code) == 1
        now.cycle, now.journals = checkpoint.cycle, checkpoint.journals
        return checkpoint

    def _write_manifest(self) -> None:
        write_text(self.folder / MANIFEST, self.manifest.model_dump_json(indent=1))

    def add_samples(self, samples: Array) -> None:
        """The rows of one cycle, unless it has them: a stop may fall on a cycle that was sampled anyway."""
        if (cycle := samples["cycle"][0]) != self._sampled:
            self._journals[SERIES].write(series_rows(samples))
            self._sampled = cycle

    def add_events(self, events: Array) -> None:
        self._journals[EVENTS].write(event_rows(events))

    def add_frame(self, frame: Frame) -> None:
        self._journals[RECORDING].write(self._frames.line(frame))

    def checkpoint_is_due(self) -> bool:
        return time.monotonic() - self._saved_at >= self.spec.settings.record.checkpoint_seconds

    def checkpoint(self, cycle: int, state: Mapping[str, Array]) -> None:
        """`state` is the stage's, with the agents under `agents`, at the start of that cycle."""
        lengths = {name: journal.flush() for name, journal in self._journals.items()}
        if not self.manifest.repeatable:  # It may just have become so, and a crash must not leave the old claim.
            self._write_manifest()
        with replacing(self.folder / CHECKPOINT) as file:
            file.write(Checkpoint.of(cycle, state, lengths).to_bytes())
        self.manifest.cycle, self.manifest.journals = cycle, lengths
        self._write_manifest()
        self._saved_at = time.monotonic()

    def conclude(self, agents: Array, facts: Mapping[str, Any]) -> Result:
        """After the last checkpoint, of a whole run or a stopped one: write the populations and the summary."""
        controllers = [controller_of(self.spec, agent) for agent in agents]
        (self.folder / "populations").mkdir(exist_ok=True)
        for robot, controller in enumerate(controllers):
            write_text(self.folder / "populations" / f"{robot_name(robot)}.json", controller.model_dump_json())
        write_text(self.folder / BEST, best_controller(agents, controllers).model_dump_json())
        manifest = self.manifest
        series = open_journal(self.folder / SERIES, manifest.journals[SERIES])
        manifest.summary = scores(series, manifest.cycle) | group_totals(agents, controllers) | dict(facts)
        manifest.finished = manifest.cycle >= self.spec.settings.cycles
        self._write_manifest()
        return Result(self.folder)
