import math

import numpy as np
import pytest
from stages import drive, spec_of, stage_with

from odrace_ros.simulation.stage import Stage
from odrace_ros.tasks.definition import BUILTIN
from odrace_ros.world.grid import file
from odrace_ros.world.layout import ITEM_A, ITEM_B, LIGHT


def rewards(stage):
    stage.observe()
    return stage.world.robots["reward"].tolist()


@pytest.mark.parametrize(("task", "outputs"), [("phototaxis", 2), ("foraging", 3), ("concurrent-foraging", 3)])
def test_the_controllers_are_those_of_table_1(task, outputs):
    anatomy = spec_of(task=task).anatomy
    assert (anatomy.inputs, anatomy.outputs) == (25, outputs)


@pytest.mark.parametrize(("distance", "reward"), [(0.1, 0.8), (0.24, 0.52), (0.26, 0), (0.49, 0), (0.51, -0.01)])
def test_the_phototaxis_reward(distance, reward):
    assert rewards(stage_with([(1, 1, 0.3)], {LIGHT: [(1 + distance, 1)]})) == pytest.approx([reward])


def test_the_light_moves_every_five_minutes():
    stage, moves = Stage(spec_of(robots=1)), []
    for cycle in range(6500):
        before = stage.world.points[1].item()
        drive(stage, 0)
        moves += [cycle] * (stage.world.points[1].item() != before)
    assert moves == [3000, 6000]


@pytest.mark.parametrize(("gap", "gripper", "reward"), [(0.019, True, 10), (0.021, True, -0.02), (0.019, False, -0.02)])
def test_the_gripper_collects_within_2_cm_and_the_item_reappears(gap, gripper, reward):
    place = (1 + 0.0375 + 0.025 + gap, 1)
    stage = stage_with([(1, 1, 0)], {ITEM_A: [place]}, task="foraging")
    stage.world.robots["gripper"] = gripper
    assert rewards(stage) == [reward]
    items = [item[:2] for item in stage.scenery()["item_a"]]
    assert len(items) == 10
    assert (place in items) == (reward < 0)


def test_concurrent_foraging_pays_for_taking_turns():
    stage, earned = stage_with([(1, 1, 0)], task="concurrent-foraging"), []
    stage.world.robots["gripper"] = True
    for source in (ITEM_B, ITEM_A, ITEM_A, ITEM_A, ITEM_B, ITEM_B):
        file(stage.world, stage.world.arena.layers[source].first, 1.05, 1.0)
        earned += rewards(stage)
    assert earned == [10, 10, -10, -10, 10, -10]


def test_only_the_closest_item_is_collected():
    stage = stage_with([(1, 1, 0)], {ITEM_A: [(1.07, 1)], ITEM_B: [(1, 1.05)]}, task="concurrent-foraging")
    stage.world.robots["gripper"] = True
    stage.observe()
    assert stage.scenery()["item_a"][0][:2] == (1.07, 1)
    assert stage.scenery()["item_b"][0][:2] != (1, 1.05)


def test_navigation_pays_for_speed_straightness_and_clearance():
    stage = stage_with([(1, 1, 0), (1, 2, 0), (2, 1, 0), (2, 1.125, 0)], task="navigation")
    drive(stage, [0.13, 0.065, 0.13, 0.13], [0, 0.065 / 0.075, 0, 0])
    assert np.add(rewards(stage), 0.2) == pytest.approx([1, 0.5 * (1 - math.sqrt(0.25)), 0.5, 0.5])


def test_aggregation_pays_for_company_on_the_move():
    stage = stage_with([(1, 1, 0), (1, 1.2, 0), (1, 1.4, 0), (2, 2, 0), (1, 0.8, 0)], task="aggregation")
    drive(stage, [0.13, 0.065, 0.13, 0.13, 0])
    assert rewards(stage) == pytest.approx([0.5, 0.25, 0.25, -0.05, 0])


@pytest.mark.parametrize("task", BUILTIN)
def test_each_task_is_short_and_its_packaged_file_states_its_defaults(task):
    from odrace_ros.settings import load_settings

    assert len(BUILTIN[task].read_text().splitlines()) < 80
    assert load_settings(task).parameters == spec_of(task=task).settings.parameters
