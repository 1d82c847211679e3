"""The bridge: a node for each of one host's e-pucks. It drives them by `cmd_vel`, with or without agents and a gate."""

import math
import time
from contextlib import suppress
from pathlib import Path

from geometry_msgs.msg import Twist
from pydantic import BaseModel
from rclpy.node import Node
from std_msgs.msg import String

from firmware_bridge import Driver, Link, State
from firmware_bridge.driver import EMERGENCY
from odrace_ros.files import write_text
from odrace_ros.fleet.file import Pose
from odrace_ros.fleet.poses import Marker, compose
from odrace_ros.fleet.report import Report, Station, rounded, sensed_in
from odrace_ros.nodes.bridge_topics import BridgeTopics
from odrace_ros.nodes.diagnostics import Diagnostics, Health
from odrace_ros.nodes.fleet_topics import CALIBRATION, READINGS, EmergencyStop, follow, serve_pause
from odrace_ros.nodes.parameters import ConfiguredNode
from odrace_ros.nodes.runtime import Runtime, run_process
from odrace_ros.nodes.topics import CMD_VEL, PLAIN_CMD_VEL
from odrace_ros.settings import robot_name
from odrace_ros.validation import Model, validate
from odrace_ros.yamls import read_yaml

PAUSED = "paused"
NO_POSE = "no fresh pose"
OTHER_FIRMWARE = "its calibration is of a robot with other firmware"
POLL = 0.01


class BridgeOptions(Model):
    station: str
    """The file with this host's robots, as a launcher writes it."""
    stamped: bool = True
    """Whether cmd_vel is a TwistStamped or a Twist."""


class Memory(BaseModel):
    """What a bridge that is started again must not forget. It lasts as long as the launcher."""

    stopped: bool = False
    paused: set[int] = set()
    poses: dict[int, Pose] = {}


class RobotNode(Node):
    def __init__(self, runtime: Runtime, station: Station, robot: int, memory: Memory, stamped: bool) -> None:
        super().__init__("bridge", namespace=robot_name(robot), start_parameter_services=False)
        runtime.add(self)
        fleet, member = station.fleet, station.fleet.members[robot]
        self._robot, self._memory, self._experiment = robot, memory, station.experiment
        self._calibration = station.calibrations[robot]
        beacon = robot if fleet.gate == "range_bearing" else None
        link = Link(member.port, beacon_id=beacon, beacon_power=self._calibration.board_power)
        self.driver = Driver(link, on_the_beat=True)
        self._marker = follow(self, Marker(fleet, robot)) if fleet.tracker else None
        self._start = memory.poses.get(robot, member.start.pose if member.start else None)
        self._command: tuple[float, float] | None = None
        self._holds = ["not connected yet"]
        self._pause(robot in memory.paused)
        self.hold(NO_POSE, bool(self._marker))

        self._topics = BridgeTopics(self, robot_name(robot), located=bool(self._marker or self._start))
        self._reports = READINGS.publisher(self)
        self._calibrations = CALIBRATION.publisher(self)
        self._calibrations.publish(String(data=self._calibration.model_dump_json()))
        # Best effort, so that no command is sent again once it is old.
        if stamped:
            CMD_VEL.best_effort().subscribe(self, lambda message: self._on_command(message.twist))
        else:
            PLAIN_CMD_VEL.best_effort().subscribe(self, self._on_command)
        serve_pause(self, self._pause)
        Diagnostics(runtime, self, robot_name(robot), self._health)

    def hold(self, reason: str, held: bool) -> None:
        (self.driver.hold if held else self.driver.release)(reason)

    def _pause(self, paused: bool) -> None:
        self.hold(PAUSED, paused)
        (self._memory.paused.add if paused else self._memory.paused.discard)(self._robot)

    def _on_command(self, twist: Twist) -> None:
        command = twist.linear.x, twist.angular.z
        self.driver.drive(*command)
        self._command = command if all(map(math.isfinite, command)) else None

    def attend(self) -> bool:
        """Returns whether the robot has finished a cycle."""
        pose = self._marker.pose(time.monotonic()) if self._marker else None
        self.hold(NO_POSE, bool(self._marker and not pose))
        if state := self.driver.next_state(0):
            self._report(state, pose)
        return bool(state)

    def _report(self, state: State, pose: Pose | None) -> None:
        if state.identity:
            self.hold(OTHER_FIRMWARE, self._calibration.firmware not in (None, state.identity.firmware.name))
        if state.reading and self._start and not self._marker:
            pose = self._memory.poses[self._robot] = compose(self._start, state.reading.odometry)
        reasons = (self._marker.complaint if self._marker and hold == NO_POSE else hold for hold in state.holds)
        self._holds = sorted(reasons) + [f"disconnected: {state.problem}"] * bool(state.problem)
        report = Report(
            experiment=self._experiment,
            time=round(time.time(), 3),
            link_cycles=state.counters.cycles,
            late_cycles=state.late_cycles,
            holds=self._holds,
            command=self._command,
            pose=pose and rounded(pose),
            sensed=sensed_in(state, self._calibration),
        )
        self._command = None
        self._reports.publish(String(data=report.model_dump_json()))
        if state.reading:
            self._topics.publish(state.reading, report)

    def _health(self) -> Health:
        state = self.driver.state
        battery, counters = state.reading.battery if state.reading else None, state.counters
        return "; ".join(self._holds), {
            "firmware": state.identity.firmware.name if state.identity else "unknown",
            "battery volts": f"{battery.volts:.2f}" if battery and battery.volts else "not reported",
            "latency ms": round(1000 * counters.latency, 1),
            "mean latency ms": round(1000 * counters.mean_latency, 1),
            "max latency ms": round(1000 * counters.max_latency, 1),
            "cycles": counters.cycles,
            "late cycles": state.late_cycles,
            **{name: getattr(counters, name) for name in ("errors", "timeouts", "disconnects", "reboots")},
        }


