"""A body and agents started one by one, and watched over DDS."""

import json
import math

import pytest
from nodes.bad_packets import bad_packets, good_packet
from nodes.rigs import Program, needs_ros, probe_on

from odrace_ros import Result
from odrace_ros.nodes.domain import Domain
from odrace_ros.odneat.packets import open_envelope
from odrace_ros.settings import load_settings
from odrace_ros.simulation.spec import Spec
from odrace_ros.simulation.stage import Stage

pytestmark = needs_ros

# With their wheels stopped, robots keep the contacts that they start with.
SETTINGS = {
    "variant": "racing-ppc-norem",
    "robots": 3,
    "arena.size": 1,
    "infrared.range": 0.4,
    "changes": [{"hour": 0, "wheels": [0, 0]}],
}


def spec_with_a_loner():
    for seed in range(1000):
        spec = Spec.of(load_settings(overrides=SETTINGS | {"seed": seed}))
        a, b, loner = Stage(spec).poses()[:, :2]
        if 0.1 < math.dist(a, b) < 0.35 and min(math.dist(a, loner), math.dist(b, loner)) > 0.45:
            return spec
    raise AssertionError


@pytest.fixture(scope="module")
def spec():
    return spec_with_a_loner()


@pytest.fixture(scope="module")
def probe(spec, tmp_path_factory):
    folder = tmp_path_factory.mktemp("by-hand")
    parameters = SETTINGS | {"seed": spec.settings.seed, "speed": 5, "out": "out", "timeout": 200}
    parameters["changes"] = json.dumps(parameters["changes"])
    arguments = [word for key, value in parameters.items() for word in ("-p", f"{key}:={json.dumps(value)}")]
    with Domain() as free:
        variables = free.variables
    with (
        Program(folder, "odrace_ros.nodes.body", "--ros-args", *arguments, environment=variables) as body,
        Program(folder, "odrace_ros.nodes.agent", "--ros-args", "-r", "__ns:=/epuck_0", environment=variables) as one,
        Program(folder, "odrace_ros.nodes.agent", 1, 2, environment=variables) as two,
        probe_on(free.id) as probe,
    ):
        probe.health = probe.diagnostics()
        probe.wait_until(lambda: body.process.poll() is not None or int(value(probe, "/body", "cycle")) > 0)
        assert body.process.poll() is None, body.errors
        yield probe
        body.press_ctrl_c()
        for program in (body, one, two):
            program.finish()
    assert Result(folder / "out").robot_steps > 0


def value(probe, node, key):
    return probe.health.get(node, {}).get(key, 0)


def test_only_robots_in_range_receive(probe):
    from odrace_ros.nodes.topics import IR_RX, IR_TX

    received, sent = [probe.collect(IR_RX, robot) for robot in range(3)], probe.collect(IR_TX, 2)
    probe.wait_until(lambda: min(len(received[0]), len(received[1]), len(sent)) > 50)
    senders = [{open_envelope(bytes(message.data)).sender for message in messages} for messages in received]
    assert senders == [{1}, {0}, set()]
    assert any(open_envelope(bytes(message.data)).broadcast for message in sent)
    probe.wait_until(lambda: int(value(probe, "/epuck_0/odneat", "genomes_received")))
    probe.wait_until(lambda: value(probe, "/epuck_2/odneat", "genomes_received") == "0")


def test_nodes_declare_their_parameters(probe, spec):
    assert probe.parameters("/body", "arena.size", "speed", "task") == [1.0, 5.0, "phototaxis"]
    assert probe.parameters("/epuck_1/odneat", "seed", "odneat.population") == [spec.settings.seed, 40]


def test_the_monitoring_topics_show_the_world(probe, spec):
    from odrace_ros.nodes import topics

    wanted = (topics.ODOM, topics.ENERGY, topics.FITNESS, topics.PROXIMITY[0], topics.LIGHT[7], topics.BATTERY)
    messages = [probe.collect(topic, 1) for topic in wanted] + [probe.collect(topics.MARKERS)]
    clock = probe.collect(topics.CLOCK)
    probe.wait_until(lambda: all(messages) and clock)
    odom, energy, fitness, near, light, battery, markers = (each[-1] for each in messages)
    x, y, heading = Stage(spec).poses()[1]
    pose = odom.pose.pose
    assert (pose.position.x, pose.position.y, pose.orientation.z) == pytest.approx((x, y, math.sin(heading / 2)))
    assert 0 <= energy.data <= 1000 and 0 < fitness.data <= 1000 and 0 <= light.illuminance <= 1
    assert (near.range == math.inf or 0 <= near.range <= near.max_range) and battery.present
    robots = [marker.pose.position.x for marker in markers.markers if marker.ns == "robots"]
    assert robots == pytest.approx(Stage(spec).poses()[:, 0])
    assert [len(marker.points) for marker in markers.markers if marker.ns == "infrared"] == [4]


def test_bad_packets_and_a_flood_are_counted_while_the_swarm_goes_on(probe, spec):
    from odrace_ros.nodes.topics import IR_RX, IR_TX, BytesPublisher

    agent, rx = "/epuck_2/odneat", BytesPublisher(IR_RX, probe.node, 2)
    tx, bad = BytesPublisher(IR_TX, probe.node, 2), bad_packets(spec)
    small = {reason: packet for reason, packet in bad.items() if reason != "oversized"}

    def counts(publisher, node, packets, copies=1):
        missing = [packet for reason, packet in packets.items() if not value(probe, node, f"dropped: {reason}")]
        for packet in missing * copies:
            publisher.publish(packet)
        seen = value(probe, node, "cycle")
        probe.wait_until(lambda: not missing or value(probe, node, "cycle") != seen)
        return not missing

    probe.wait_until(lambda: counts(rx, agent, small))
    probe.wait_until(lambda: counts(rx, agent, bad))
    probe.wait_until(lambda: counts(rx, agent, {"flood": b"\xc1"}, copies=3000))
    probe.wait_until(lambda: int(value(probe, agent, "pauses for a flood")))
    probe.wait_until(lambda: counts(rx, agent, {"out of turn": good_packet(spec)}))
    probe.wait_until(lambda: counts(tx, "/body", {"unreadable": b"\xc1"}))
    assert (value(probe, agent, "genomes_received"), value(probe, "/body", "timeouts")) == ("0", "0")


@pytest.mark.parametrize(
    ("node", "arguments", "message"),
    [("body", "-p arena.sise:=2", "'arena.size'"), ("agent", "", "__ns:=/epuck_0")],
)
def test_a_wrong_parameter_exits_2_and_is_named(tmp_path, node, arguments, message):
    with Domain() as free:
        variables = free.variables
    with Program(tmp_path, f"odrace_ros.nodes.{node}", "--ros-args", *arguments.split(), environment=variables) as run:
        assert message in run.finish(2).errors
