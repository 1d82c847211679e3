"""Noticing that the world or the body has changed: a CUSUM test (Page, 1954) on what the champions earn."""

from odrace_ros.compiled.jit import compiled
from odrace_ros.compiled.records import Record, copy_record
from odrace_ros.odneat.champion.evidence import noise_of
from odrace_ros.odneat.population import set_fitness

LEVEL_MEMORY = 30  # Batches.
SETTLED = 10  # Batches before a level is worth defending.
SLACK = 0.6  # Of the noise: a batch must fall this far short to count.


@compiled
def start_over(agent: Record, rate: float) -> None:
    """Every score is now out of date: cap each at the present rate, and explore as a newborn does."""
    race, population, champion = agent.race, agent.population, agent.breeder.rules.champion
    for slot in range(population.count):
        set_fitness(population, slot, min(population.members[slot].fitness, rate))
        population.members[slot].samples = min(
            population.members[slot].samples, champion.batch * (1 + 2 * (slot == population.active))
        )
    race.watch.former_stagnation = max(race.stagnation, race.watch.former_stagnation)
    race.stagnation, race.rest = 0.0, 0
    race.guests.recent[:] = 0
    race.watch.former_level = max(race.watch.level, race.watch.former_level) if race.watch.repairs else race.watch.level
    race.watch.slumped, race.watch.hurt, race.watch.repairs = True, True, champion.repairs


@compiled
def watch_for_slump(agent: Record, rate: float) -> None:
    """With each batch that a champion runs. The level stands still while a slump is suspected."""
    watch, noise = agent.race.watch, noise_of(agent)
    watch.shortfall += watch.level - rate - SLACK * noise
    watch.slump_sum += rate
    watch.slump_batches += 1
    recent = watch.slump_sum / watch.slump_batches
    if watch.shortfall <= 0.0 or watch.batches < SETTLED:
        watch.batches += watch.slump_batches
        watch.level += (recent - watch.level) * min(watch.slump_batches / min(watch.batches, LEVEL_MEMORY), 1.0)
        if watch.batches >= SETTLED and watch.level > watch.former_level - SLACK * noise / 2:
            watch.hurt, watch.repairs = False, 0
        if not watch.repairs:
            copy_record(watch.ancestor, agent.population.genomes[agent.population.active])
    elif watch.shortfall > agent.breeder.rules.champion.alarm * noise:
        start_over(agent, recent)
        watch.level, watch.batches = recent, watch.slump_batches
    else:
        return
    watch.shortfall, watch.slump_sum, watch.slump_batches = 0.0, 0.0, 0