class Bridge:
    def __init__(self, runtime: Runtime, node: ConfiguredNode) -> None:
        options = node.read_options(BridgeOptions)
        path = Path(options.station)
        station = validate(Station, read_yaml(path), path)
        self._runtime, self._file = runtime, path.with_suffix(".memory")
        self._memory = Memory.model_validate_json(self._file.read_bytes()) if self._file.exists() else Memory()
        self._saved = ""
        robots = station.fleet.robots_on(station.host)
        self._nodes = [RobotNode(runtime, station, robot, self._memory, options.stamped) for robot in robots]
        self._stop(self._memory.stopped)
        EmergencyStop(runtime, node, self._stop, self._memory.stopped)

    def _stop(self, stopped: bool) -> None:
        self._memory.stopped = stopped
        for node in self._nodes:
            node.hold(EMERGENCY, stopped)

    def run(self) -> None:
        try:
            for node in self._nodes:
                node.driver.start()
            while not self._runtime.interrupted:
                self._runtime.spin_once(POLL)
                if sum(node.attend() for node in self._nodes):
                    self._remember()
        finally:
            self._close()

    def _remember(self) -> None:
        if (text := self._memory.model_dump_json()) != self._saved:
            with suppress(OSError):
                write_text(self._file, text, durable=False)
                self._saved = text

    def _close(self) -> None:
        for node in self._nodes:
            node.driver.close(wait=False)
        for node in self._nodes:
            node.driver.close()
            if node.driver.link.identity and not node.driver.stop_confirmed:
                node.get_logger().warning("NOT confirmed stopped; if the robot still drives, switch it off")


def host_bridge() -> None:
    with Runtime() as runtime:
        Bridge(runtime, runtime.add(ConfiguredNode("bridge"))).run()


def main() -> None:
    run_process(host_bridge)


if __name__ == "__main__":
    main()
