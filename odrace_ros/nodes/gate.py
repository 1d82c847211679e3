"""The gate of a real fleet: it turns reports into `sensors`, passes packets between robots in range, and records.

A robot that is held gets neither sensors nor packets, so its agent's energy, age and race stand still.
"""

import json
import math
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from pydantic import Field, ValidationError
from std_msgs.msg import Bool, String

from firmware_bridge import Calibration
from firmware_bridge.driver import EMERGENCY
from odrace_ros.fleet.file import Fleet, read_fleet
from odrace_ros.fleet.ledger import BODY, FLEET, Ledger
from odrace_ros.fleet.log import Log
from odrace_ros.fleet.ports import EMULATED
from odrace_ros.fleet.report import Report
from odrace_ros.fleet.room import SILENT, Room
from odrace_ros.nodes.brain import as_state_file, owner_of
from odrace_ros.nodes.correspondence import Correspondence
from odrace_ros.nodes.diagnostics import Diagnostics, Health, drop_counts
from odrace_ros.nodes.display import Display
from odrace_ros.nodes.fleet_topics import CALIBRATION, READINGS, EmergencyStop, serve_pause
from odrace_ros.nodes.herald import Herald
from odrace_ros.nodes.motion import scene_of
from odrace_ros.nodes.options import NodeOptions
from odrace_ros.nodes.parameters import ConfiguredNode
from odrace_ros.nodes.relay import Relay
from odrace_ros.nodes.roster import LINGER_SECONDS, Content
from odrace_ros.nodes.runtime import Every, Runtime, run_process
from odrace_ros.nodes.supervision import progress_of
from odrace_ros.nodes.topics import GRIPPER, WHATEVER_CAME, Sensors, SensorsPublisher
from odrace_ros.odneat.packets import open_envelope
from odrace_ros.results.summary import gate_errors
from odrace_ros.results.tables import next_sample
from odrace_ros.results.writer import ResultWriter
from odrace_ros.settings import PERIOD, robot_name

PHASE = 0.06
"""Bridges begin a cycle at each tenth of a second. This long after, the readings are in and a command still in time."""
QUESTION_CYCLES = 5
START_SECONDS = 30.0
"""How long the first robot that is ready waits for the rest."""
NO_AGENT = "its agent does not answer"


class GateOptions(NodeOptions):
    out: str
    """The result folder, which the launcher has prepared."""
    timeout: float = Field(10.0, gt=0)
    """The seconds after which a silent agent's robot counts as frozen."""


