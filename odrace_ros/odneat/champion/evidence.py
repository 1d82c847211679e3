"""How sure a robot can be of a rate. Every threshold is in units of measured noise, so none depends on the task."""

import math

from odrace_ros.compiled.jit import compiled
from odrace_ros.compiled.records import Record
from odrace_ros.odneat.population import find, set_fitness

NOISE_MEMORY = 40  # Pairs of batches.
RESTART_MEMORY = 100
NEARLY_BACK, FAR_BELOW = 0.1, 0.4  # Shares lost of the former lead over random genomes.
LATE = 20  # Failed challengers.


@compiled
def champion_slot(agent: Record) -> int:
    return find(agent.population, agent.race.champion)


@compiled
def noise_of(agent: Record) -> float:
    """The deviation of one batch's rate."""
    return math.sqrt(agent.race.noise.variance)


@compiled
def bound(agent: Record, rate: float, samples: int, errors: float) -> float:
    """So many standard errors below a rate that was measured over `samples` cycles."""
    return rate - errors * noise_of(agent) * math.sqrt(agent.breeder.rules.champion.batch / max(samples, 1))


@compiled
def standing(agent: Record, slot: int) -> float:
    """What members are ranked by: a lower confidence bound on their rate."""
    member = agent.population.members[slot]
    return bound(agent, member.fitness, member.samples, agent.breeder.rules.champion.confidence)


@compiled
def damage(agent: Record) -> float:
    """After a slump: 1 while the champion is far below the former level, and 0 once it is nearly back."""
    watch = agent.race.watch
    former_lead = watch.former_level - agent.race.restarts.average
    if not watch.repairs or former_lead <= 0.0:
        return 0.0
    lost = (watch.former_level - agent.population.members[champion_slot(agent)].fitness) / former_lead
    return min(max((lost - NEARLY_BACK) / (FAR_BELOW - NEARLY_BACK), 0.0), 1.0)


@compiled
def stagnation(agent: Record) -> float:
    """A robot that has repaired a champion goes back to being as sure of it as it was."""
    return max(agent.race.stagnation, agent.race.watch.former_stagnation * (1.0 - damage(agent)))


@compiled
def is_proven(agent: Record, slot: int) -> bool:
    champion = agent.breeder.rules.champion
    batches = champion.proof + champion.late_proof * min(stagnation(agent) / LATE, 1.0)
    return agent.population.members[slot].samples >= batches * champion.batch


@compiled
def rescore(agent: Record, reward: float, cycles: int) -> None:
    """The active genome's rate is a running mean that forgets what lies beyond `memory` batches."""
    population, champion = agent.population, agent.breeder.rules.champion
    member = population.members[population.active]
    member.samples = min(member.samples + cycles, champion.memory * champion.batch)
    set_fitness(population, population.active, member.fitness + (reward - cycles * member.fitness) / member.samples)


@compiled
def note_batch(noise: Record, genome_id: int, rate: float) -> None:
    """Successive differences measure noise, and are hardly moved by a change of level."""
    if genome_id == noise.last_genome:
        noise.pairs += 1
        difference = rate - noise.last_rate
        noise.variance += (0.5 * difference * difference - noise.variance) / min(noise.pairs, NOISE_MEMORY)
    noise.last_genome, noise.last_rate = genome_id, rate


@compiled
def note_restart(restarts: Record, rate: float) -> None:
    restarts.count += 1
    share = 1.0 / min(restarts.count, RESTART_MEMORY)
    restarts.average += (rate - restarts.average) * share
    restarts.square += (rate * rate - restarts.square) * share


@compiled
def lead_over_restarts(restarts: Record, rate: float) -> float:
    """In deviations of the random genomes' rates."""
    variance = restarts.square - restarts.average * restarts.average
    return max(rate - restarts.average, 0.0) / math.sqrt(variance) if variance > 0.0 else 0.0
