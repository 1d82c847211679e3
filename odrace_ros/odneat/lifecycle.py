"""odNEAT's life cycle: a controller runs until its energy is spent or its race is lost. Then an offspring does."""

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.records import Record, copy_record
from odrace_ros.compiled.rng import chance
from odrace_ros.odneat.genome import NONE
from odrace_ros.odneat.population import choose_species, insert, remove, sample, tournament, weakest
from odrace_ros.odneat.racing import loses_race, next_criterion
from odrace_ros.odneat.state import ABORT, REPLACEMENT, report, take_control
from odrace_ros.odneat.tabu import forbid
from odrace_ros.odneat.variation import cross, mutate


@inlined
def update_criterion(agent: Record) -> None:
    agent.criterion = next_criterion(agent.criterion, agent.population, agent.breeder.rules.racing)


@compiled
def evict_surplus(agent: Record) -> None:
    population, odneat = agent.population, agent.breeder.rules.odneat
    if population.count > odneat.population:
        slot = weakest(population)
        forbid(agent.tabu, population.genomes[slot], odneat)
        remove(population, slot)


@compiled
def adopt(agent: Record, parcel: Record) -> None:
    """Store another robot's genome, with the fitness that it earned there."""
    breeder = agent.breeder
    insert(agent.population, parcel.genome, parcel.fitness, parcel.samples, breeder.rules.odneat, breeder.rng)
    evict_surplus(agent)


@compiled
def leads(population: Record, first: int, second: int) -> bool:
    """Whether a child takes its structure from `first`: the fitter parent or, on a tie, the smaller."""
    ours, theirs = population.members[first].fitness, population.members[second].fitness
    return ours > theirs or (ours == theirs and population.genomes[first].links <= population.genomes[second].links)


@compiled
def breed(agent: Record) -> int:
    """Make `agent.child`. Returns the slot of its only parent, or NONE after crossover."""
    population, rng = agent.population, agent.breeder.rng
    species = choose_species(population, rng)
    parent = tournament(population, species, rng)
    if population.species[species].count > 1 and chance(rng, agent.breeder.rules.variation.crossover_rate):
        mate = tournament(population, species, rng)
        fitter, other = (parent, mate) if leads(population, parent, mate) else (mate, parent)
        cross(agent.child, population.genomes[fitter], population.genomes[other], rng)
        parent = NONE
    else:
        copy_record(agent.child, population.genomes[parent])
    mutate(agent.child, agent.breeder)
    return parent


@compiled
def replace(agent: Record, cause: int) -> None:
    population, odneat = agent.population, agent.breeder.rules.odneat
    failed = population.members[population.active]
    report(agent, cause, NONE, failed.id, failed.fitness)
    forbid(agent.tabu, population.genomes[population.active], odneat)
    agent.controllers += 1
    agent.aborts += cause == ABORT

    parent = breed(agent)
    fitness, samples = odneat.initial_energy, 0
    if odneat.inherit_fitness and parent != NONE:
        fitness, samples = population.members[parent].fitness, population.members[parent].samples
    take_control(agent, insert(population, agent.child, fitness, samples, odneat, agent.breeder.rng))
    evict_surplus(agent)
    update_criterion(agent)


@inlined
def assess(agent: Record) -> None:
    """Score the active controller on its present energy, and replace it if it has failed."""
    population, rules = agent.population, agent.breeder.rules
    sample(population, population.active, agent.energy)
    update_criterion(agent)
    if agent.age >= rules.odneat.maturation and rules.evolving:
        if agent.energy <= 0.0:
            replace(agent, REPLACEMENT)
        elif rules.racing.enabled and loses_race(agent.criterion, population, rules.racing, agent.age):
            replace(agent, ABORT)
