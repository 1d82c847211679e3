"""A structural mutation that adds memory in one step: a switch between two behaviours.

A latch is a neuron that excites itself. In each of its two states the robot steers by one ring of sensors, until a
strong reading ahead on that ring flips the latch. Half a switch does no good, so link-by-link mutation does not find
one. The rings, the threshold, the gains and whether each ring attracts or repels are all drawn at random.
"""

from odrace_ros.compiled.jit import compiled
from odrace_ros.compiled.records import Record
from odrace_ros.compiled.rng import below, between, chance
from odrace_ros.odneat.rings import ring_count, scale
from odrace_ros.odneat.rules import LEFT, RIGHT
from odrace_ros.odneat.structure import append_link, append_neuron, has_room

HOLD, SHUT = 8.0, 10.0  # A latch's weight on itself, and on the neurons that it gates.
THRESHOLDS, GAINS, PUSHES = (0.4, 0.7), (1.0, 3.0), (1.0, 1.5)
SWITCH_NEURONS, MOST_SWITCH_LINKS = 5, 61


@compiled
def add_trigger(genome: Record, breeder: Record, ring: int, latch: int, weight: float) -> None:
    """From the ring's foremost sensor, or pair of them."""
    rules, foremost = breeder.rules, -1.0
    for sensor in range(rules.sensors):
        if rules.rings[sensor] == ring:
            foremost = max(foremost, rules.cos[sensor])
    for sensor in range(rules.sensors):
        if rules.rings[sensor] == ring and rules.cos[sensor] == foremost:
            append_link(genome, breeder, sensor, latch, weight)


@compiled
def add_gate(genome: Record, breeder: Record, ring: int, latch: int, opens_when_set: bool) -> None:
    """Twin neurons take over the ring's steering. They push opposite ways, so a shut gate leaves the wheels alone."""
    rules, rng = breeder.rules, breeder.rng
    gain, push = between(rng, *GAINS), between(rng, *PUSHES) * (1.0 if chance(rng, 0.5) else -1.0)
    scale(genome, rules, ring, 0.0)
    for side in (1.0, -1.0):
        neuron = append_neuron(genome, breeder, -SHUT * opens_when_set)
        append_link(genome, breeder, rules.inputs + latch, neuron, SHUT if opens_when_set else -SHUT)
        append_link(genome, breeder, rules.inputs + neuron, LEFT, -side * push)
        append_link(genome, breeder, rules.inputs + neuron, RIGHT, side * push)
        for sensor in range(rules.sensors):
            if rules.rings[sensor] == ring and rules.sin[sensor] != 0.0:
                append_link(genome, breeder, sensor, neuron, side * gain * rules.sin[sensor])
    genome.twin[neuron], genome.twin[neuron - 1] = neuron - 1, neuron


@compiled
def add_switch(genome: Record, breeder: Record) -> None:
    rules, rng = breeder.rules, breeder.rng
    rings = ring_count(rules)
    if rings < 2 or not has_room(genome, breeder, MOST_SWITCH_LINKS, SWITCH_NEURONS):
        return
    sets = below(rng, rings)
    resets = (sets + 1 + below(rng, rings - 1)) % rings
    latch, trigger = append_neuron(genome, breeder, -HOLD / 2), 0.45 * HOLD / between(rng, *THRESHOLDS)
    append_link(genome, breeder, rules.inputs + latch, latch, HOLD)
    add_trigger(genome, breeder, sets, latch, trigger)
    add_trigger(genome, breeder, resets, latch, -trigger)
    add_gate(genome, breeder, sets, latch, False)
    add_gate(genome, breeder, resets, latch, True)
