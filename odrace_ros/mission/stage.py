"""The simulated world of a mission: an empty arena, with the tasks as scenery."""

import math

from odrace_ros.mission.board import Board
from odrace_ros.mission.spec import MissionSpec
from odrace_ros.settings import Settings
from odrace_ros.simulation.spec import Spec
from odrace_ros.simulation.stage import Stage

SPARE_PROPS = 20  # A simulator's window can show only what its world held at the start.


def world_of(spec: MissionSpec) -> Spec:
    """Navigation with no obstacles is an empty arena, in which robots sense walls and each other."""
    floor = {"arena": spec.floor.arena, "robot": spec.floor.robot, "robots": len(spec.vehicles)}
    return Spec.of(Settings(task="navigation", parameters={"obstacles": 0}, seed=spec.seed, **floor))


class MissionStage(Stage):
    """The vehicles stand at their starts, facing anywhere."""

    def __init__(self, spec: MissionSpec, board: Board) -> None:
        super().__init__(world_of(spec))
        self._board, self._radius, self._props = board, spec.floor.service_radius, len(spec.tasks) + SPARE_PROPS
        poses = self.poses()
        poses[:, :2] = [(vehicle.x, vehicle.y) for vehicle in spec.vehicles]
        self.set_poses(poses)

    def scenery(self) -> dict[str, list[tuple[float, float, float]]]:
        sites = (self._board.open[n].site if n in self._board.open else complex(math.nan) for n in range(self._props))
        return super().scenery() | {"task": [(site.real, site.imag, self._radius) for site in sites]}
