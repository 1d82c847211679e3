"""The odNEAT node: one step for each `sensors` message, whatever body sends it.

Its namespace names its robot. Given robots' numbers as arguments, the process hosts a node for each.
"""

import json
import math
import os
import time
from collections import deque
from pathlib import Path
from typing import Any

from std_msgs.msg import Bool, Float32, Float64MultiArray, String

from odrace_ros.errors import InputError
from odrace_ros.nodes import topics
from odrace_ros.nodes.brain import Brain, StateFile, pack_state
from odrace_ros.nodes.diagnostics import Diagnostics, Health, drop_counts
from odrace_ros.nodes.domain import confine
from odrace_ros.nodes.hosting import namespace_of, robot_in, robots_asked_for
from odrace_ros.nodes.inbox import Inbox
from odrace_ros.nodes.options import AgentOptions
from odrace_ros.nodes.parameters import ConfiguredNode
from odrace_ros.nodes.receiver import Receiver
from odrace_ros.nodes.roster import Content, Member, serve
from odrace_ros.nodes.runtime import Every, Runtime, favour_throughput, run_process
from odrace_ros.nodes.supervision import is_launched
from odrace_ros.nodes.topics import WHATEVER_CAME, BytesPublisher, CommandPublisher, Sensors
from odrace_ros.odneat.rules import GRIPPER
from odrace_ros.odneat.state import EVENT_NAMES
from odrace_ros.settings import robot_name

NAME = "odneat"
PACKET_PATIENCE = 5.0
UNASKED_EVENTS = 100_000
BODY_SETTINGS = ("hours", "parameters", "changes", "arena", "noise", "infrared", "record")


