"""A fleet's result folder, from what its agents report. Each agent keeps its own state, and the folder holds copies."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from odrace_ros.errors import InputError
from odrace_ros.files import replacing, write_text
from odrace_ros.fleet.file import Fleet, read_fleet
from odrace_ros.odneat.state import EVENT
from odrace_ros.results.checkpoint import Checkpoint
from odrace_ros.results.result import Result
from odrace_ros.results.writer import ResultWriter
from odrace_ros.settings import PERIOD, robot_name
from odrace_ros.simulation.logbook import COUNTS, SAMPLE, take_samples
from odrace_ros.simulation.stage import Stage

BODY = "epuck"
FLEET, COPIES = "fleet.json", "copies"
SLACK = 10.0
TOTALS = ("cycles_run", "earned", *COUNTS)


def state_file(folder: Path, robot: int, place: str = "agents") -> Path:
    return folder / place / f"{robot_name(robot)}.state"


def keep_fleet(folder: Path, fleet: Fleet) -> None:
    write_text(folder / FLEET, fleet.model_dump_json(indent=1, exclude_none=True))


def check_continuation(folder: Path, fleet: Fleet, host: str) -> None:
    """Ports and markers may change between starts. The gate may not, and a robot takes its state to another host."""
    if not (folder / FLEET).exists():
        raise InputError(f"{folder} did not run on e-pucks. To start from its controller, use --controller")
    before = read_fleet(folder / FLEET)
    if before.gate != fleet.gate:
        raise InputError(f"gate: {folder} began with {before.gate}, so it cannot go on with {fleet.gate}")
    for robot in fleet.robots_on(host).keys() - before.robots_on(host).keys():
        if not (file := state_file(folder, robot)).exists():
            raise InputError(f"{robot_name(robot)} ran on another host. Copy its {file.name} from there to {file}")


class Ledger:
    def __init__(self, writer: ResultWriter, stage: Stage) -> None:
        self._writer, self._stage, self._agents = writer, stage, writer.spec.new_agents()
        self.samples = take_samples(self._agents, 0)
        self._lost = np.zeros(len(self.samples), SAMPLE)
        self.tally = np.zeros(1, [("late_cycles", "i8"), ("frozen_steps", "i8"), ("packets_delivered", "i8")])
        self._state = stage.state() | {"samples": self.samples, "lost": self._lost, "tally": self.tally}
        if writer.resumed:
            writer.resumed.restore(self._state)
        (writer.folder / COPIES).mkdir(exist_ok=True)

    def _copy_of(self, robot: int) -> Path:
        return state_file(self._writer.folder, robot, COPIES)

    def objection(self, robot: int, answer: Mapping[str, Any]) -> str:
        """Why this cannot be the agent that the run has had so far. A crash parts the two by one checkpoint at most."""
        own, ours = np.array(tuple(answer["sample"]), SAMPLE)["cycles_run"], self.samples[robot]["cycles_run"]
        if min(own, ours) or max(own, ours) * PERIOD <= 2 * self._stage.settings.record.checkpoint_seconds + SLACK:
            return ""
        if own:
            return "its agent has the state of an earlier run; give its host a new --out"
        return f"its agent has no state; --resume its host, or put {self._copy_of(robot)} in agents/ there"

    def take(self, robot: int, answer: Mapping[str, Any]) -> None:
        """An agent that crashed goes back to its last save. Its totals must not, or its score would be wrong."""
        sample, before, lost = np.array(tuple(answer["sample"]), SAMPLE), self.samples[robot], self._lost[robot]
        went_back = sample["cycles_run"] + lost["cycles_run"] < before["cycles_run"]
        for name in TOTALS:
            if went_back:
                lost[name] = before[name] - sample[name]
            sample[name] += lost[name]
        self.samples[robot] = sample
        self._writer.add_events(np.array(list(map(tuple, answer["events"])), EVENT))
        if "state" in answer:
            with replacing(self._copy_of(robot)) as file:
                file.write(answer["state"])

    def add_samples(self) -> None:
        self.samples["cycle"] = self._stage.cycle
        self._writer.add_samples(self.samples)

    def checkpoint(self) -> None:
        self._writer.checkpoint(self._stage.cycle, self._state)

    def conclude(self, facts: Mapping[str, Any]) -> Result:
        self.add_samples()
        self.checkpoint()
        for robot in range(len(self._agents)):
            if (copy := self._copy_of(robot)).exists():
                Checkpoint.from_bytes(copy.read_bytes(), copy).restore({"agents": self._agents[robot : robot + 1]})
        totals = {name: int(self.samples[name].sum()) for name in COUNTS}
        totals |= {name: self.tally[name].item() for name in self.tally.dtype.names or ()}
        totals["robot_steps"] = int(self.samples["cycles_run"].sum())
        return self._writer.conclude(self._agents, totals | dict(facts))
