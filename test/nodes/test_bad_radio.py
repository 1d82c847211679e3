"""Cloning between real agent nodes, with the test as a radio that loses, repeats, delays and cuts packets."""

import json
from collections import Counter, defaultdict

import numpy as np
from nodes.rigs import Program, needs_ros, probe_on

from odrace_ros.nodes.brain import Brain, StateFile
from odrace_ros.nodes.domain import Domain
from odrace_ros.odneat.genes import genome_from, members_of
from odrace_ros.odneat.lifecycle import update_criterion
from odrace_ros.odneat.packets import open_envelope
from odrace_ros.odneat.population import insert
from odrace_ros.settings import Settings
from odrace_ros.simulation.spec import Spec

pytestmark = needs_ros

# With extinction, a cloning that was half applied would strip a population.
SPEC = Spec.of(Settings(variant="ppc-rem", robots=3, cloning={"rest": 5}))
SCORES = [[400, 500, 600, 700], [50, 80, 450], [10, 20]]
ROBOTS = range(len(SCORES))
BAD_CYCLES, GOOD_CYCLES = 300, 80


def saved_population(folder, robot):
    """Returns the ids of its genomes, the active one first."""
    file = StateFile(folder / f"{robot}.state", SPEC, robot)
    agent = file.brain.agent
    for number, score in enumerate(SCORES[robot], 10 * (robot + 1)):
        genome = Brain.new(SPEC, number).agent.population.genomes[0]
        insert(agent.population, genome, float(score), 1000, agent.breeder.rules.odneat, agent.breeder.rng)
    update_criterion(agent)
    file.save()
    return agent.population.members["id"][: agent.population.count].tolist()


class Radio:
    def __init__(self):
        self.due, self.spoilt, self._random = defaultdict(list), Counter(), np.random.default_rng(0)

    def send(self, cycle, listener, packet):
        handshake = open_envelope(packet).handshake
        fate = self._random.choice(["lost", "cut", "repeated", "late", "whole"], p=[0.3, 0.15, 0.15, 0.2, 0.2])
        if handshake and handshake.stage == "clones" and handshake.addressee == listener and cycle < BAD_CYCLES:
            fate = next((each for each in ("cut", "lost", "late", "repeated") if not self.spoilt[each]), fate)
            self.spoilt[fate] += 1
        delays = {"lost": [], "repeated": [1, 1, 4], "late": [self._random.integers(2, 15)]}.get(fate, [1])
        for delay in delays if cycle < BAD_CYCLES else [1]:
            cut = fate == "cut" and cycle < BAD_CYCLES
            self.due[cycle + delay].append((listener, packet[: len(packet) * 2 // 3] if cut else packet))


def test_no_population_is_emptied_or_corrupted_and_no_handshake_hangs(tmp_path):
    from odrace_ros.nodes import topics

    ids, radio = [saved_population(tmp_path, robot) for robot in ROBOTS], Radio()
    (tmp_path / "spec.json").write_text(SPEC.model_dump_json())
    files = {f"/epuck_{robot}/odneat": {"ros__parameters": {"state_file": f"{robot}.state"}} for robot in ROBOTS}
    (tmp_path / "agents.yaml").write_text(json.dumps(files))
    arguments = [*ROBOTS, "--ros-args", "-p", "spec:=spec.json", "--params-file", "agents.yaml"]
    with (
        Domain() as domain,
        probe_on(domain.id) as probe,
        Program(tmp_path, "odrace_ros.nodes.agent", *arguments, environment=domain.variables) as agents,
    ):
        sensors = [topics.SensorsPublisher(probe.node, robot) for robot in ROBOTS]
        receivers = [topics.BytesPublisher(topics.IR_RX, probe.node, robot) for robot in ROBOTS]
        sent, health = [probe.collect(topics.IR_TX, robot) for robot in ROBOTS], probe.diagnostics()
        for robot in ROBOTS:
            probe.collect(topics.CMD_VEL, robot)

        def answers(cycle):
            return [
                next((data for message in own[-3:] if open_envelope(data := bytes(message.data)).cycle == cycle), None)
                for own in sent
            ]

        def step(cycle):
            for publisher, answer in zip(sensors, answers(cycle), strict=True):
                if not answer:
                    publisher.publish(topics.Sensors(cycle, 0.0, 0.0, topics.WHATEVER_CAME, [0.0] * 24))
            return all(answers(cycle))

        probe.wait_until(lambda: len(health) == len(ROBOTS) and step(0))
        for cycle in range(1, BAD_CYCLES + GOOD_CYCLES):
            for listener, packet in radio.due.pop(cycle, []):
                receivers[listener].publish(packet)
            step(cycle)
            probe.wait_until(lambda cycle=cycle: all(answers(cycle)))
            for sender, packet in enumerate(answers(cycle)):
                for listener in set(ROBOTS) - {sender}:
                    radio.send(cycle, listener, packet)
        probe.wait_until(
            lambda: all({"dropped: unreadable", "dropped: repeated"} <= own.keys() for own in health.values())
        )
        agents.press_ctrl_c()
        agents.finish()

    assert {"cut", "lost", "late", "repeated"} <= radio.spoilt.keys()
    genes = {}
    for robot in ROBOTS:
        agent = StateFile(tmp_path / f"{robot}.state", SPEC, robot).brain.agent
        held = [member["genes"] for member in members_of(agent)]
        assert all(genome_from(each, SPEC.anatomy, 10) and genes.setdefault(each["id"], each) == each for each in held)
        assert len({each["id"] for each in held}) == len(held)
        assert agent.population.members[agent.population.active].id == ids[robot][0]
        assert ids[0][-1] in [each["id"] for each in held], "only a cloning passes on the best genome"
        lately = [open_envelope(bytes(message.data)).handshake for message in sent[robot][-GOOD_CYCLES // 2 :]]
        assert len({each.id for each in lately if each and each.stage != "clones"}) > 1, "it begins new handshakes"
