import math

import numpy as np
import pytest
from stages import drive, stage_with

PROXIMITY = {"robot__layout": "onboard", "infrared__gate": "proximity"}


def contacts(stage):
    stage.observe()
    return stage.contacts()


def test_infrared_reaches_25_cm():
    assert contacts(stage_with([(1, 1, 0), (1.249, 1, 0), (1, 1.251, 0)])) == [[1], [0], []]


@pytest.mark.parametrize("reach", [0.2, 0.25, 0.4])
def test_a_crowd_hears_just_those_in_range(reach):
    places = np.random.default_rng(0).uniform(1, 2, (80, 2))
    stage = stage_with(np.c_[places, np.zeros(80)], infrared__range=reach)
    near = np.linalg.norm(places[:, None] - places, axis=2) <= reach
    assert contacts(stage) == [np.flatnonzero(row).tolist() for row in near & ~np.eye(80, dtype=bool)]


def test_packets_are_lost_at_the_scheduled_rate():
    stage = stage_with([(1, 1, 0), (1.2, 1, 0)], changes=[{"hour": 0, "loss": 0.3}])
    assert np.mean([len(contacts(stage)[0]) for _ in range(3000)]) == pytest.approx(0.7, abs=0.025)


def heard_on_the_way(stage, speeds):
    heard = []
    for _ in range(40):
        drive(stage, speeds)
        heard.append(stage.contacts())
    return heard


def test_proximity_pairs_robots_that_meet_but_not_one_that_sits_at_a_wall():
    stage = stage_with([(1, 1, 0), (1.4, 1, math.pi), (2.95, 2, 0)], **PROXIMITY)
    heard = heard_on_the_way(stage, [0.1, 0.1, 0])
    assert heard.count([[1], [0], []]) == 10
    assert heard.count([[], [], []]) == 30
    assert stage.world.arena.contacts.item()[1:] == (20, 0)


def test_two_robots_that_reach_walls_together_are_a_false_contact():
    stage = stage_with([(2.7, 1, 0), (2.7, 2, 0)], **PROXIMITY)
    assert [[1], [0]] in heard_on_the_way(stage, 0.1)
    assert stage.world.arena.contacts.item() == (0, 20, 20)
