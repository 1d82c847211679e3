import math

import numpy as np
import pytest
from agents import DARK, SMALL, make_agent, make_genome
from hypothesis import given
from hypothesis import strategies as st

from odrace_ros.odneat.agent import step
from odrace_ros.odneat.network import activate, express, logistic, output_of
from odrace_ros.odneat.state import take_control


def plain_passes(links, neurons, bias, inputs_by_cycle):
    """The definition, with dictionaries: deeper layers first, and any other link reads the last cycle."""
    depth = dict.fromkeys(range(SMALL.outputs), 0)
    for level in range(neurons):
        feeders = {source - SMALL.inputs for _, source, target, _ in links if depth.get(target) == level}
        depth = {neuron: level + 1 for neuron in feeders if neuron >= 0} | depth
    values = dict.fromkeys(range(neurons), 0.0)
    for inputs in inputs_by_cycle:
        before = dict(values)
        for neuron in sorted(depth, key=depth.get, reverse=True):
            drive = bias
            for _, source, target, weight in links:
                other = source - SMALL.inputs
                if target == neuron and other < 0:
                    drive += weight * inputs[source]
                elif target == neuron:
                    drive += weight * (values if depth[other] > depth[neuron] else before)[other]
            values[neuron] = 0.5 + 0.5 * math.tanh(4.9 * drive / 2)
        yield values[0], values[1]


@st.composite
def topologies(draw):
    neurons = SMALL.outputs + draw(st.integers(0, 6))
    ends = st.tuples(st.integers(0, SMALL.inputs + neurons - 1), st.integers(0, neurons - 1))
    pairs = draw(st.lists(ends, min_size=neurons, max_size=40, unique=True))
    return neurons, [(number + 1, *pair, draw(st.floats(-1.5, 1.5))) for number, pair in enumerate(pairs)]


@given(
    topologies(), st.floats(-1, 1), st.lists(st.lists(st.floats(0, 1), min_size=4, max_size=4), min_size=4, max_size=4)
)
def test_it_agrees_with_a_plain_evaluator_on_recurrent_topologies(topology, bias, inputs_by_cycle):
    (neurons, links), agent = topology, make_agent()
    network, rules = agent.network, agent.breeder.rules
    express(network, make_genome(links, hidden=neurons - SMALL.outputs, bias=bias), rules)
    for inputs, expected in zip(inputs_by_cycle, plain_passes(links, neurons, bias, inputs_by_cycle), strict=True):
        activate(network, rules, np.r_[inputs[:3], DARK[3:]], inputs[3])
        assert (output_of(network, rules, 0), output_of(network, rules, 1)) == pytest.approx(expected, abs=1e-6)


def test_the_activation_is_the_logistic_function():
    for x in np.r_[np.linspace(-50, 50, 2001), -1e300, 1e300]:
        assert logistic(x) == pytest.approx(0.5 + 0.5 * math.tanh(x / 2), abs=1e-9)


def test_outputs_become_wheel_speeds():
    """Left at full speed ahead and right at full reverse: a clockwise spin of 2 x 0.13 / 0.075 rad/s."""
    agent = make_agent()
    agent.population.genomes[0] = make_genome([(1, 0, 0, 10), (2, 0, 1, -10)])
    take_control(agent, 0)
    step(agent, np.r_[1, DARK[1:]], 0.0)
    assert (agent.speed, agent.turn) == pytest.approx((0, -3.466667), abs=1e-6)


def test_the_energy_input_is_energy_over_its_cap():
    agent = make_agent()
    agent.population.genomes[0] = make_genome([(1, 3, 0, 1), (2, 3, 1, 1)])
    take_control(agent, 0)
    step(agent, DARK, 100.0)
    assert agent.speed == pytest.approx(0.13 * (2 / (1 + math.exp(-4.9 * 0.2)) - 1))
