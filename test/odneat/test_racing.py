import numpy as np
import pytest
from agents import make_agent, populate, run
from hypothesis import given
from hypothesis import strategies as st

from odrace_ros.odneat.racing import lower_bound, next_criterion, percentile
from odrace_ros.odneat.state import ABORT


@given(st.lists(st.floats(0, 1000), min_size=1, max_size=40), st.floats(0, 100))
def test_the_percentile_is_numpys(scores, percent):
    assert percentile(populate(make_agent(), scores).population, percent) == pytest.approx(
        np.percentile(scores, percent), abs=1e-9
    )


@pytest.mark.parametrize(
    ("settings", "before", "after"),
    [({}, 100, 250), ({}, 400, 400), ({"racing__weight": 0.2}, 100, 130), ({"racing__criterion": "median"}, 400, 250)],
)
def test_the_minimal_criterion(settings, before, after):
    agent = populate(make_agent(**settings), [100, 200, 300, 900])
    assert next_criterion(float(before), agent.population, agent.breeder.rules.racing) == pytest.approx(after)


@pytest.mark.parametrize(("alpha", "bound"), [(0.95, 206.34488), (0.05, 152.82217)])
def test_the_lower_bound(alpha, bound):
    """250 - 2 sqrt(800² ln(2 / alpha) / (2 x 500))."""
    agent = populate(make_agent(racing__alpha=alpha), [100, 200, 300, 900])
    assert lower_bound(250.0, agent.population, agent.breeder.rules.racing, 500) == pytest.approx(bound, abs=1e-4)


@pytest.mark.parametrize(("variant", "aborts"), [("racing", 1), ("odneat", 0), ("ppc-rem", 0)])
def test_only_racing_aborts_and_only_after_maturation(variant, aborts):
    agent = populate(make_agent(variant=variant), [100, 200, 300, 900])
    run(agent, 499)
    assert agent.aborts == 0
    run(agent, 1)
    assert agent.aborts == agent.event_count == aborts
    assert not aborts or agent.events[0].kind == ABORT


def test_the_bound_tightens_with_age():
    """100 < 120 - 2 x 800 sqrt(0.74444 / 2t) first holds at t = 2383."""
    agent = populate(make_agent(variant="racing"), [100, 120, 900])
    run(agent, 2382)
    assert agent.aborts == 0
    run(agent, 1)
    assert agent.aborts == 1


def test_a_lone_genome_does_not_race_its_own_peak():
    agent = make_agent(variant="racing")
    run(agent, 2000, reward=-0.01)
    assert agent.controllers == 1
