"""The fast simulator."""

from odrace_ros.compiled.records import Array, blanks
from odrace_ros.odneat.state import EVENT, MAX_EVENTS
from odrace_ros.simulation.loop import run_cycles
from odrace_ros.simulation.spec import Spec
from odrace_ros.simulation.stage import Stage

LOG_SLACK = 1 << 14


class Simulator:
    def __init__(self, spec: Spec, debug: bool = False) -> None:
        self.stage, self.agents = Stage(spec, debug), spec.new_agents()
        self._log = blanks(EVENT, len(self.agents) * MAX_EVENTS + LOG_SLACK)

    def advance(self, until: int) -> Array:
        """Run toward a cycle, and return the events. It stops short at a scheduled change or with a full log."""
        self.stage.apply_changes()
        logged = self.stage.call(run_cycles, self.agents, self._log, min(until, self.stage.next_change()))
        return self._log[:logged].copy()

    def run_to(self, until: int) -> None:
        """For when the events are of no interest."""
        while self.stage.cycle < until:
            self.advance(until)
