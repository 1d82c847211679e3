"""Left-right symmetry: each link and neuron of a symmetric genome has a twin, maybe itself, of the same weight."""

from odrace_ros.compiled.jit import compiled
from odrace_ros.compiled.records import Record
from odrace_ros.odneat.genome import NONE, find_link


@compiled
def twin_source(genome: Record, rules: Record, source: int) -> int:
    if source < rules.inputs:
        return int(rules.mirror[source])
    return rules.inputs + genome.twin[source - rules.inputs]


@compiled
def twin_link(genome: Record, rules: Record, link: int) -> int:
    twin = find_link(genome, twin_source(genome, rules, genome.source[link]), genome.twin[genome.target[link]])
    return link if twin == NONE else twin


@compiled
def keep_symmetry(genome: Record, rules: Record) -> None:
    """The younger of two twins takes the older one's weight or bias."""
    if genome.symmetric:
        for link in range(genome.links):
            genome.weight[link] = genome.weight[min(link, twin_link(genome, rules, link))]
        for neuron in range(genome.neurons):
            genome.bias[neuron] = genome.bias[min(neuron, genome.twin[neuron])]
