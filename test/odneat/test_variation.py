import numpy as np
import pytest
from agents import SMALL, flat_genome, make_agent, make_agents, make_genome
from hypothesis import given
from hypothesis import strategies as st

from odrace_ros.odneat.agent import rejoin
from odrace_ros.odneat.genes import genes_of, genome_from
from odrace_ros.odneat.genome import MAX_LINKS, MAX_NEURONS, distance
from odrace_ros.odneat.network import activate, express, output_of
from odrace_ros.odneat.structure import add_neuron, new_id
from odrace_ros.odneat.variation import cross, mutate, randomise

GROWING = {"variation__add_neuron_rate": 0.7, "variation__add_link_rate": 0.9}


def test_distance_by_hand():
    """Links 1 and 2 match, by 1 and 3; 3 and 4 are disjoint; 8 and 9 are excess; the larger genome has 5."""
    first = make_genome([(1, 0, 0, 1), (2, 1, 0, 2), (4, 2, 0, 5)])
    second = make_genome([(1, 0, 0, 2), (2, 1, 0, -1), (3, 0, 1, 0), (8, 1, 1, 0), (9, 2, 1, 0)])
    odneat = make_agent(odneat__excess_cost=2).breeder.rules.odneat
    assert (
        distance(first, second, odneat) == distance(second, first, odneat) == pytest.approx(2 * 2 / 5 + 2 / 5 + 0.4 * 2)
    )


def test_first_genomes_are_fully_linked_under_shared_ids():
    first, second = (genes_of(agent.population.genomes[0]) for agent in make_agents(2))
    assert first["innovation"] == second["innovation"] == list(range(1, 9))
    assert set(zip(first["source"], first["target"], strict=True)) == {(s, t) for s in range(4) for t in range(2)}
    assert first["bias"] == [1, 1]
    assert first["weight"] != second["weight"]


def test_ids_never_repeat_between_robots_or_after_a_crash():
    agents = make_agents(3)
    saved = agents[0].breeder.clock
    ids = [new_id(agent.breeder, 0) for agent in agents for _ in range(50)]
    agents[0].breeder.clock = saved
    rejoin(agents[0])
    ids += [new_id(agents[0].breeder, 0) for _ in range(50)]
    assert len(set(ids)) == 200


def test_a_new_neuron_takes_weight_one_in_and_the_old_weight_out():
    genome = make_genome([(1, 2, 1, -7)])
    add_neuron(genome, make_agent().breeder)
    genes = genes_of(genome)
    assert (genes["source"], genes["target"], genes["weight"]) == ([6, 2], [1, 2], [-7, 1])
    assert genes["innovation"][0] == 1


def test_crossover_mixes_matching_links_and_keeps_the_rest_of_the_fitter():
    fitter = make_genome([(1, 0, 0, 1), (2, 1, 0, 1), (5, 2, 0, 1)])
    other = make_genome([(1, 0, 0, 2), (2, 1, 0, 2), (3, 0, 1, 2), (9, 1, 1, 2)])
    agent, children = make_agent(), []
    for _ in range(400):
        cross(agent.child, fitter, other, agent.breeder.rng)
        assert genes_of(agent.child)["innovation"] == [1, 2, 5]
        children.append(genes_of(agent.child)["weight"])
    assert np.mean(children, axis=0) == pytest.approx([1.5, 1.5, 1], abs=0.07)


def steps_of(count=2000, **settings):
    breeder, steps = make_agent(variation__add_neuron_rate=0, variation__add_link_rate=0, **settings).breeder, []
    for _ in range(count):
        genome = flat_genome(0, 7)
        mutate(genome, breeder)
        steps += genes_of(genome)["weight"] + genes_of(genome)["bias"]
    return np.array(steps)


def test_the_published_mutation_moves_a_tenth_of_the_weights_by_half():
    steps = steps_of()
    assert np.mean(steps != 0) == pytest.approx(0.1, abs=0.01)
    assert steps[steps != 0].std() == pytest.approx(0.5, abs=0.03)


def test_redraw_moves_72_percent_far_and_leaves_a_fifth():
    steps = np.abs(steps_of(variation__redraw=True))
    assert (np.mean(steps > 0.5), np.mean(steps == 0)) == pytest.approx((0.72, 0.2), abs=0.015)


def test_structural_rates():
    breeder, neurons, links = make_agent().breeder, 0, 0
    for _ in range(5000):
        genome = flat_genome(0, 7)
        mutate(genome, breeder)
        neurons, links = neurons + genome["neurons"] - 2, links + genome["links"] - 8
    assert (neurons / 5000, (links - neurons) / 5000) == pytest.approx((0.03, 0.05), abs=0.008)


@given(st.integers(0, 2**32), st.sampled_from(["odneat", "champion"]), st.booleans())
def test_every_offspring_is_a_valid_network(seed, variant, symmetry):
    first, second = make_agents(2, seed=seed, variant=variant, variation__symmetry=symmetry, **GROWING)
    parents = [first.population.genomes[0], second.population.genomes[0]]
    for generation in range(12):
        agent = (first, second)[generation % 2]
        cross(agent.child, parents[generation % 2], parents[1 - generation % 2], agent.breeder.rng)
        mutate(agent.child, agent.breeder)
        parents[generation % 2] = genome_from(genes_of(agent.child), SMALL, 10)


def test_a_full_genome_stops_growing_and_is_counted():
    agent = make_agent(**GROWING)
    for _ in range(1000):
        mutate(agent.population.genomes[0], agent.breeder)
    genome = genome_from(genes_of(agent.population.genomes[0]), SMALL, 10)
    assert (genome["links"], genome["neurons"]) == (MAX_LINKS, MAX_NEURONS)
    assert agent.breeder.full > 0


def wheels(agent, readings):
    express(agent.network, agent.child, agent.breeder.rules)
    for _ in range(3):
        activate(agent.network, agent.breeder.rules, np.resize(readings, 32), 0.3)
    return [output_of(agent.network, agent.breeder.rules, wheel) for wheel in (0, 1)]


@given(st.integers(0, 2**32), st.sampled_from(["odneat", "champion"]))
def test_a_symmetric_lineage_mirrors_left_and_right(seed, variant):
    agent = make_agent(
        seed=seed, variant=variant, variation__symmetry=True, variation__asymmetry_rate=0, network__slope=0.2, **GROWING
    )
    randomise(agent.child, agent.breeder)
    for _ in range(10):
        mutate(agent.child, agent.breeder)
    assert wheels(agent, [0.9, 0.4, 0.1]) == pytest.approx(wheels(agent, [0.1, 0.4, 0.9])[::-1], abs=1e-9)


def test_evolution_can_break_symmetry():
    agent = make_agent(variant="champion", network__slope=0.2, variation__asymmetry_rate=1)
    randomise(agent.child, agent.breeder)
    for _ in range(10):
        mutate(agent.child, agent.breeder)
    left, right = wheels(agent, [0.5, 0.5, 0.5])
    assert abs(left - right) > 1e-3
