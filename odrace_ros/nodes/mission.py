"""The process that leads a mission: the planner node, the ground under the vehicles, and the result folder."""

from contextlib import ExitStack, closing
from pathlib import Path

from odrace_ros.errors import OdraceError
from odrace_ros.mission.options import MissionFile
from odrace_ros.mission.record import Recorder
from odrace_ros.mission.spec import MissionSpec
from odrace_ros.mission.stage import MissionStage
from odrace_ros.nodes.domain import Domain, confine
from odrace_ros.nodes.grounds import Ground, SimulatedGround
from odrace_ros.nodes.options import BodyOptions
from odrace_ros.nodes.parameters import ConfiguredNode
from odrace_ros.nodes.planner import Planner
from odrace_ros.nodes.runtime import Every, Runtime, run_process
from odrace_ros.nodes.supervision import is_launched

SAVE_SECONDS = 5.0
REPLAN_SECONDS = 1.0


def conduct(runtime: Runtime, planner: Planner, ground: Ground, recorder: Recorder, lock_step: bool) -> None:
    """A simulation's clock stands still during a search, so its speed has no say in the outcome. Callbacks go on."""
    control, save_due = planner.control, Every(SAVE_SECONDS)
    ground.gather()
    try:
        while not runtime.interrupted:
            control.update(*ground.look())
            if (planning := control.planning) and (lock_step or not control.plans):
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
    with ExitStack() as stack:
        if not is_launched():
            stack.enter_context(Domain(by_hand=True))
            confine()
        runtime = stack.enter_context(Runtime())
        runtime.impatient = True
        node = runtime.add(ConfiguredNode("planner"))
        spec = MissionSpec.read(Path(node.read_options(MissionFile).mission))
        options = node.read_options(BodyOptions)
        planner = Planner(runtime, node, spec, None)
        recorder = Recorder(Path(options.out), options.body, planner.control)
        stage, body = MissionStage(spec, planner.control.board), runtime.add(ConfiguredNode("body"))
        ground = stack.enter_context(closing(SimulatedGround(runtime, body, stage, options)))
        runtime.impatient = False
        conduct(runtime, planner, ground, recorder, True)
    if planner.control.failure:
        raise OdraceError(f"{planner.control.failure}. The mission so far is in {recorder.folder}")
    if not planner.control.over:
        raise KeyboardInterrupt


def main() -> None:
    run_process(host_mission)


if __name__ == "__main__":
    main()
