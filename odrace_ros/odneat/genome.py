"""Genomes, and how far apart two are."""

from odrace_ros.compiled.jit import compiled
from odrace_ros.compiled.records import Record, record
from odrace_ros.odneat.rules import MAX_OUTPUTS

MAX_LINKS = 256
MAX_HIDDEN = 45
MAX_NEURONS = MAX_OUTPUTS + MAX_HIDDEN
NONE = -1

# Neurons are the outputs, then the hidden ones. A link's target is a neuron. Its source is an input or, counting on
# from the inputs, a neuron. Links are in order of innovation. A neuron's twin is its mirror image.
GENOME = record(
    id="i8",
    links="i8",
    neurons="i8",
    symmetric="?",
    innovation=("i8", MAX_LINKS),
    weight=("f8", MAX_LINKS),
    source=("u1", MAX_LINKS),
    target=("u1", MAX_LINKS),
    neuron_id=("i8", MAX_NEURONS),
    bias=("f8", MAX_NEURONS),
    twin=("u1", MAX_NEURONS),
)


@compiled
def find_link(genome: Record, source: int, target: int) -> int:
    for link in range(genome.links):
        if genome.source[link] == source and genome.target[link] == target:
            return link
    return NONE


@compiled
def distance(first: Record, second: Record, odneat: Record) -> float:
    """NEAT's compatibility distance, with the gene counts divided by the larger genome's."""
    i = j = matching = disjoint = 0
    difference = 0.0
    while i < first.links and j < second.links:
        ours, theirs = first.innovation[i], second.innovation[j]
        if ours == theirs:
            difference += abs(first.weight[i] - second.weight[j])
            matching += 1
        else:
            disjoint += 1
        i += ours <= theirs
        j += theirs <= ours
    excess = first.links - i + second.links - j
    structure = (odneat.excess_cost * excess + odneat.disjoint_cost * disjoint) / max(first.links, second.links)
    return structure + odneat.weight_cost * difference / max(matching, 1)
