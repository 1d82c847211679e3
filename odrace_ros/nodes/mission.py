"""The process that leads a mission: the planner node, the ground under the vehicles, and the result folder."""

from contextlib import closing
from pathlib import Path

from odrace_ros.errors import InputError, OdraceError
from odrace_ros.fleet.file import read_fleet
from odrace_ros.fleet.ledger import BODY
from odrace_ros.mission.options import FleetFile, MissionFile
from odrace_ros.mission.record import Recorder
from odrace_ros.mission.spec import MissionSpec
from odrace_ros.mission.stage import MissionStage, world_of
from odrace_ros.nodes.fleet_ground import FleetGround
from odrace_ros.nodes.grounds import Ground, SimulatedGround
from odrace_ros.nodes.options import BodyOptions
from odrace_ros.nodes.parameters import ConfiguredNode
from odrace_ros.nodes.planner import Planner
from odrace_ros.nodes.runtime import Every, Runtime, run_process
from odrace_ros.nodes.supervision import is_launched

SAVE_SECONDS = 5.0
REPLAN_SECONDS = 1.0


def conduct(runtime: Runtime, planner: Planner, ground: Ground, recorder: Recorder) -> None:
    """A simulation's clock stands still during a search, so its speed has no say in the outcome. Callbacks go on."""
    control, save_due = planner.control, Every(SAVE_SECONDS)
    try:
        while not runtime.interrupted:
            control.update(*ground.look())
            if (planning := control.planning) and (ground.lock_step or not control.plans):
                runtime.spin_until(lambda: planning.future.done() or runtime.interrupted)
            control.adopt()
            recorder.add_frame()
            planner.publish()
            if control.over:
                return
            ground.move()
            if save_due():
                recorder.save()
    finally:
        control.close()
        recorder.save()


def host_mission() -> None:
    if not is_launched():
        raise InputError("start a mission with `odrace mission`, or with mission.launch.py")
    with Runtime() as runtime:
        runtime.impatient = True
        node = runtime.add(ConfiguredNode("planner"))
        spec = MissionSpec.read(Path(node.read_options(MissionFile).mission))
        real, options = node.read_options(FleetFile).fleet, node.read_options(BodyOptions)
        planner = Planner(runtime, node, spec, REPLAN_SECONDS if real else None)
        ground: Ground
        if real:
            ground = FleetGround(runtime, node, world_of(spec), read_fleet(real))
        else:
            stage = MissionStage(spec, planner.control.board)
            ground = SimulatedGround(runtime, runtime.add(ConfiguredNode("body")), stage, options)
        with closing(ground):
            ground.gather()
            recorder = Recorder(Path(options.out), BODY if real else options.body, planner.control)
            runtime.impatient = False
            conduct(runtime, planner, ground, recorder)
    if planner.control.failure:
        raise OdraceError(planner.control.failure)
    if not planner.control.over:
        raise KeyboardInterrupt


def main() -> None:
    run_process(host_mission)


if __name__ == "__main__":
    main()
