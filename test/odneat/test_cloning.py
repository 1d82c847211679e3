import numpy as np
import pytest
from agents import DARK, exchange, fitnesses, make_agents, members, populate, run
from hypothesis import given
from hypothesis import strategies as st

from odrace_ros.odneat.agent import hear, step
from odrace_ros.odneat.state import ACCEPT, CLONES, OFFER

WINNER, LOSER = [100, 400, 500, 600, 700], [100, 50, 80, 450, 550]


def group(*populations, variant="ppc-norem", **settings):
    agents = make_agents(len(populations), variant=variant, **settings)
    for number, (agent, scores) in enumerate(zip(agents, populations, strict=True)):
        populate(agent, scores, first_id=100 * (number + 1))
    return agents


def handshakes_only(agents, arrives=lambda cycle, sender, listener: True):
    def delivers(cycle, sender, listener):
        agents[sender].outbox.has_genome = False
        return arrives(cycle, sender, listener)

    return delivers


@pytest.mark.parametrize(
    ("variant", "left"),
    [("ppc-norem", [50, 80, 100, 450, 550, 600, 700]), ("ppc-rem", [100, 550, 600, 700]), ("racing", sorted(LOSER))],
)
def test_the_loser_gets_the_genomes_above_the_winners_criterion(variant, left):
    agents = group(WINNER, LOSER, variant=variant)
    exchange(agents, 4, handshakes_only(agents))
    assert fitnesses(agents[0]) == WINNER
    assert fitnesses(agents[1]) == left
    assert agents[1].criterion == max(100, np.median(left))


def test_both_rest_for_a_hundred_seconds():
    agents = group(WINNER, LOSER)
    exchange(agents, 1002, handshakes_only(agents))
    assert [agent.outbox.stage for agent in agents] == [0, 0]
    exchange(agents, 2, handshakes_only(agents))
    assert [agent.outbox.stage == 0 for agent in agents] == [False, False]


def test_equals_do_not_clone():
    agents = group(WINNER, WINNER)
    exchange(agents, 20, handshakes_only(agents))
    assert agents["clonings"].tolist() == [0, 0]


def test_nothing_dies_out_when_there_is_nothing_to_send():
    agents = group(WINNER, LOSER, variant="ppc-rem")
    agents[0].criterion = 900
    exchange(agents, 10, handshakes_only(agents))
    assert fitnesses(agents[1]) == sorted(LOSER)


@pytest.mark.parametrize("order", [(1, 2, 3), (3, 2, 1)])
def test_the_highest_offer_is_accepted_and_the_lowest_id_on_a_tie(order):
    agents = group(LOSER, [100, 300, 300], WINNER, WINNER)
    for agent in agents:
        run(agent, 1)
    for sender in order:
        agents[sender].outbox.has_genome = False
        hear(agents[0], agents[sender].outbox)
    run(agents[0], 1)
    assert (agents[0].outbox.stage, agents[0].outbox.addressee) == (ACCEPT, 2)


@pytest.mark.parametrize("lost", [OFFER, ACCEPT, CLONES])
def test_a_lost_stage_changes_nothing_and_a_later_handshake_succeeds(lost):
    agents = group(WINNER, LOSER, variant="ppc-rem", cloning__rest=30)
    exchange(agents, 50, handshakes_only(agents, lambda _, sender, __: agents[sender].outbox.stage != lost))
    assert fitnesses(agents[1]) == sorted(LOSER)
    exchange(agents, 45, handshakes_only(agents))
    assert fitnesses(agents[1]) == [100, 550, 600, 700]


def test_clones_that_nobody_asked_for_are_ignored():
    agents = group(WINNER, LOSER, LOSER, variant="ppc-rem")
    exchange(agents[:2], 3, handshakes_only(agents))
    clones = agents[0].outbox
    clones.has_genome, clones.addressee = False, 2
    assert clones.stage == CLONES
    hear(agents[2], clones)
    assert fitnesses(agents[2]) == sorted(LOSER)


@given(st.integers(0, 2**32))
def test_lost_repeated_and_reordered_packets_corrupt_nothing_and_hang_nothing(seed):
    agents, random = (
        group(WINNER, LOSER, [100, 10, 20], variant="ppc-rem", cloning__rest=5),
        np.random.default_rng(seed),
    )
    in_flight = []
    for cycle in range(30):
        for sender, agent in enumerate(agents):
            step(agent, DARK, 0.0)
            agent.outbox.has_genome = False
            packet = agent.outbox.copy()
            for listener in {0, 1, 2} - {sender}:
                copies = random.choice(3, p=[0.3, 0.5, 0.2])
                in_flight += [(cycle + random.integers(4), listener, packet) for _ in range(copies)]
        for due, listener, packet in in_flight:
            if due == cycle:
                hear(agents[listener], packet)
    exchange(agents, 60, handshakes_only(agents))
    for number, agent in enumerate(agents):
        ids = members(agent)["id"].tolist()
        assert len(set(ids)) == len(ids)
        assert ids[agent.population.active] == 100 * (number + 1)
        assert 700 in fitnesses(agent)
