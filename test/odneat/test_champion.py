import math

import numpy as np
import pytest
from agents import DARK, flat_genome, make_agent, make_agents, members, run
from hypothesis import given
from hypothesis import strategies as st
from stages import spec_of

from odrace_ros.odneat.agent import hear, step
from odrace_ros.odneat.champion.challengers import restart_odds
from odrace_ros.odneat.champion.evidence import bound, note_batch, note_restart
from odrace_ros.odneat.champion.state import GUEST
from odrace_ros.odneat.genes import genes_of
from odrace_ros.odneat.rings import ALL_RINGS, reflect
from odrace_ros.simulation.simulator import Simulator


def running(agent):
    return int(members(agent)["id"][agent.population.active])


def challenged(rate=1.0, noise=0.2, **settings):
    """A champion of that rate and ample evidence, whose first challenger has just taken over."""
    agent = make_agent(variant="champion", **settings)
    run(agent, 1000, rate)
    assert running(agent) != agent.race.champion
    agent.population.members[0].samples = 60_000
    agent.race.noise.variance, agent.race.noise.pairs = noise**2, 40
    return agent


def trial_length(agent, rate):
    challenger, cycles = running(agent), 0
    while running(agent) == challenger != agent.race.champion:
        run(agent, 100, rate)
        cycles += 100
    return cycles, agent.race.champion == challenger


def test_noise_comes_from_successive_batches_of_one_genome():
    agent = make_agent(variant="champion")
    for genome, rate in [(1, 1.0), (1, 3.0), (2, 50.0), (2, 54.0)]:
        note_batch(agent.race.noise, genome, rate)
    assert agent.race.noise.variance == (2 + 8) / 2
    assert bound(agent, 10.0, 4000, 2.0) == pytest.approx(10 - math.sqrt(5))


def test_a_worse_challenger_is_cut_short_the_sooner_the_worse_it_is():
    """The bar is 1 - 0.375 x 0.2 / sqrt(60) = 0.9903. Abort once (bar - rate) t >= 2 x 0.2 x (1000 - t / 4)."""
    settings = {"champion__allowance": 2, "champion__patience": 4, "champion__confidence": 0.75}
    assert [trial_length(challenged(**settings), rate) for rate in (-9.0, 0.0, 0.6)] == [
        (300, False),
        (400, False),
        (900, False),
    ]


def test_a_better_challenger_wins_only_after_its_proof():
    assert trial_length(challenged(champion__proof=3), 5.0) == (3000, True)


def test_a_champion_that_was_lucky_gives_way_to_the_last_one():
    agent = challenged()
    first = agent.race.champion
    trial_length(agent, 1.3)
    run(agent, 2000, 0.0)
    assert agent.race.champion == first


def test_restarts_fade_with_the_champions_lead():
    agent = challenged(champion__restart_rate=0.8, champion__restart_lead=2)
    assert restart_odds(agent) == 0.8
    for rate in (-0.5, 0.5):
        note_restart(agent.race.restarts, rate)
    assert restart_odds(agent) == pytest.approx(0.4)


def offer(agent, claim, genome_id=7):
    packet = make_agent().outbox
    packet.sender, packet.has_genome, packet.step = 1, True, 1
    packet.broadcast.genome, packet.broadcast.fitness, packet.broadcast.samples = (
        flat_genome(1, genome_id),
        claim,
        50_000,
    )
    hear(agent, packet)
    if not agent.race.guests.waiting:
        return False
    while agent.race.origin != GUEST:
        run(agent, 100, 1.0 if running(agent) == agent.race.champion else -9.0)
    return True


def test_a_neighbours_better_champion_is_tried_and_cloned():
    agent = challenged()
    assert not offer(agent, 0.9)
    assert offer(agent, 2.0)
    assert trial_length(agent, 2.0)[1]
    assert (agent.race.champion, agent.clonings) == (7, 1)


def test_a_sender_whose_claims_do_not_hold_here_is_soon_ignored():
    agent = challenged()
    for genome_id in (7, 8, 9):
        if offer(agent, 2.0, genome_id):
            assert not trial_length(agent, 0.5)[1]
    assert agent.race.guests.seen >= 1
    assert not offer(agent, 1.5, 10)


def test_an_absurd_claim_buys_only_a_proofs_length_of_trial():
    agent = challenged(champion__proof=3, champion__late_proof=0)
    assert offer(agent, 1e15)
    assert trial_length(agent, 0.5) == (3000, False)


def test_reflection_exchanges_the_wheels():
    agent = make_agent(variant="odneat")
    genome = agent.population.genomes[0]
    before = genes_of(genome)["weight"]
    reflect(genome, agent.breeder.rules, ALL_RINGS)
    after = genes_of(genome)["weight"]
    assert (after[:3], after[4:7]) == (before[4:7], before[:3])


@given(st.integers(0, 2**32), st.integers(4, 7))
def test_the_champion_is_never_lost_and_the_population_keeps_its_size(seed, size):
    quick = {"champion__batch": 100, "champion__least_trial": 1, "champion__proof": 1, "champion__alarm": 1}
    agents, random = (
        make_agents(2, variant="champion", seed=seed, odneat__population=size, **quick),
        np.random.default_rng(seed),
    )
    for _ in range(80):
        for agent, other in (agents, agents[::-1]):
            hear(agent, other.outbox)
            agent.race.bout_cycles += 99
            step(agent, DARK, random.normal(0, 100))
            ids = members(agent)["id"].tolist()
            assert len(set(ids)) == len(ids) <= size
            assert agent.race.champion in ids
            assert agent.race.guests.waiting in (0, *ids)


def scores_by_stretch(hours, **settings):
    simulator, earned = Simulator(spec_of(task="foraging", **settings)), [0]
    for hour in hours:
        simulator.run_to(hour * 36000)
        earned.append(simulator.agents["earned"].mean())
    return np.diff(earned) / np.diff([0, *hours])


def test_it_far_outscores_the_papers_variant():
    ours, theirs = (
        np.mean([scores_by_stretch([3, 4], variant=variant, seed=seed)[1] for seed in range(5)])
        for variant in ("champion", "racing-ppc-norem")
    )
    assert ours > 5 * max(theirs, 1000)


def test_it_recovers_from_swapped_motors():
    swap = [{"hour": 6, "swap_motors": True}]
    _, before, just_after, later = np.median(
        [scores_by_stretch([5, 6, 7, 12], changes=swap, seed=seed) for seed in range(5)], 0
    )
    assert just_after < 0.7 * before
    assert later > 0.85 * before
