"""The body node of a simulated experiment: it steps the world in lock-step with the agents, and writes the result."""

import time
from contextlib import ExitStack, closing
from pathlib import Path

from odrace_ros.bodies.availability import require
from odrace_ros.errors import OdraceError
from odrace_ros.folders import new_folder
from odrace_ros.nodes.archive import Archive
from odrace_ros.nodes.brain import Brain
from odrace_ros.nodes.diagnostics import Diagnostics, Health, drop_counts
from odrace_ros.nodes.display import Display
from odrace_ros.nodes.domain import Domain, confine
from odrace_ros.nodes.driver import DriverTopics
from odrace_ros.nodes.lockstep import LockStep, Pace
from odrace_ros.nodes.motion import ArenaMotion, open_motion, scene_of
from odrace_ros.nodes.options import BodyOptions
from odrace_ros.nodes.parameters import ConfiguredNode
from odrace_ros.nodes.relay import Relay
from odrace_ros.nodes.roster import Roster
from odrace_ros.nodes.runtime import Every, Runtime, run_process
from odrace_ros.nodes.supervision import is_launched, is_watched, post_status, progress_of
from odrace_ros.nodes.topics import Sensors
from odrace_ros.odneat.rules import GRIPPER
from odrace_ros.results.recording import frame_of
from odrace_ros.results.result import Result
from odrace_ros.results.summary import gate_errors
from odrace_ros.results.tables import next_sample
from odrace_ros.results.writer import ResultWriter
from odrace_ros.settings import PERIOD
from odrace_ros.simulation.stage import Stage

REPORT_SECONDS = 0.5
# How often the body copies the agents' states, for a node that dies to start from.
BACKUP_SECONDS, BACKUP_SECONDS_A_ROBOT = 2.0, 0.2


