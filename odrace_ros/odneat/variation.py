"""New genomes: at random, by crossover and by mutation."""

from odrace_ros.compiled.jit import compiled
from odrace_ros.compiled.records import Array, Record, copy_record
from odrace_ros.compiled.rng import between, chance, normal
from odrace_ros.odneat.rings import draw_rings, mutate_rings
from odrace_ros.odneat.rules import LEFT, RIGHT
from odrace_ros.odneat.structure import INITIAL_BIAS, mutate_structure, new_id
from odrace_ros.odneat.symmetry import keep_symmetry

# Weight mutation as the authors' code does it.
CODED_RATE, CODED_REDRAW, CODED_STEP = 0.8, 0.95, 0.5
# With `rings`, this share of offspring mutate weight by weight all the same, and more where hidden neurons need it.
PLAIN_RATE = 0.05


@compiled
def clamp_weights(genome: Record, rules: Record) -> None:
    limit = rules.network.max_weight
    for link in range(genome.links):
        genome.weight[link] = min(max(genome.weight[link], -limit), limit)
    for neuron in range(genome.neurons):
        genome.bias[neuron] = min(max(genome.bias[neuron], -limit), limit)


@compiled
def randomise(genome: Record, breeder: Record) -> None:
    """A first genome: each input linked to each output, under the same innovation ids on every robot."""
    rules = breeder.rules
    reach = min(rules.variation.initial_weight, rules.network.max_weight)
    genome.id, genome.symmetric = new_id(breeder, 0), rules.variation.symmetry
    genome.links, genome.neurons = rules.inputs * rules.outputs, rules.outputs
    for output in range(rules.outputs):
        genome.neuron_id[output], genome.twin[output] = output + 1, output
        genome.bias[output] = min(INITIAL_BIAS, rules.network.max_weight)
        for source in range(rules.inputs):
            link = output * rules.inputs + source
            genome.innovation[link], genome.source[link], genome.target[link] = link + 1, source, output
            genome.weight[link] = between(breeder.rng, -reach, reach)
    genome.twin[LEFT], genome.twin[RIGHT] = RIGHT, LEFT
    if rules.variation.rings:
        draw_rings(genome, breeder)
        clamp_weights(genome, rules)
    keep_symmetry(genome, rules)


@compiled
def mix(ids: Array, values: Array, other_ids: Array, other_values: Array, rng: Record) -> None:
    """Each gene that the other parent has too takes that parent's value, with even odds. Ids ascend."""
    match = 0
    for gene in range(len(ids)):
        while match < len(other_ids) - 1 and other_ids[match] < ids[gene]:
            match += 1
        if other_ids[match] == ids[gene] and chance(rng, 0.5):
            values[gene] = other_values[match]


@compiled
def cross(child: Record, fitter: Record, other: Record, rng: Record) -> None:
    """The child has the fitter parent's structure, so it is always a valid network."""
    copy_record(child, fitter)
    mix(child.innovation[: child.links], child.weight, other.innovation[: other.links], other.weight, rng)
    mix(child.neuron_id[: child.neurons], child.bias, other.neuron_id[: other.neurons], other.bias, rng)


@compiled
def mutated_weight(weight: float, breeder: Record) -> float:
    variation, rng, limit = breeder.rules.variation, breeder.rng, breeder.rules.network.max_weight
    if not variation.redraw:
        if chance(rng, variation.weight_rate):
            weight += variation.weight_sigma * breeder.step * normal(rng)
    elif chance(rng, CODED_RATE):
        redrawn = chance(rng, CODED_REDRAW)
        weight = between(rng, -limit, limit) if redrawn else weight + between(rng, -CODED_STEP, CODED_STEP)
    return weight


@compiled
def mutate_weights(genome: Record, breeder: Record) -> None:
    for link in range(genome.links):
        genome.weight[link] = mutated_weight(genome.weight[link], breeder)
    for neuron in range(genome.neurons):
        genome.bias[neuron] = mutated_weight(genome.bias[neuron], breeder)


@compiled
def mutate(genome: Record, breeder: Record) -> None:
    """Turn a copy of a parent into a new genome."""
    variation, rng = breeder.rules.variation, breeder.rng
    genome.id = new_id(breeder, 0)
    lopsided = not variation.symmetry or chance(rng, variation.asymmetry_rate)
    if lopsided:
        genome.symmetric = False
    if variation.rings and not chance(rng, PLAIN_RATE * (1 + min(genome.neurons - breeder.rules.outputs, 4))):
        mutate_rings(genome, breeder, lopsided)
    else:
        mutate_weights(genome, breeder)
    clamp_weights(genome, breeder.rules)
    mutate_structure(genome, breeder)
    keep_symmetry(genome, breeder.rules)
