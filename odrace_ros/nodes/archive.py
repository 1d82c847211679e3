"""The body's copy of the agents, and what it writes of their reports to the result folder."""

from typing import Any

import numpy as np

from odrace_ros.nodes.brain import briefing_of, unpack_state
from odrace_ros.nodes.roster import Content, Roster
from odrace_ros.odneat.agent import rejoin
from odrace_ros.odneat.state import EVENT, SILENT
from odrace_ros.results.writer import ResultWriter
from odrace_ros.simulation.logbook import COUNTS, take_samples
from odrace_ros.simulation.stage import Stage

STATES_AT_A_TIME = 4  # More at once overflow DDS's buffers, and it takes seconds to send them again.


class Archive:
    """`agents` are as at the last report that held their state, and `samples` as at the last of any kind."""

    def __init__(self, writer: ResultWriter, stage: Stage) -> None:
        self._writer, self._stage = writer, stage
        self.agents = writer.spec.new_agents()
        self.state = stage.state() | {"agents": self.agents}
        if writer.resumed:
            writer.resumed.restore(self.state)
        self.samples = take_samples(self.agents, stage.cycle)

    def briefing(self, robot: int) -> Content:
        return briefing_of(self._writer.spec, self.agents[robot : robot + 1])

    def packets_in_flight(self) -> dict[int, bytes]:
        """Those that were sent in the cycle before the checkpoint."""
        codec, cycle = self._writer.spec.new_codec(), self._stage.cycle - 1
        outboxes = enumerate(agent.outbox for agent in self.agents)
        return {robot: codec.encode(box, cycle) for robot, box in outboxes if box.has_genome or box.stage != SILENT}

    def lose(self, robot: int) -> None:
        """The robot's population goes back to our copy. Its totals must not, or its score would be wrong."""
        agent, sample = self.agents[robot], self.samples[robot]
        for name in ("earned", *COUNTS):
            agent[name] = sample[name]
        agent.cycle = sample["cycles_run"]
        rejoin(agent)
        self._silence(robot)
        self._writer.manifest.repeatable = False

    def _silence(self, robot: int) -> None:
        outbox = self.agents[robot].outbox
        outbox.has_genome, outbox.stage = False, SILENT

    def collect(self, roster: Roster, with_state: bool = False) -> None:
        """Between cycles: bring `samples`, the event log and, if asked, `agents` up to date."""
        robots, events = range(len(self.agents)), list[Any]()
        stride = STATES_AT_A_TIME if with_state else len(robots)
        for first in robots[::stride]:
            for robot, report in roster.ask({"state": with_state}, robots[first : first + stride]).items():
                self.samples[robot] = tuple(report["sample"])
                events += map(tuple, report["events"])
                self._writer.manifest.repeatable &= not report["irregular"]
                if with_state:
                    unpack_state(report["state"], self.agents[robot : robot + 1])
                    if not self._stage.world.robots[robot].present:
                        self._silence(robot)
        self.samples["cycle"] = self._stage.cycle
        self._writer.add_events(np.array(sorted(events, key=lambda event: event[:2]), EVENT))
