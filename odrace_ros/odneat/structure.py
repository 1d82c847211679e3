"""Structural mutation, and the decentralised ids that new genes get."""

from odrace_ros.compiled.jit import compiled
from odrace_ros.compiled.records import Record, record
from odrace_ros.compiled.rng import RNG, below, between, chance
from odrace_ros.odneat.genome import MAX_LINKS, MAX_NEURONS, NONE, find_link
from odrace_ros.odneat.rules import RULES
from odrace_ros.odneat.symmetry import twin_link, twin_source

ROBOT_BITS = 12
INITIAL_BIAS = 1.0
LINK_TRIES = 30

# `clock` is a Lamport clock that never lags the robot's cycle. `full` counts mutations that found no room in a genome.
# `step` scales this robot's mutations.
BREEDER = record(rng=RNG, robot="i8", clock="i8", full="i8", step="f8", rules=RULES)


@compiled
def new_id(breeder: Record, after: int) -> int:
    """An id that no other robot can issue, above `after` and above the small ids that all first genomes share."""
    breeder.clock = max(breeder.clock, after >> ROBOT_BITS) + 1
    return breeder.clock << ROBOT_BITS | breeder.robot


@compiled
def has_room(genome: Record, breeder: Record, links: int, neurons: int) -> bool:
    fits = genome.links + links <= MAX_LINKS and genome.neurons + neurons <= MAX_NEURONS
    breeder.full += not fits
    return fits


@compiled
def append_link(genome: Record, breeder: Record, source: int, target: int, weight: float) -> None:
    link = genome.links
    genome.innovation[link] = new_id(breeder, genome.innovation[link - 1])
    genome.source[link], genome.target[link], genome.weight[link] = source, target, weight
    genome.links += 1


@compiled
def append_neuron(genome: Record, breeder: Record, bias: float) -> int:
    neuron = genome.neurons
    genome.neuron_id[neuron] = new_id(breeder, genome.neuron_id[neuron - 1])
    genome.bias[neuron], genome.twin[neuron] = bias, neuron
    genome.neurons += 1
    return neuron


@compiled
def connect(genome: Record, breeder: Record, source: int, target: int, weight: float) -> None:
    """Add a link and, in a symmetric genome, its twin."""
    append_link(genome, breeder, source, target, weight)
    source, target = twin_source(genome, breeder.rules, source), genome.twin[target]
    if genome.symmetric and find_link(genome, source, target) == NONE:
        append_link(genome, breeder, source, target, weight)


@compiled
def add_link(genome: Record, breeder: Record) -> None:
    """From any node to any neuron, so self-loops and other recurrent links arise too."""
    rules, rng = breeder.rules, breeder.rng
    if not has_room(genome, breeder, 1 + genome.symmetric, 0):
        return
    reach = min(rules.variation.initial_weight, rules.network.max_weight)
    for _ in range(LINK_TRIES):
        source, target = below(rng, rules.inputs + genome.neurons), below(rng, genome.neurons)
        if find_link(genome, source, target) == NONE:
            connect(genome, breeder, source, target, between(rng, -reach, reach))
            return


@compiled
def split(genome: Record, breeder: Record, link: int) -> int:
    """Put a neuron into a link. The link keeps its id and weight, and now leaves the neuron."""
    limit = breeder.rules.network.max_weight
    neuron = append_neuron(genome, breeder, min(INITIAL_BIAS, limit))
    append_link(genome, breeder, genome.source[link], neuron, min(1.0, limit))
    genome.source[link] = breeder.rules.inputs + neuron
    return neuron


@compiled
def add_neuron(genome: Record, breeder: Record) -> None:
    link = below(breeder.rng, genome.links)
    twin = twin_link(genome, breeder.rules, link) if genome.symmetric else link
    needed = 1 if twin == link else 2
    if has_room(genome, breeder, needed, needed):
        neuron = split(genome, breeder, link)
        if twin != link:
            other = split(genome, breeder, twin)
            genome.twin[neuron], genome.twin[other] = other, neuron


@compiled
def mutate_structure(genome: Record, breeder: Record) -> None:
    variation, rng = breeder.rules.variation, breeder.rng
    if chance(rng, variation.add_neuron_rate):
        add_neuron(genome, breeder)
    if chance(rng, variation.add_link_rate):
        add_link(genome, breeder)
