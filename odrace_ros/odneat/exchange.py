"""odNEAT's migration: a robot broadcasts its active genome, and stores what it hears unless that is tabu."""

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.records import Record
from odrace_ros.compiled.rng import uniform
from odrace_ros.odneat.genome import NONE
from odrace_ros.odneat.lifecycle import adopt, update_criterion
from odrace_ros.odneat.population import find, sample, species_score
from odrace_ros.odneat.state import ACQUAINTANCES, RECEIVED, report, snapshot
from odrace_ros.odneat.tabu import entries_like, screen


@inlined
def broadcast(agent: Record) -> None:
    """With the odds of the active genome's species: its share of all the species' scores."""
    population, packet = agent.population, agent.outbox
    score = species_score(population, population.members[population.active].species)
    packet.has_genome = population.score_sum > 0.0 and uniform(agent.breeder.rng) * population.score_sum < score
    packet.energy = agent.energy
    snapshot(packet.broadcast, population, population.active)


@compiled
def look_up(agent: Record, genome: Record, known: Record) -> None:
    known.id, known.revision = genome.id, agent.population.revision
    known.slot = find(agent.population, genome.id)
    known.tabu_alike = entries_like(agent.tabu, genome, agent.breeder.rules.odneat)


@inlined
def recognise(agent: Record, packet: Record) -> Record:
    """The tabu list gains entries only when the population changes too, so one revision number covers both."""
    known = agent.acquaintances[packet.sender & (ACQUAINTANCES - 1)]
    if known.id != packet.broadcast.genome.id or known.revision != agent.population.revision:
        look_up(agent, packet.broadcast.genome, known)
    return known


@inlined
def receive(agent: Record, packet: Record) -> None:
    """A genome that is stored already gains one sample: its energy on the sender."""
    known = recognise(agent, packet)
    passes = screen(agent.tabu, known.tabu_alike, agent.breeder.rules.odneat)
    if known.slot != NONE:
        sample(agent.population, known.slot, packet.energy)
        update_criterion(agent)
    elif passes:
        report(agent, RECEIVED, packet.sender, known.id, packet.broadcast.fitness)
        adopt(agent, packet.broadcast)
        update_criterion(agent)
