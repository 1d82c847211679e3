"""Variation that treats a ring of sensors as a whole.

Neighbouring sensors see much the same, so a ring's weights are drawn and shifted together, as a few harmonics of the
bearing. The wheels' weights are moved in common (speed) and against each other (steering).
"""

import math

from odrace_ros.compiled.jit import compiled
from odrace_ros.compiled.records import Record
from odrace_ros.compiled.rng import below, between, chance, normal, portable
from odrace_ros.odneat.genome import NONE, find_link
from odrace_ros.odneat.network import logistic
from odrace_ros.odneat.rules import GRIPPER, LEFT, RIGHT

ALL_RINGS = -1
SPEED_SCALE, STEERING_SCALE = 0.45, 1.7  # Of the step.
TERM_RATE = 0.67  # Per harmonic of a shifted ring.
OTHER_RING_RATE = 0.28
BIAS_RATE, TRIM_RATE, REFLECT_RATE, SCALE_RATE = 0.05, 0.3, 0.06, 0.1
FULL_PACE, SLOWEST_TRIM, FINE_TRIM = 0.95, 0.5, 0.05  # Of the top speed.


@compiled
def feeds_output(genome: Record, rules: Record, link: int, ring: int) -> bool:
    source = genome.source[link]
    if source >= rules.sensors or genome.target[link] >= rules.outputs:
        return False
    return ring == ALL_RINGS or rules.rings[source] == ring


@compiled
def ring_count(rules: Record) -> int:
    return rules.rings[rules.sensors - 1] + 1


@compiled
def term(rng: Record, sigma: float, rate: float) -> float:
    return sigma * normal(rng) if chance(rng, rate) else 0.0


@compiled
def shift_ring(genome: Record, breeder: Record, ring: int, sigma: float, rate: float, lopsided: bool) -> None:
    """Veering is the steering that tells left from right: the only term that is not symmetric."""
    rules, rng = breeder.rules, breeder.rng
    speed, speed_ahead = term(rng, SPEED_SCALE * sigma, rate), term(rng, SPEED_SCALE * sigma, rate)
    turn, turn_ahead = term(rng, STEERING_SCALE * sigma, rate), term(rng, STEERING_SCALE * sigma, rate)
    veer, veer_ahead = term(rng, 0.5 * sigma * lopsided, rate), term(rng, sigma * lopsided, rate)
    grip, grip_ahead = term(rng, sigma, rate), term(rng, sigma, rate)
    for link in range(genome.links):
        if feeds_output(genome, rules, link, ring):
            ahead, left, target = rules.cos[genome.source[link]], rules.sin[genome.source[link]], genome.target[link]
            if target == GRIPPER:
                genome.weight[link] += grip + grip_ahead * ahead
            else:
                steering = left * (turn + turn_ahead * ahead) + veer + veer_ahead * ahead
                genome.weight[link] += speed + speed_ahead * ahead + (steering if target == RIGHT else -steering)


@compiled
def draw_rings(genome: Record, breeder: Record) -> None:
    genome.weight[: genome.links] = 0.0
    for ring in range(ring_count(breeder.rules)):
        shift_ring(genome, breeder, ring, breeder.rules.variation.initial_weight, 1.0, not genome.symmetric)


@compiled
def reflect(genome: Record, rules: Record, ring: int) -> None:
    """Exchange the wheels' weights, so that the robot turns toward what it turned away from."""
    for link in range(genome.links):
        if feeds_output(genome, rules, link, ring) and genome.target[link] == LEFT:
            other = find_link(genome, genome.source[link], RIGHT)
            if other != NONE:
                genome.weight[link], genome.weight[other] = genome.weight[other], genome.weight[link]
    if ring == ALL_RINGS:
        genome.bias[LEFT], genome.bias[RIGHT] = genome.bias[RIGHT], genome.bias[LEFT]


@compiled
def scale(genome: Record, rules: Record, ring: int, factor: float) -> None:
    for link in range(genome.links):
        if feeds_output(genome, rules, link, ring):
            genome.weight[link] *= factor


@compiled
def trim_wheel(genome: Record, breeder: Record) -> None:
    """Change one wheel's resting pace. A step in its bias would mostly be lost in the activation's flat ends."""
    rng, slope = breeder.rng, breeder.rules.network.slope
    wheel = below(rng, 2)
    pace = 2.0 * logistic(slope * genome.bias[wheel]) - 1.0
    pace = pace * between(rng, SLOWEST_TRIM, 1.0) if abs(pace) > FULL_PACE else pace + FINE_TRIM * normal(rng)
    genome.bias[wheel] = portable(2.0 * math.atanh(min(max(pace, -0.999), 0.999))) / slope
    genome.symmetric = False


@compiled
def shift_biases(genome: Record, breeder: Record, sigma: float) -> None:
    speed = sigma * normal(breeder.rng)
    for output in range(breeder.rules.outputs):
        genome.bias[output] += sigma * normal(breeder.rng) if output == GRIPPER else speed


@compiled
def mutate_rings(genome: Record, breeder: Record, lopsided: bool) -> None:
    rules, rng = breeder.rules, breeder.rng
    sigma, chosen = rules.variation.weight_sigma * breeder.step, below(rng, ring_count(rules))
    if chance(rng, BIAS_RATE):
        shift_biases(genome, breeder, sigma)
    elif lopsided and chance(rng, TRIM_RATE):
        trim_wheel(genome, breeder)
    elif chance(rng, REFLECT_RATE):
        reflect(genome, rules, chosen)
    elif chance(rng, SCALE_RATE):
        scale(genome, rules, chosen, 2.0 if chance(rng, 0.5) else between(rng, 0.0, 0.5))
    else:
        for ring in range(ring_count(rules)):
            if ring == chosen or chance(rng, OTHER_RING_RATE):
                shift_ring(genome, breeder, ring, sigma, TERM_RATE, lopsided)
