"""A mission's result folder: mission.json, the scaled instance, and a recording."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from odrace_ros import __version__
from odrace_ros.errors import InputError
from odrace_ros.files import read_json, write_text
from odrace_ros.folders import claim
from odrace_ros.mission.control import Control, Event
from odrace_ros.mission.planning import Plan
from odrace_ros.mission.spec import MAX_BYTES, MissionSpec
from odrace_ros.mpda.instances import instance_text
from odrace_ros.results.journal import Journal, open_journal
from odrace_ros.results.recording import RECORDING, Frame, FrameEncoder, read_frames
from odrace_ros.settings import PERIOD
from odrace_ros.validation import Model, validate

MISSION, INSTANCE = "mission.json", "instance.yaml"


class MissionResult(Model):
    format: Literal["odrace-mission"] = "odrace-mission"
    version: Literal[1] = 1
    odrace: str = __version__
    body: str
    spec: MissionSpec
    time: float
    failure: str
    tasks: list[dict[str, Any]]
    plans: list[Plan]
    events: list[Event]
    recorded: int
    """The bytes of the recording that are whole."""

    @classmethod
    def read(cls, folder: Path) -> "MissionResult":
        return validate(cls, read_json(folder / MISSION, MAX_BYTES), folder / MISSION)

    @property
    def cycles(self) -> int:
        return round(self.time / PERIOD) + 1

    def frames(self, folder: Path) -> Iterator[Frame]:
        try:
            yield from read_frames(open_journal(folder / RECORDING, self.recorded))
        except (OSError, EOFError, ValueError, zlib.error) as error:
            raise InputError(f"{folder / RECORDING} cannot be read: {error}") from None

    def facts(self) -> dict[str, Any]:
        ends = [task["finished"] for task in self.tasks]
        return {
            "predicted_makespan": self.plans[0].makespan if self.plans else None,
            "makespan": None if None in ends else max(ends),
            "tasks_done": len(ends) - ends.count(None),
            "tasks": len(ends),
            "finish_times": ends,
            "replans": len(self.plans[1:]),
            "failure": self.failure or None,
            "scale": self.spec.scale.model_dump(),
        }


class Recorder:
    """Whenever the process dies, the folder holds all up to the last `save`."""

    def __init__(self, folder: Path, body: str, control: Control) -> None:
        claim(folder)
        try:  # Of two missions that start at once, one gets the folder.
            (folder / INSTANCE).touch(exist_ok=False)
        except FileExistsError:
            raise InputError(f"{folder} is in use by another mission") from None
        self.folder, self._body, self._control = folder, body, control
        self._journal, self._encoder = Journal(folder / RECORDING), FrameEncoder()

    def add_frame(self) -> None:
        control = self._control
        if not control.time:
            spec = control.spec
            write_text(self.folder / INSTANCE, instance_text(spec.problem(control.vehicles(), spec.tasks)))
        frame = {
            "cycle": round(control.time / PERIOD),
            "poses": control.situation.poses.round(4).tolist(),
            "duties": control.situation.duties.tolist(),
            "orders": control.orders,
            "demands": [float(f"{state.demand:.4g}") for state in control.board.states],
        }
        self._journal.write(self._encoder.line(frame))

    def save(self) -> None:
        control = self._control
        result = MissionResult(
            body=self._body,
            spec=control.spec,
            time=control.time,
            failure=control.failure,
            tasks=[state.facts() for state in control.board.states],
            plans=control.plans,
            events=control.events,
            recorded=self._journal.flush(),
        )
        write_text(self.folder / MISSION, result.model_dump_json(indent=1))
