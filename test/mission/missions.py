"""A whole mission in one process, on the built-in arena, with no ROS."""

import math

import numpy as np

from odrace_ros.mission.control import Control
from odrace_ros.mission.floor import Floor
from odrace_ros.mission.pilot import Pilot
from odrace_ros.mission.spec import MissionSpec, Search
from odrace_ros.mission.stage import MissionStage
from odrace_ros.mpda import Problem, read_instance
from odrace_ros.nodes.motion import ArenaMotion
from odrace_ros.settings import PERIOD


def spec_of(instance="mission", floor=None, driver=None, **search):
    problem = instance if isinstance(instance, Problem) else read_instance(instance)
    return MissionSpec.of("test", problem, floor or Floor(), Search(**{"evaluations": 20_000} | search), driver)


class Rehearsal:
    def __init__(self, spec):
        self.control = Control(spec)
        self.stage = MissionStage(spec, self.control.board)
        self.live = set(range(len(spec.vehicles)))
        self.closest = math.inf
        self._motion, self.pilots = ArenaMotion(self.stage), [Pilot(spec, robot) for robot in self.live]

    def run(self, until=3000):
        control, stage = self.control, self.stage
        while not control.over and stage.cycle * PERIOD < until:
            self._motion.observe()
            control.update(stage.cycle * PERIOD, poses := stage.poses(), self.live)
            if control.planning:
                control.planning.future.result()
                control.adopt()
            sites = {number: state.site for number, state in control.board.open.items()}
            twists = np.zeros((len(poses), 2))
            for robot in self.live:
                twists[robot] = self.pilots[robot].command(control.situation, control.orders[robot], sites)
            self._motion.move(twists, False)
            points = poses[:, 0] + 1j * poses[:, 1]
            apart = np.abs(points[:, None] - points)[np.triu_indices(len(points), 1)]
            self.closest = apart.min(initial=self.closest)
        return self

    @property
    def makespan(self):
        assert not self.control.board.open, self.control.events[-3:]
        return max(state.finished for state in self.control.board.states)

    @property
    def lateness(self):
        return self.makespan / self.control.plans[0].makespan - 1

    @property
    def events(self):
        return [event["event"] for event in self.control.events]
