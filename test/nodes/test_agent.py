"""An agent on the wall clock, with the test as its body."""

import math

import pytest
from nodes.bad_packets import good_packet
from nodes.rigs import Program, needs_ros, probe_on

from odrace_ros.errors import InputError
from odrace_ros.nodes.brain import Brain, StateFile
from odrace_ros.nodes.domain import Domain
from odrace_ros.settings import Settings
from odrace_ros.simulation.spec import Spec

SPEC = Spec.of(Settings(variant="racing-ppc-norem", seed=3))


@needs_ros
def test_it_steps_on_each_sensors_message_and_keeps_its_own_state(tmp_path):
    from odrace_ros.nodes import topics

    arguments = ["--ros-args", "-r", "__ns:=/epuck_2"]
    arguments += ["-p", "state_file:=state", "-p", "seed:=3", "-p", "variant:=racing-ppc-norem", "-p", "stamped:=false"]
    with (
        Domain() as domain,
        probe_on(domain.id) as probe,
        Program(tmp_path, "odrace_ros.nodes.agent", *arguments, environment=domain.variables) as agent,
    ):
        sensors, rx = topics.SensorsPublisher(probe.node, 2), topics.BytesPublisher(topics.IR_RX, probe.node, 2)
        commands, health = probe.collect(topics.PLAIN_CMD_VEL, 2), probe.diagnostics()
        twin = Brain.new(SPEC, 2)
        readings = [sensor / twin.sensors for sensor in range(twin.sensors)]

        def status():
            return health.get("/epuck_2/odneat", {})

        def refuses(message):
            sensors.publish(message)
            return "do not fit" in status().get("message", "") and "cmd_vel" not in status()["message"]

        probe.wait_until(lambda: refuses(topics.Sensors(0, 0.0, math.nan, -1, readings)))
        for cycle in range(20):
            sensors.publish(topics.Sensors(cycle, 1.8e9 + cycle, 0.25, topics.WHATEVER_CAME, readings))
            probe.wait_until(lambda count=cycle + 1: len(commands) == count)
            assert (commands[-1].linear.x, commands[-1].angular.z) == twin.think([], readings, 0.25)[:2]

        def hears(cycle):
            rx.publish(good_packet(SPEC, cycle=cycle))
            sensors.publish(topics.Sensors(cycle, 0.0, 0.0, topics.WHATEVER_CAME, readings))
            probe.wait_until(lambda: len(commands) > cycle)
            return status()["population"] == "2"

        probe.wait_until(lambda: hears(len(commands)))
        agent.press_ctrl_c()
        agent.finish()

    saved = StateFile(tmp_path / "state", SPEC, 2).brain.agent
    assert (saved.cycle, saved.earned, saved.population.count) == (len(commands), 5.0, 2)


def test_a_state_file_of_another_robot_or_experiment_is_refused_and_kept(tmp_path):
    path = tmp_path / "state"
    StateFile(path, SPEC, 0)
    StateFile(path, Spec.of(Settings(variant="racing-ppc-norem", seed=3, hours=9)), 0)
    before = path.read_bytes()
    for spec, robot in ((SPEC, 1), (Spec.of(Settings(variant="racing-ppc-norem", seed=3, task="foraging")), 0)):
        with pytest.raises(InputError, match="another robot, or of an experiment"):
            StateFile(path, spec, robot)
    assert path.read_bytes() == before