class Experiment:
    def __init__(self, runtime: Runtime, node: ConfiguredNode, options: BodyOptions, writer: ResultWriter) -> None:
        spec, robots = writer.spec, writer.spec.settings.robots
        self._runtime, self._options, self._writer = runtime, options, writer
        self._stage = stage = Stage(spec)
        self._archive = archive = Archive(writer, stage)
        Brain.new(spec, 0)  # Compile once, here, and not in every agent's process.
        self._present, self._rewards = stage.world.robots["present"], stage.world.robots["reward"]
        self._sensed = stage.world.robots["sensed"][:, : spec.anatomy.inputs - 1]
        self._speed, self._mark = 0.0, (time.monotonic(), stage.cycle)
        self._losses_at_a_stop = 0

        self._lock_step = LockStep(node, robots, spec.anatomy.outputs > GRIPPER, options.stamped)
        self._relay = Relay(node, robots)
        self._relay.in_flight = archive.packets_in_flight()
        self._display = Display(node, lambda: (scene_of(stage), stage.contacts()))
        self._driver = DriverTopics(node, stage)
        Diagnostics(runtime, node, options.body, self._health)
        self._roster = Roster(runtime, node, robots, options.timeout, archive.briefing, self._lose)

    def run(self) -> Result | None:
        """Returns nothing if a stop took agents with it. The last checkpoint, which is whole, then stands."""
        try:
            with closing(open_motion(self._stage, self._options.body, self._options.gui)) as motion:
                self._runtime.impatient = False
                self._roster.gather()
                self._run_cycles(motion)
            return self._conclude()
        finally:
            self._roster.dismiss()

    def _run_cycles(self, motion: ArenaMotion) -> None:
        stage, settings, runtime = self._stage, self._stage.settings, self._runtime
        pace, report_due = Pace(runtime, self._options.speed), Every(REPORT_SECONDS)
        backup_due = Every(max(BACKUP_SECONDS, BACKUP_SECONDS_A_ROBOT * settings.robots))
        sample_due, end = next_sample(settings, stage.cycle), settings.cycles
        self._mark = (time.monotonic(), stage.cycle)
        report_due.postpone()
        while stage.cycle < end and not runtime.interrupted:
            pace.wait()
            self._roster.admit()
            self._think(motion)
            self._move(motion)
            sampling, saving = stage.cycle == sample_due, self._writer.checkpoint_is_due()
            if (reporting := report_due()) or sampling or saving:
                self._archive.collect(self._roster, with_state=saving or backup_due())
            if reporting:
                self._measure_speed()
                self._post_status()
            if sampling:
                self._writer.add_samples(self._archive.samples)
                sample_due = next_sample(settings, stage.cycle) if stage.cycle < end else end
            if saving and not self._losses_at_a_stop:
                self._writer.checkpoint(stage.cycle, self._archive.state)
            if not self._roster.live:
                self._roster.gather(least=1)

    def _think(self, motion: ArenaMotion) -> None:
        motion.observe()
        cycle, present = self._stage.cycle, self._present.tolist()
        robots = [robot for robot in self._roster.live if present[robot]]
        packets = self._relay.deliver(cycle, robots, self._stage.contacts())
        rewards, readings, now = self._rewards.tolist(), self._sensed.tolist(), cycle * PERIOD
        sensors = {robot: Sensors(cycle, now, rewards[robot], packets[robot], readings[robot]) for robot in robots}
        self._lock_step.exchange(self._roster, sensors, self._relay.owing)
        if not robots:
            self._runtime.spin_once(0)
        if self._display.show(now):
            self._driver.publish()

    def _move(self, motion: ArenaMotion) -> None:
        frame = None if self._writer.manifest.repeatable else frame_of(self._stage)
        try:
            motion.move(self._lock_step.twists, self._lock_step.grippers)
        except OdraceError as error:
            if self._conclude() is None:
                raise
            raise OdraceError(f"{error} The populations are saved in {self._writer.folder}") from None
        if frame:
            self._writer.add_frame(frame)

    def _lose(self, robot: int) -> None:
        self._losses_at_a_stop += self._runtime.interrupted
        self._archive.lose(robot)

    def _conclude(self) -> Result | None:
        self._archive.collect(self._roster, with_state=True)
        if self._losses_at_a_stop:
            return None
        self._post_status()
        self._writer.add_samples(self._archive.samples)
        self._writer.checkpoint(self._stage.cycle, self._archive.state)
        facts = {"timeouts": self._roster.timeouts, "repeatable": self._writer.manifest.repeatable}
        return self._writer.conclude(self._archive.agents, gate_errors(self._stage.world.arena) | facts)

    def _measure_speed(self) -> None:
        now, cycle = time.monotonic(), self._stage.cycle
        self._speed, self._mark = (cycle - self._mark[1]) * PERIOD / (now - self._mark[0]), (now, cycle)

    def _post_status(self) -> None:
        samples, present = self._archive.samples, self._present.tolist()
        post_status(progress_of(self._stage.cycle, self._speed, samples, self._roster.live, present=present))

    def _health(self) -> Health:
        missing = self._roster.missing()
        values = {
            "cycle": self._stage.cycle,
            "times real time": round(self._speed, 1),
            "timeouts": self._roster.timeouts,
            "repeatable": self._writer.manifest.repeatable,
            "packets delivered": self._relay.delivered,
        }
        return missing and f"no node for {missing}", values | drop_counts(self._relay.dropped)


def host_body() -> None:
    with ExitStack() as stack:
        if not is_launched():
            stack.enter_context(Domain(by_hand=True))
            confine()
        runtime = stack.enter_context(Runtime())
        runtime.impatient = True
        node = runtime.add(ConfiguredNode("body"))
        options = node.read_options(BodyOptions)
        out = Path(options.out) if options.out else None
        spec = node.read_spec(options, out, options.resume)
        options.check(spec)
        require(options.body)
        node.declare_model(spec.settings)
        writer = ResultWriter(out or new_folder(spec.task.name), spec, options.body, options.resume)
        result = Experiment(runtime, node, options, stack.enter_context(writer)).run()
        if not is_watched():
            finished = result and result.manifest.finished and f"score {result.score}, digest {result.digest}"
            node.get_logger().info(f"{finished or 'stopped early'}; the result is in {writer.folder}")


def main() -> None:
    run_process(host_body)


if __name__ == "__main__":
    main()
