"""Agents and genomes in chosen states."""

import numpy as np

from odrace_ros.odneat.agent import hear, new_agents, step
from odrace_ros.odneat.genes import genome_from
from odrace_ros.odneat.lifecycle import update_criterion
from odrace_ros.odneat.population import insert, set_fitness
from odrace_ros.odneat.rules import MAX_SENSORS, Anatomy
from odrace_ros.settings import load_settings

# Three sensors (left, ahead, right) and the energy input; two wheels.
SMALL = Anatomy("small", rings=[0, 0, 0], bearings=[1.0, 0.0, -1.0], mirror=[2, 1, 0], outputs=2)
DARK = np.zeros(MAX_SENSORS)


def settings_of(variant="racing-ppc-norem", **overrides):
    return load_settings(None, {"variant": variant} | {key.replace("__", "."): v for key, v in overrides.items()})


def make_agents(count=1, anatomy=SMALL, **overrides):
    return new_agents(settings_of(**overrides), anatomy, range(count))


def make_agent(**overrides):
    return make_agents(**overrides)[0]


def make_genome(links, id=7, hidden=0, bias=0.0):
    """`links` is a list of (innovation, source, target, weight)."""
    innovation, source, target, weight = map(list, zip(*links, strict=True))
    neurons = SMALL.outputs + hidden
    genes = {"id": id, "symmetric": False, "innovation": innovation, "source": source, "target": target}
    genes |= {"weight": list(map(float, weight)), "neuron_id": list(range(1, neurons + 1)), "bias": [bias] * neurons}
    return genome_from(genes | {"twin": [1, 0, *range(2, neurons)]}, SMALL, 10)


def flat_genome(weight, id):
    """Two such genomes are 0.4 times their difference in weight apart."""
    return make_genome([(link + 1, link % 4, link // 4, weight) for link in range(8)], id)


def populate(agent, fitnesses, weights=None, first_id=100):
    """The first fitness is the active genome's. By default all are of one species."""
    population, breeder = agent.population, agent.breeder
    weights = weights or [0] * len(fitnesses)
    population.genomes[0] = flat_genome(weights[0], first_id)
    population.members[0].id, population.members[0].samples = first_id, 1000
    set_fitness(population, 0, float(fitnesses[0]))
    for number in range(1, len(fitnesses)):
        genome = flat_genome(weights[number], first_id + number)
        insert(population, genome, float(fitnesses[number]), 1000, breeder.rules.odneat, breeder.rng)
    update_criterion(agent)
    return agent


def members(agent):
    return agent.population.members[: agent.population.count]


def fitnesses(agent):
    return sorted(members(agent)["fitness"].round(6).tolist())


def run(agent, cycles, reward=0.0):
    for _ in range(cycles):
        step(agent, DARK, reward)


def exchange(agents, cycles, delivers=lambda cycle, sender, listener: True, reward=0.0):
    """All in range of each other, but for the packets that `delivers` refuses."""
    for cycle in range(cycles):
        for listener, agent in enumerate(agents):
            for sender, other in enumerate(agents):
                if sender != listener and delivers(cycle, sender, listener):
                    hear(agent, other.outbox)
        for agent in agents:
            step(agent, DARK, reward)
