"""A robot's internal population, with speciation and fitness sharing.

Fitness changes on every cycle and membership rarely. So the ranking and the species' scores are kept up to date in
constant time, and nothing is sorted or summed in the control loop.
"""

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.records import Record, copy_record, record
from odrace_ros.compiled.rng import below, uniform
from odrace_ros.odneat.genome import GENOME, NONE, distance
from odrace_ros.settings.evolution import MAX_POPULATION

SLOTS = MAX_POPULATION + 1  # A newcomer enters before the worst leaves.

MEMBER = record(id="i8", fitness="f8", samples="i8", species="u2", rank="u2")
# A species' score A_k, the mean of fitness / size, is `fitness_sum` times `share`.
SPECIES = record(count="i8", fitness_sum="f8", share="f8")
# A slot indexes `members` and `genomes`. `ranking` runs from worst to best. `revision` counts changes of membership.
POPULATION = record(
    count="i8",
    active="i8",
    revision="i8",
    species_count="i8",
    score_sum="f8",
    members=(MEMBER, SLOTS),
    ranking=(record(fitness="f8", slot="u8"), SLOTS),
    species=(SPECIES, SLOTS),
    genomes=(GENOME, SLOTS),
)


@compiled
def find(population: Record, genome_id: int) -> int:
    for slot in range(population.count):
        if population.members[slot].id == genome_id:
            return slot
    return NONE


@inlined
def ranked(population: Record, rank: int) -> float:
    return population.ranking[rank].fitness


@inlined
def put_at_rank(population: Record, slot: int, rank: int) -> None:
    member, place = population.members[slot], population.ranking[rank]
    member.rank, place.slot, place.fitness = rank, slot, member.fitness


@compiled
def rerank(population: Record, slot: int) -> None:
    fitness, rank = population.members[slot].fitness, int(population.members[slot].rank)
    while rank > 0 and ranked(population, rank - 1) > fitness:
        put_at_rank(population, population.ranking[rank - 1].slot, rank)
        rank -= 1
    while rank < population.count - 1 and ranked(population, rank + 1) < fitness:
        put_at_rank(population, population.ranking[rank + 1].slot, rank)
        rank += 1
    put_at_rank(population, slot, rank)


@inlined
def set_fitness(population: Record, slot: int, fitness: float) -> None:
    member = population.members[slot]
    species, gain, rank = population.species[member.species], fitness - member.fitness, member.rank
    species.fitness_sum += gain
    population.score_sum += gain * species.share
    member.fitness = population.ranking[rank].fitness = fitness
    sank = rank > 0 and ranked(population, rank - 1) > fitness
    if sank or (rank < population.count - 1 and ranked(population, rank + 1) < fitness):
        rerank(population, slot)


@inlined
def sample(population: Record, slot: int, energy: float) -> None:
    """Fitness is the running mean of energy."""
    member = population.members[slot]
    member.samples += 1
    set_fitness(population, slot, member.fitness + (energy - member.fitness) / member.samples)


@inlined
def species_score(population: Record, species: int) -> float:
    return population.species[species].fitness_sum * population.species[species].share


@compiled
def recount(population: Record) -> None:
    """After a change of membership. This also clears the rounding that the running sums gather."""
    population.revision += 1
    for species in population.species[: population.species_count]:
        species.count, species.fitness_sum = 0, 0.0
    for member in population.members[: population.count]:
        population.species[member.species].count += 1
        population.species[member.species].fitness_sum += member.fitness
    population.score_sum = 0.0
    for species in population.species[: population.species_count]:
        species.share = 1.0 / (species.count * species.count)
        population.score_sum += species.fitness_sum * species.share


@compiled
def random_member(population: Record, species: int, rng: Record) -> int:
    skip = below(rng, population.species[species].count)
    for slot in range(population.count):
        skip -= population.members[slot].species == species
        if skip < 0:
            return slot
    return NONE


@compiled
def species_for(population: Record, genome: Record, odneat: Record, rng: Record) -> int:
    """The first species whose randomly drawn member is close enough, or else a new one."""
    for species in range(population.species_count):
        if (
            distance(genome, population.genomes[random_member(population, species, rng)], odneat)
            < odneat.species_distance
        ):
            return species
    return population.species_count


@compiled
def insert(population: Record, genome: Record, fitness: float, samples: int, odneat: Record, rng: Record) -> int:
    """Returns the slot. The caller evicts if the population is now over its size."""
    slot = population.count
    member = population.members[slot]
    member.species = species_for(population, genome, odneat, rng)
    member.id, member.fitness, member.samples, member.rank = genome.id, fitness, samples, slot
    copy_record(population.genomes[slot], genome)
    population.species_count = max(population.species_count, member.species + 1)
    population.count += 1
    rerank(population, slot)
    recount(population)
    return slot


@compiled
def dissolve(population: Record, species: int) -> None:
    population.species_count -= 1
    for member in population.members[: population.count]:
        member.species -= member.species > species


@compiled
def remove(population: Record, slot: int) -> None:
    """The last member takes over the slot."""
    species, last = population.members[slot].species, population.count - 1
    for rank in range(population.members[slot].rank, last):
        put_at_rank(population, population.ranking[rank + 1].slot, rank)
    population.count = last
    if slot != last:
        copy_record(population.members[slot], population.members[last])
        copy_record(population.genomes[slot], population.genomes[last])
        put_at_rank(population, slot, population.members[slot].rank)
        if population.active == last:
            population.active = slot
    if population.species[species].count == 1:
        dissolve(population, species)
    recount(population)


@compiled
def weakest(population: Record) -> int:
    """The lowest adjusted fitness, sparing the active genome."""
    worst, lowest = NONE, 0.0
    for slot in range(population.count):
        member = population.members[slot]
        adjusted = member.fitness / population.species[member.species].count
        if slot != population.active and (worst == NONE or adjusted < lowest):
            worst, lowest = slot, adjusted
    return worst


@compiled
def choose_species(population: Record, rng: Record) -> int:
    """By roulette on the species' scores, or evenly when all are zero."""
    if population.score_sum <= 0.0:
        return below(rng, population.species_count)
    ball = uniform(rng) * population.score_sum
    for species in range(population.species_count - 1):
        ball -= species_score(population, species)
        if ball < 0.0:
            return species
    return population.species_count - 1


@compiled
def tournament(population: Record, species: int, rng: Record) -> int:
    first, second = random_member(population, species, rng), random_member(population, species, rng)
    return first if population.members[first].fitness >= population.members[second].fitness else second
