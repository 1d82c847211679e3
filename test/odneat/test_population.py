from collections import Counter

import numpy as np
import pytest
from agents import DARK, fitnesses, flat_genome, make_agent, make_agents, members, populate, run
from hypothesis import given
from hypothesis import strategies as st

from odrace_ros.odneat.agent import hear, step
from odrace_ros.odneat.lifecycle import evict_surplus
from odrace_ros.odneat.population import choose_species, species_score, tournament
from odrace_ros.odneat.state import REPLACEMENT


def two_species(**settings):
    """Three of fitness 30, 60 and 90, and one of 40 far from them: scores (10 + 20 + 30) / 3 = 20, and 40."""
    return populate(make_agent(**settings), [30, 60, 90, 40], weights=[0, 1, -1, 9])


def send(agent, genome, fitness=50.0, energy=50.0, sender=1):
    packet = make_agent().outbox
    packet.sender, packet.has_genome, packet.energy = sender, True, energy
    packet.broadcast.genome, packet.broadcast.fitness, packet.broadcast.samples = genome, fitness, 9
    hear(agent, packet)
    return int(genome["id"]) in members(agent)["id"]


def test_species_share_their_fitness():
    population = two_species().population
    assert population.members["species"][:4].tolist() == [0, 0, 0, 1]
    assert [species_score(population, 0), species_score(population, 1)] == pytest.approx([20, 40])


def test_the_parent_species_is_drawn_in_proportion_to_its_score():
    agent = two_species()
    assert np.mean([choose_species(agent.population, agent.breeder.rng) for _ in range(4000)]) == pytest.approx(
        2 / 3, abs=0.02
    )


def test_a_tournament_of_two_among_three_picks_them_one_three_and_five_times_in_nine():
    agent = two_species()
    wins = Counter(tournament(agent.population, 0, agent.breeder.rng) for _ in range(9000))
    assert [wins[slot] / 1000 for slot in range(4)] == pytest.approx([1, 3, 5, 0], abs=0.15)


def test_broadcast_odds_are_the_active_species_share():
    agent, sent = two_species(variant="odneat", odneat__maturation=10**6), 0
    agent.energy = 30
    for _ in range(4000):
        step(agent, DARK, 0.0)
        sent += agent.outbox.has_genome
    assert sent / 4000 == pytest.approx(1 / 3, abs=0.02)


def test_eviction_takes_the_lowest_adjusted_fitness_but_never_the_active_genome():
    agent = two_species(odneat__population=3)
    evict_surplus(agent)
    assert fitnesses(agent) == [30, 40, 90]


def test_fitness_is_the_mean_of_clamped_energy_and_earnings_are_not_clamped():
    agent = make_agent()
    for reward in (50, 2000, -400, -5000):
        step(agent, DARK, float(reward))
    assert fitnesses(agent) == [(150 + 1000 + 600 + 0) / 4]
    assert agent.earned == -3350


def test_a_starved_controller_is_replaced_on_maturing_and_not_before():
    agent = make_agent(variant="odneat")
    run(agent, 499, reward=-1.0)
    assert (agent.controllers, agent.energy) == (1, 0)
    run(agent, 1, reward=-1.0)
    assert (agent.controllers, agent.energy, agent.age, agent.events[0].kind) == (2, 100, 0, REPLACEMENT)
    assert members(agent)["samples"].tolist() == [500, 0]


def test_a_child_can_inherit_its_parents_fitness():
    agent = make_agent(variant="odneat", odneat__inherit_fitness=True)
    run(agent, 500, reward=-1.0)
    assert fitnesses(agent) == [9.9, 9.9]
    assert members(agent)["samples"].tolist() == [500, 500]


def test_a_new_genome_keeps_its_score_and_a_known_one_gains_the_senders_energy():
    agent = populate(make_agent(), [10])
    assert send(agent, flat_genome(3, 7), fitness=200, energy=1)
    assert send(agent, flat_genome(3, 7), fitness=999, energy=300)
    assert fitnesses(agent) == [10, (9 * 200 + 300) / 10]
    assert members(agent)["id"][agent.population.active] == 100


def with_a_failure(**settings):
    agent = populate(make_agent(variant="odneat", **settings), [10])
    run(agent, 500, reward=-1.0)
    return agent


def test_what_is_like_a_failed_controller_is_tabu():
    agent = with_a_failure()
    assert not send(agent, flat_genome(2.4, 7))
    assert send(agent, flat_genome(2.6, 8))


@pytest.mark.parametrize(("unlike", "stored"), [(49, False), (50, True)])
def test_a_tabu_entry_lapses_after_fifty_genomes_unlike_it(unlike, stored):
    agent = with_a_failure()
    for _ in range(30):
        send(agent, flat_genome(9, 8))
    assert not send(agent, flat_genome(1, 7), sender=2)
    for _ in range(unlike):
        send(agent, flat_genome(9, 8))
    assert send(agent, flat_genome(1, 7), sender=2) == stored


def test_evicted_genomes_are_tabu_and_a_full_list_drops_its_oldest():
    agent = populate(make_agent(odneat__population=2, odneat__tabu_size=2), [900, 900])
    for number, weight in enumerate((-9, -5, 5)):
        assert not send(agent, flat_genome(weight, 10 + number), fitness=1)
    assert not send(agent, flat_genome(-5, 20), fitness=1000)
    assert send(agent, flat_genome(-9, 21), fitness=1000)


@given(st.integers(0, 2**32), st.integers(2, 6), st.sampled_from(["racing-ppc-rem", "racing-ppc-norem", "odneat"]))
def test_invariants_hold_whatever_happens(seed, size, variant):
    quick = {"odneat__maturation": 2, "cloning__rest": 5, "odneat__species_distance": 1.5, "variation__weight_rate": 1}
    agents = make_agents(3, seed=seed, variant=variant, odneat__population=size, **quick)
    random = np.random.default_rng(seed)
    for _ in range(60):
        agent, other = (agents[index] for index in random.permutation(3)[:2])
        population = agent.population
        running = members(agent)["id"][population.active]
        hear(agent, other.outbox)
        assert members(agent)["id"][population.active] == running
        step(agent, DARK, random.normal(0, 150))

        held = members(agent)
        assert len(set(held["id"])) == len(held) <= size
        assert held["id"].tolist() == population.genomes["id"][: len(held)].tolist()
        assert population.ranking["fitness"][: len(held)].tolist() == sorted(held["fitness"])
        groups = [held["fitness"][held["species"] == species] for species in range(population.species_count)]
        assert population.score_sum == pytest.approx(sum(group.mean() / len(group) for group in groups), abs=1e-6)
