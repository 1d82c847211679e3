"""The vehicle node: one command for each /mpda/poses message, on any body.

Its namespace names its robot. Given robots' numbers as arguments, the process hosts a node for each.
"""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError
from std_msgs.msg import Float64MultiArray, Int32MultiArray, String

from odrace_ros.errors import InputError
from odrace_ros.mission.options import MissionFile
from odrace_ros.mission.pilot import Duty, Pilot
from odrace_ros.mission.spec import MissionSpec
from odrace_ros.nodes.diagnostics import Diagnostics, Health
from odrace_ros.nodes.domain import confine
from odrace_ros.nodes.hosting import namespace_of, robot_in, robots_asked_for
from odrace_ros.nodes.mission_topics import POSES, TASKS, VISIT_ORDER, Cue, plan_number
from odrace_ros.nodes.parameters import ConfiguredNode
from odrace_ros.nodes.roster import Content, Member, serve
from odrace_ros.nodes.runtime import Runtime, favour_throughput, run_process
from odrace_ros.nodes.supervision import is_launched
from odrace_ros.nodes.topics import CommandPublisher
from odrace_ros.settings import robot_name


class TaskNews(BaseModel):
    x: float
    y: float
    finished: float | None


class News(BaseModel):
    """What a vehicle needs of /mpda/tasks."""

    revision: int
    tasks: list[TaskNews]


class VehicleNode(ConfiguredNode):
    def __init__(self, runtime: Runtime, robot: int | None = None) -> None:
        super().__init__("vehicle", namespace_of(robot))
        runtime.add(self)
        self._robot = robot_in(self.get_namespace())
        spec = MissionSpec.read(Path(self.read_options(MissionFile).mission))
        if self._robot >= len(spec.vehicles):
            raise InputError(f"a mission of {len(spec.vehicles)} vehicles has no {robot_name(self._robot)}")
        self._pilot, self._vehicles = Pilot(spec, self._robot), len(spec.vehicles)
        self._plan, self._order = 0, list[int]()
        self._revision, self._sites = 0, dict[int, complex]()
        self._pending: Cue | None = None
        self._duty, self._steps = Duty.IDLE.value, 0

        self._command = CommandPublisher(self)
        VISIT_ORDER.subscribe(self, self._on_order)
        TASKS.subscribe(self, self._on_tasks)
        POSES.subscribe(self, self._on_poses)
        Diagnostics(runtime, self, robot_name(self._robot), self._health)
        self.member = Member(runtime, self, self._join, dict)

    def _join(self, briefing: Content) -> None:
        if briefing.get("lock_step"):
            favour_throughput()

    def _on_order(self, message: Int32MultiArray) -> None:
        if (plan := plan_number(message)) is not None:
            self._plan, self._order = plan, list(message.data)
            self._step()

    def _on_tasks(self, message: String) -> None:
        with suppress(ValidationError):
            news = News.model_validate_json(message.data)
            self._sites = {n: complex(task.x, task.y) for n, task in enumerate(news.tasks) if task.finished is None}
            self._revision = news.revision
        self._step()

    def _on_poses(self, message: Float64MultiArray) -> None:
        self._pending = Cue.read(message, self._vehicles) or self._pending
        self._step()

    def _step(self) -> None:
        if (cue := self._pending) and self._plan >= cue.plan and self._revision >= cue.revision:
            self._pending, self._duty = None, cue.situation.duties[self._robot]
            self._command.publish(cue.situation.time, *self._pilot.command(cue.situation, self._order, self._sites))
            self._steps += 1

    def _health(self) -> Health:
        steps, self._steps = self._steps, 0
        warning = "no poses" if not steps else "counted out by the planner" * bool(self._duty == Duty.LOST)
        left = [task for task in self._order if task in self._sites]
        values = {"steps a second": steps, "plan": self._plan, "tasks left": left}
        return warning, values | {"share steered by the driver": round(self._pilot.evolved_share, 2)}


def host_vehicles() -> None:
    if not is_launched():
        confine()
    with Runtime() as runtime:
        serve(runtime, [VehicleNode(runtime, robot).member for robot in robots_asked_for()])


def main() -> None:
    run_process(host_vehicles)


if __name__ == "__main__":
    main()
