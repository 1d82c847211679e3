"""The simulated world of a mission: an empty arena, with the tasks as scenery."""

import math

from odrace_ros.mission.board import Board
from odrace_ros.mission.spec import MissionSpec
from odrace_ros.settings import Settings
from odrace_ros.simulation.spec import Spec
from odrace_ros.simulation.stage import Stage

SPARE_PROPS = 20  # A simulator's window can show only what its world held at the start.


class MissionStage(Stage):
    """The vehicles stand at their starts, facing anywhere."""

    def __init__(self, spec: MissionSpec, board: Board) -> None:
        floor, robots = spec.floor, len(spec.vehicles)
        settings = Settings(
            task="navigation",
            parameters={"obstacles": 0},
            robots=robots,
            seed=spec.seed,
            arena=floor.arena,
            robot=floor.robot,
        )
        super().__init__(Spec.of(settings))
        self._board, self._radius, self._props = board, floor.service_radius, len(spec.tasks) + SPARE_PROPS
        poses = self.poses()
        poses[:, :2] = [(vehicle.x, vehicle.y) for vehicle in spec.vehicles]
        self.set_poses(poses)

    def scenery(self) -> dict[str, list[tuple[float, float, float]]]:
        sites = (self._board.open[n].site if n in self._board.open else complex(math.nan) for n in range(self._props))
        return super().scenery() | {"task": [(site.real, site.imag, self._radius) for site in sites]}