class AgentNode(ConfiguredNode):
    brain: Brain
    inbox: Inbox

    def __init__(self, runtime: Runtime, robot: int | None = None) -> None:
        super().__init__(NAME, namespace_of(robot))
        runtime.add(self)
        self.robot, options = robot_in(self.get_namespace()), self.read_options(AgentOptions)
        self._awake = False
        self._file = self._open_state_file(options)
        self._pending: Sensors | None = None
        self._deadline, self._cycle = math.inf, -1
        self._events: deque[tuple[Any, ...]] = deque(maxlen=UNASKED_EVENTS)
        self._steps = self._bytes_sent = self._bad_sensors = self._drops_shown = 0
        self._monitor_due = Every(0.1)

        self._command, self._tx = CommandPublisher(self, options.stamped), BytesPublisher(topics.IR_TX, self)
        self._gripper, self._grip = topics.GRIPPER.publisher(self), {grip: Bool(data=grip) for grip in (False, True)}
        self._monitors = {"energy": topics.ENERGY.publisher(self), "fitness": topics.FITNESS.publisher(self)}
        self._event_publisher = topics.EVENTS.publisher(self)
        topics.SENSORS.subscribe(self, self._on_sensors)
        self._receiver = Receiver(self, topics.IR_RX.best_effort() if self._file else topics.IR_RX, self._on_packet)
        Diagnostics(runtime, self, robot_name(self.robot), self._health)
        self.member = Member(runtime, self, self._join, self._answer)
        runtime.chores.append(self._chores)

    def _open_state_file(self, options: AgentOptions) -> StateFile | None:
        if not options.state_file:
            for key in (*self.given, *options.model_fields_set & {"config", "spec"}):
                raise InputError(f"{key}: an agent takes its settings from the body, unless it has a `state_file`")
            return None
        spec = self.read_spec(options)
        if self.robot >= spec.settings.robots:
            raise InputError(f"robots: a swarm of {spec.settings.robots} has no {robot_name(self.robot)}")
        file = StateFile(Path(options.state_file), spec, self.robot)
        self._save_due = Every(spec.settings.record.checkpoint_seconds)
        self._wake(file.brain)
        return file

    def _wake(self, brain: Brain) -> None:
        self.brain, self.inbox, self._awake = brain, Inbox(brain.codec, self.robot), True
        self._has_gripper = brain.codec.anatomy.outputs > GRIPPER
        self.declare_model(brain.codec.settings, without=BODY_SETTINGS)

    def _join(self, briefing: Content) -> None:
        """A real robot takes neither settings nor state from the network."""
        if not self._file:
            favour_throughput()
            self._pending = None
            self._events.clear()
            self._wake(Brain.briefed(briefing))

    def _answer(self, question: Content) -> Content:
        events = list(self._events)
        self._events.clear()
        answer = {"sample": self.brain.sample(self._cycle + 1).item(), "events": events}
        state = {"state": pack_state(self.brain.agents)} if question.get("state") else {}
        return answer | state | {"irregular": self.inbox.irregular}

    def _on_packet(self, data: bytes) -> None:
        if self._awake:
            self.inbox.receive(data)
            self._step_if_complete()

    def _on_sensors(self, message: Float64MultiArray) -> None:
        if not self._awake:
            return
        sensors = Sensors.read(message)
        if sensors is None or len(sensors.readings) != self.brain.sensors:
            self._bad_sensors += 1
            return
        self._pending, self._deadline = sensors, time.monotonic() + PACKET_PATIENCE
        self._step_if_complete()

    def _step_if_complete(self) -> None:
        if not (sensors := self._pending):
            return
        if self.inbox.is_complete(sensors.cycle - 1, sensors.packets) or self._receiver.may_miss_packets():
            self._step(sensors)

    def _step(self, sensors: Sensors) -> None:
        self._pending, self._cycle = None, sensors.cycle
        on_wall_clock = sensors.packets == WHATEVER_CAME
        heard = self.inbox.take_all() if on_wall_clock else self.inbox.take(sensors.cycle - 1, sensors.packets)
        speed, turn, gripper = self.brain.think(heard, sensors.readings, sensors.reward)
        packet = self.brain.packet(sensors.cycle)
        self._command.publish(sensors.time, speed, turn)
        if self._has_gripper:
            self._gripper.publish(self._grip[gripper])
        self._tx.publish(packet)
        self._steps += 1
        self._bytes_sent += len(packet)
        for event in self.brain.events(sensors.cycle):
            self._events.append(event)
            self._event_publisher.publish(String(data=_as_json(*event)))

    def _chores(self) -> None:
        if not self._awake:
            return
        self._receiver.regulate(self.inbox.dropped["flood"])
        if self._pending and time.monotonic() > self._deadline:
            self._step(self._pending)
        if self._monitor_due():
            for name, publisher in self._monitors.items():
                if publisher.get_subscription_count():
                    publisher.publish(Float32(data=float(self.brain.sample(self._cycle)[name])))
        if self._file and self._save_due():
            self._file.save()

    def _health(self) -> Health:
        if not self._awake:
            return "waiting for a body", {}
        sample, drops = self.brain.sample(self._cycle), drop_counts(self.inbox.dropped)
        warnings = {
            "no sensors": not self._steps,
            "sensors that do not fit the task": self._bad_sensors,
            "nothing subscribes to cmd_vel": not self._command.is_heard(),
            "dropping packets": drops["packets dropped"] > self._drops_shown,
        }
        values = {name: sample[name] for name in ("cycle", "controllers", "population", "genomes_received", "clonings")}
        values |= {"steps a second": self._steps, "bytes sent a second": self._bytes_sent} | drops
        values["pauses for a flood"] = self._receiver.pauses
        self._steps = self._bytes_sent = self._bad_sensors = 0
        self._drops_shown = drops["packets dropped"]
        return "; ".join(warning for warning, holds in warnings.items() if holds), values

    def save(self) -> None:
        if self._file:
            self._file.save()


def _as_json(cycle: int, robot: int, kind: int, peer: int, genome: int, value: float) -> str:
    event = {"cycle": cycle, "robot": robot, "event": EVENT_NAMES[kind], "peer": peer, "genome": genome, "value": value}
    return json.dumps({"version": 1} | event)


def _confine_unless_real() -> None:
    """Discovery is fixed when ROS starts, and parameters can be read only after that. So it starts twice."""
    usual = dict(os.environ)
    confine()
    with Runtime() as runtime:
        runtime.impatient = True
        robot = robots_asked_for()[0]
        if runtime.add(ConfiguredNode(NAME, namespace_of(robot))).given.get("state_file"):
            os.environ.clear()
            os.environ.update(usual)


def host_agents() -> None:
    if not is_launched():
        _confine_unless_real()
    with Runtime() as runtime:
        nodes = [AgentNode(runtime, robot) for robot in robots_asked_for()]
        try:
            serve(runtime, [node.member for node in nodes])
        finally:
            for node in nodes:
                node.save()


def main() -> None:
    run_process(host_agents)


if __name__ == "__main__":
    main()