class Gate:
    def __init__(
        self, runtime: Runtime, node: ConfiguredNode, writer: ResultWriter, fleet: Fleet, timeout: float
    ) -> None:
        Room.rehearse(writer.spec, fleet)
        self._runtime, self._writer, self._fleet, self._timeout = runtime, writer, fleet, timeout
        self._room = room = Room(writer.spec, fleet)
        self._stage, self._robots = room.stage, range(len(fleet.robots))
        self._ledger, self._log = Ledger(writer, room.stage), Log(writer.folder)
        self._herald = Herald(node, self._log, len(self._robots), real_lamp=room.onboard)
        self._gripping, self._copied, self._emulated = set[int](), set[int](), set[int]()
        self._paused, self._start_by, self._ticks, self._speed = False, math.inf, 0, 0.0
        self._copy_due = Every(writer.spec.settings.record.checkpoint_seconds / len(self._robots))
        self._copy_due.postpone()
        self._copies = 0
        self._owners = [owner_of(writer.spec, robot) for robot in self._robots]
        self._objections: dict[str, str] = {}

        self._sensors = [SensorsPublisher(node, robot) for robot in self._robots]
        self._relay = Relay(node, len(self._robots))
        for robot in self._robots:
            READINGS.best_effort().subscribe(node, partial(self._on_report, robot), robot)
            CALIBRATION.subscribe(node, partial(self._on_calibration, robot), robot)
            GRIPPER.subscribe(node, partial(self._on_gripper, robot), robot)
        self._stop = EmergencyStop(runtime, node, bool)
        serve_pause(node, self._pause)
        self._display = Display(node, lambda: (scene_of(room.stage), room.contacts))
        Diagnostics(runtime, node, f"{fleet.gate} gate", self._health)
        self._roster = Correspondence(runtime, node, len(self._robots), timeout, self._on_answer)

    def _pause(self, paused: bool) -> None:
        self._paused = paused

    def _on_report(self, robot: int, message: String) -> None:
        with suppress(ValidationError):
            report = Report.model_validate_json(message.data)
            self._room.note(robot, report, time.monotonic())
            facts = report.model_dump(exclude={"version", "experiment"})
            self._log.add("report", self._stage.cycle, robot=robot, **facts)

    def _on_calibration(self, robot: int, message: String) -> None:
        with suppress(ValidationError):
            calibration = Calibration.model_validate_json(message.data)
            self._log.add("calibration", self._stage.cycle, robot=robot, calibration=calibration.model_dump())
            if EMULATED in calibration.measured.values():
                self._emulated.add(robot)

    def _on_gripper(self, robot: int, message: Bool) -> None:
        (self._gripping.add if message.data else self._gripping.discard)(robot)

    def _on_answer(self, robot: int, answer: Content) -> None:
        """An agent of another run must leave no trace in this one."""
        if "state" in answer:
            self._copied.add(robot)
            answer["state"] = as_state_file(answer["state"], self._owners[robot])
        if self._room.belongs(robot) and (member := self._roster.live.get(robot)):
            self._objections[member] = self._ledger.objection(robot, answer)
            if not self._objections[member]:
                self._ledger.take(robot, answer)

    def _agent_holds(self, robot: int) -> list[str]:
        if not self._room.belongs(robot):
            return []
        objection = self._objections.get(self._roster.live.get(robot, ""), NO_AGENT)
        return [objection] * bool(objection)

    def run(self) -> None:
        runtime, stage = self._runtime, self._stage
        runtime.impatient = False
        self._log.add("start", stage.cycle, fleet=json.loads(self._fleet.model_dump_json()))
        try:
            while stage.cycle < stage.settings.cycles:
                due = time.monotonic() + (PHASE - time.time()) % PERIOD
                runtime.spin_until(lambda: runtime.interrupted, due - time.monotonic())
                if runtime.interrupted:
                    break
                self._tick(due)
            self._conclude()
        finally:
            self._log.add("end", stage.cycle)
            self._log.flush()

    def _tick(self, due: float) -> None:
        self._roster.admit()
        now = time.monotonic()
        if running := self._running(now):
            self._cycle(running, now)
        self._ticks += 1
        self._speed += 0.1 * (bool(running) - self._speed)
        self._keep_records()
        if running:
            self._ledger.tally["late_cycles"] += int((time.monotonic() - due) / PERIOD)

    def _running(self, now: float) -> list[int]:
        common, holds = [EMERGENCY] * self._stop.engaged + ["paused"] * self._paused, []
        for robot in self._robots:
            own = self._room.holds(robot, now) + self._agent_holds(robot)
            holds.append(list(dict.fromkeys(common + own)))
            self._herald.note_holds(self._stage.cycle, robot, holds[robot], now)
        running = [robot for robot in self._robots if not holds[robot]]
        if running:
            coming = any(hold in (SILENT, NO_AGENT) for own in holds for hold in own)
            self._start_by = min(self._start_by, now + START_SECONDS * coming)
        return running if now >= self._start_by else []

    def _cycle(self, running: list[int], now: float) -> None:
        room, stage, cycle, wall = self._room, self._stage, self._stage.cycle, time.time()
        room.observe(running, self._gripping, now)
        in_flight = self._relay.in_flight
        passed = [(sender, robot) for robot in running for sender in room.contacts[robot] if sender in in_flight]
        self._relay.deliver(cycle, running, room.contacts)
        rewards = stage.world.robots["reward"].tolist()
        readings = stage.world.robots["sensed"][:, : self._writer.spec.anatomy.inputs - 1].tolist()
        for robot in running:
            self._sensors[robot].publish(Sensors(cycle, wall, rewards[robot], WHATEVER_CAME, readings[robot]))
        frame = room.frame()
        self._writer.add_frame(frame)
        genomes = sum(open_envelope(in_flight[sender]).broadcast is not None for sender, _ in passed)
        facts = {"running": running, "rewards": rewards, "contacts": room.contacts}
        self._log.add("cycle", cycle, **facts, passed=passed, genomes=genomes)
        self._herald.note_lights(cycle, frame["scenery"]["light"])
        self._display.show(wall)
        self._ledger.tally["frozen_steps"] += len(self._robots) - len(running)
        self._ledger.tally["packets_delivered"] += len(passed)
        room.advance()
        if stage.cycle == next_sample(stage.settings, cycle) < stage.settings.cycles:
            self._ledger.add_samples()

    def _keep_records(self) -> None:
        """The work is spread over the cycles, so that none is late."""
        stride = min(QUESTION_CYCLES, self._stage.settings.record.sample_cycles or QUESTION_CYCLES)
        for robot in self._robots[self._ticks % stride :: stride]:
            self._roster.write(robot, {})
        if self._copy_due():
            self._copies += 1
            self._roster.write(self._copies % len(self._robots), {"state": True})
        if self._writer.checkpoint_is_due():
            self._ledger.checkpoint()
        else:
            self._log.flush_if_due()
        if self._ticks % QUESTION_CYCLES == 0:
            self._post_status()

    def _post_status(self) -> None:
        samples, live, holds = self._ledger.samples, self._roster.live, self._herald.holds
        present = [not own for own in holds]
        self._herald.post(progress_of(self._stage.cycle, self._speed, samples, live, present=present, holds=holds))

    def _conclude(self) -> None:
        runtime = self._runtime
        runtime.spin_until(lambda: False, PERIOD)  # For the agents to take their last step.
        self._copied.clear()
        for robot in self._robots:
            self._roster.write(robot, {"state": True})
        patience = min(self._timeout, LINGER_SECONDS) if runtime.interrupted else self._timeout
        runtime.spin_until(lambda: self._copied >= self._roster.live.keys(), patience)
        # Only a tracker knows who was really in range.
        errors = gate_errors(self._stage.world.arena) if self._fleet.tracker else {}
        result = self._ledger.conclude(errors | {"timeouts": self._roster.timeouts, "emulated": bool(self._emulated)})
        self._herald.sign_off(result.manifest.finished)
        self._roster.dismiss()

    def _health(self) -> Health:
        frozen = ", ".join(robot_name(robot) for robot, holds in enumerate(self._herald.holds) if holds)
        tally = self._ledger.tally
        values = {name.replace("_", " "): tally[name].item() for name in tally.dtype.names or ()}
        return frozen and f"frozen: {frozen}", {"cycle": self._stage.cycle} | values | drop_counts(self._relay.dropped)


def host_gate() -> None:
    with Runtime() as runtime:
        runtime.impatient = True
        node = runtime.add(ConfiguredNode("gate"))
        options = node.read_options(GateOptions)
        out = Path(options.out)
        spec, fleet = node.read_spec(options), read_fleet(out / FLEET)
        node.declare_model(spec.settings)
        with ResultWriter(out, spec, BODY, resume=True, gate=fleet.gate) as writer:
            Gate(runtime, node, writer, fleet, options.timeout).run()


def main() -> None:
    run_process(host_gate)


if __name__ == "__main__":
    main()
