"""The race: the champion and its challengers take turns at the controls."""

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.records import Record
from odrace_ros.compiled.rng import between, uniform
from odrace_ros.odneat.champion.challengers import admit, breed_challenger
from odrace_ros.odneat.champion.evidence import (
    bound,
    champion_slot,
    damage,
    is_proven,
    noise_of,
    note_batch,
    note_restart,
    rescore,
    stagnation,
    standing,
)
from odrace_ros.odneat.champion.guests import forgive, settle, with_hearsay
from odrace_ros.odneat.champion.slumps import watch_for_slump
from odrace_ros.odneat.champion.state import GUEST, NOWHERE, RESTART, TICK
from odrace_ros.odneat.genome import NONE
from odrace_ros.odneat.population import find, set_fitness
from odrace_ros.odneat.state import ABORT, PROMOTION, report, snapshot, take_control

YOUNG = 10  # Batches. A champion with less evidence than this is re-scored after most trials.
REPAIR_AMBITION = 0.3
HONEYMOON = 2  # Batches that a new champion runs on, to correct the luck that may have crowned it.


@compiled
def open_race(agent: Record) -> None:
    """The first genome is champion for one batch."""
    breeder = agent.breeder
    agent.race.champion, agent.race.rest = agent.population.members[0].id, breeder.rules.champion.batch
    set_fitness(agent.population, 0, 0.0)
    factor = between(breeder.rng, 1.0, breeder.rules.champion.step_spread)
    breeder.step = factor if breeder.robot % 2 else 1.0 / factor


@compiled
def start_bout(agent: Record, slot: int) -> None:
    take_control(agent, slot)
    agent.race.bout_cycles, agent.race.batch_reward = 0, 0.0


@compiled
def challenge(agent: Record) -> None:
    race = agent.race
    challenger = race.guests.waiting
    if challenger:
        race.origin, race.guests.waiting = GUEST, 0
    else:
        race.origin, challenger = breed_challenger(agent), agent.child.id
        admit(agent, agent.child)
    agent.controllers += 1
    start_bout(agent, find(agent.population, challenger))


@compiled
def end_trial(agent: Record, member: Record, won: bool) -> None:
    race = agent.race
    report(agent, PROMOTION if won else ABORT, NONE, member.id, member.fitness)
    if race.origin == RESTART:
        note_restart(race.restarts, member.fitness)
    elif race.origin == GUEST:
        settle(agent, member, won)
        race.origin = NOWHERE
    else:
        race.stagnation += not won


@compiled
def rest_batches(agent: Record, reigning: Record) -> int:
    """The more challengers have failed, the longer the champion runs before the next."""
    champion = agent.breeder.rules.champion
    stale, maturity = min(stagnation(agent) / champion.stagnation, 1.0), reigning.samples / (YOUNG * champion.batch)
    return int(champion.rest * stale * stale + 1.0 / (1.0 + maturity * maturity) + uniform(agent.breeder.rng))


@compiled
def abort(agent: Record, member: Record) -> None:
    end_trial(agent, member, False)
    agent.aborts += 1
    slot = champion_slot(agent)
    agent.race.rest = rest_batches(agent, agent.population.members[slot]) * agent.breeder.rules.champion.batch
    if agent.race.rest:
        start_bout(agent, slot)
    else:
        challenge(agent)


@compiled
def promote(agent: Record, member: Record, rate: float, samples: int) -> None:
    """Progress cuts stagnation, in proportion to the gain over what random genomes earn."""
    race, population = agent.race, agent.population
    end_trial(agent, member, True)
    before, floor = population.members[champion_slot(agent)].fitness, race.restarts.average
    if rate > max(before, floor):
        race.stagnation *= max(before - floor, 0.0) / (rate - floor)
    set_fitness(population, population.active, bound(agent, rate, samples, agent.breeder.rules.champion.luck))
    member.samples, race.champion, race.origin = samples, member.id, NOWHERE
    race.rest = race.bout_cycles + HONEYMOON * agent.breeder.rules.champion.batch


@compiled
def judge_challenger(agent: Record) -> None:
    """It may trail the champion by an allowance that shrinks to nothing, so that a bad one costs little."""
    race, population, champion = agent.race, agent.population, agent.breeder.rules.champion
    member, slot, proven = (
        population.members[population.active],
        champion_slot(agent),
        is_proven(agent, population.active),
    )
    rate, samples = with_hearsay(agent, member, proven) if race.origin == GUEST else (member.fitness, member.samples)
    reigning = population.members[slot]
    bar = bound(agent, reigning.fitness, reigning.samples, champion.confidence / 2)
    if not proven:  # Among controllers that are all broken, a draw is not worth waiting for.
        bar += REPAIR_AMBITION * damage(agent) * (race.watch.former_level - bar)
    allowance = champion.allowance * noise_of(agent) * max(champion.batch - race.bout_cycles / champion.patience, 0.0)
    if race.bout_cycles >= champion.least_trial and (bar - rate) * samples >= allowance:
        abort(agent, member)
    elif proven and bound(agent, rate, samples, champion.confidence) > standing(agent, slot):
        promote(agent, member, rate, samples)
    elif race.bout_cycles >= champion.memory * champion.batch:
        abort(agent, member)


@compiled
def judge_champion(agent: Record) -> None:
    """Re-scoring may have sunk it below an earlier champion, which then returns."""
    race, population = agent.race, agent.population
    best = population.active
    for slot in range(population.count):
        if is_proven(agent, slot) and standing(agent, slot) > standing(agent, best):
            best = slot
    if best != population.active:
        race.champion, race.origin, race.rest = population.members[best].id, NOWHERE, race.rest - race.bout_cycles
        start_bout(agent, best)
    elif race.bout_cycles >= race.rest or race.guests.waiting:
        challenge(agent)


@compiled
def judge(agent: Record) -> None:
    race, batch = agent.race, agent.breeder.rules.champion.batch
    running = agent.population.members[agent.population.active].id
    if race.bout_cycles % batch == 0:
        rate, race.batch_reward = race.batch_reward / batch, 0.0
        note_batch(race.noise, running, rate)
        forgive(race.guests)
        if running == race.champion:
            watch_for_slump(agent, rate)
            judge_champion(agent)
    if running != race.champion:
        judge_challenger(agent)


@compiled
def tick(agent: Record) -> None:
    race, rules = agent.race, agent.breeder.rules
    rescore(agent, race.tick_reward, TICK)
    race.batch_reward += race.tick_reward
    race.tick_reward = 0.0
    if rules.evolving:
        judge(agent)
    slot = champion_slot(agent)
    agent.criterion = standing(agent, slot)
    race.proven = rules.evolving and rules.odneat.exchange and is_proven(agent, slot)
    snapshot(agent.outbox.broadcast, agent.population, slot)
    agent.outbox.step, agent.outbox.slumped = agent.breeder.step, race.watch.slumped


@inlined
def run_race(agent: Record, reward: float) -> None:
    """A proven champion is broadcast in every cycle, since a contact may last only a few."""
    race = agent.race
    race.tick_reward += reward
    race.bout_cycles += 1
    if race.bout_cycles % TICK == 0:
        tick(agent)
    agent.outbox.has_genome = race.proven
