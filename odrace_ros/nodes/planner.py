"""The planner node: it publishes visit orders, task states and markers, and takes new tasks."""

import json
from collections.abc import Iterator
from typing import Any

from geometry_msgs.msg import Vector3
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header, String
from visualization_msgs.msg import Marker, MarkerArray

from odrace_ros.mission.control import Control, Event
from odrace_ros.mission.pilot import Duty
from odrace_ros.mission.spec import MissionSpec
from odrace_ros.nodes import mission_topics as topics
from odrace_ros.nodes.diagnostics import Diagnostics, Health
from odrace_ros.nodes.display import MAP, pose_of
from odrace_ros.nodes.runtime import Every, Runtime
from odrace_ros.nodes.topics import MARKERS, stamp_at
from odrace_ros.settings import robot_name

STATE_SECONDS = 0.2
OPEN, DONE = ColorRGBA(r=0.9, g=0.3, b=0.1, a=0.5), ColorRGBA(r=0.1, g=0.65, b=0.2, a=0.2)
LABEL = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)


def _json(content: dict[str, Any]) -> String:
    return String(data=json.dumps({"version": topics.VERSION} | content))


class Planner:
    def __init__(self, runtime: Runtime, node: Node, spec: MissionSpec, replan_seconds: float | None) -> None:
        self.control, self._log = Control(spec, self._tell, replan_seconds), node.get_logger()
        self._orders = [topics.VISIT_ORDER.publisher(node, robot) for robot in range(len(spec.vehicles))]
        self._plans, self._tasks, self._poses, self._events, self._markers = (
            topic.publisher(node) for topic in (topics.PLAN, topics.TASKS, topics.POSES, topics.MISSION_EVENTS, MARKERS)
        )
        self._plan_shown = self._revision_shown = 0
        self._states_due = Every(STATE_SECONDS)
        topics.ADD_TASK.subscribe(node, lambda message: self.control.add_task(message.data))
        Diagnostics(runtime, node, "planner", self._health)

    def publish(self) -> None:
        """Once in each cycle. The vehicles answer it with their commands."""
        control = self.control
        if len(control.plans) > self._plan_shown:
            self._plan_shown, plan = len(control.plans), control.plans[-1]
            for publisher, order in zip(self._orders, plan.orders, strict=True):
                publisher.publish(topics.order_message(self._plan_shown, order))
            self._plans.publish(_json({"number": self._plan_shown, "makespan": plan.makespan} | dict(plan)))
        if self._states_due() or control.board.revision > self._revision_shown:
            self._revision_shown, states = control.board.revision, [state.facts() for state in control.board.states]
            self._tasks.publish(_json({"time": control.time, "revision": self._revision_shown, "tasks": states}))
            if self._markers.get_subscription_count():
                self._markers.publish(MarkerArray(markers=list(self._task_markers())))
        self._poses.publish(topics.Cue(self._plan_shown, self._revision_shown, control.situation).message())

    def _tell(self, event: Event) -> None:
        self._events.publish(_json(event))
        if event["event"] != "failed":  # That is the process's last word.
            self._log.info(f"{event['time']:6.1f} s  {event['text']}")

    def _task_markers(self) -> Iterator[Marker]:
        header = Header(stamp=stamp_at(self.control.time), frame_id=MAP)
        radius = self.control.spec.floor.service_radius
        for number, state in enumerate(self.control.board.states):
            task, size = state.task, Vector3(x=2 * radius, y=2 * radius, z=0.002)
            disc = {"pose": pose_of(task.x, task.y), "scale": size, "color": OPEN if state.demand else DONE}
            yield Marker(header=header, ns="tasks", id=number, type=Marker.CYLINDER, **disc)
            text = f"{task.name}:{state.demand:.2f}" if state.demand else task.name
            label = {"pose": pose_of(task.x, task.y + radius, z=0.1), "scale": Vector3(z=0.07), "color": LABEL}
            yield Marker(header=header, ns="demands", id=number, type=Marker.TEXT_VIEW_FACING, text=text, **label)

    def _health(self) -> Health:
        control = self.control
        lost = ", ".join(robot_name(robot) for robot, duty in enumerate(control.situation.duties) if duty == Duty.LOST)
        values = {"time": round(control.time, 1), "tasks done": control.board.done, "plans": len(control.plans)}
        return lost and f"planning without {lost}", values
