import json

import numpy as np
import pytest
from scipy.stats import wilcoxon
from stages import spec_of

from odrace_ros import InputError, run
from odrace_ros.odneat.genes import digest, members_of
from odrace_ros.simulation.simulator import Simulator

# A change to any of these changes what a published seed gives. It needs a reason, and a line in the changelog.
DIGESTS = {
    "odneat": "4b1df39837ecbf53c2f5df2bec7b67ad",
    "racing": "e20caf6358932d44fe8f218e2f858376",
    "ppc-rem": "975b1a5b328daefcbb8ffb51b10ed051",
    "ppc-norem": "1ebb825b6e036276ef9a78df64b02017",
    "racing-ppc-rem": "c8a64d677d86691af157121d106ba5d5",
    "racing-ppc-norem": "d50ddc7c5cd1e4967877f0ccade4b2fb",
}


def ended(hours, **settings):
    simulator = Simulator(spec_of(**settings))
    simulator.run_to(round(hours * 36000))
    return simulator.agents


@pytest.mark.parametrize("variant", DIGESTS)
def test_the_papers_variants_keep_their_digests(variant):
    assert digest(map(members_of, ended(8, variant=variant, seed=3))) == DIGESTS[variant]


@pytest.mark.parametrize("variant", ["racing-ppc-rem", "champion"])
@pytest.mark.parametrize("task", ["phototaxis", "foraging", "concurrent-foraging"])
def test_a_seed_repeats_also_across_a_stop(tmp_path, task, variant):
    changes = [{"hour": 0.5, "robots": [1], "present": False, "wheels": [1, 0.7]}, {"hour": 2, "present": True}]
    settings = {"task": task, "variant": variant, "seed": 3, "changes": changes, "set": {"arena.size": 1.5}}
    whole = run(hours=4, **settings)
    assert whole.controllers > 20 and whole.clonings > 0
    assert run(hours=4, **settings).summary == whole.summary
    run(hours=1.0137, out=tmp_path, **settings)
    resumed = run(hours=4, out=tmp_path, resume=True)
    assert resumed.summary == whole.summary
    assert resumed.events.equals(whole.events)
    assert run(hours=4, **settings | {"seed": 4}).digest != whole.digest


def test_the_papers_variant_learns_to_forage():
    first = [
        ended(0.5, task="foraging", variant="odneat", seed=seed, evolve=False)["earned"].mean() * 2
        for seed in range(10)
    ]
    evolved = [run(task="foraging", variant="racing-ppc-norem", seed=seed, hours=20).score for seed in range(10)]
    assert wilcoxon(evolved, first, alternative="greater").pvalue < 0.01


def test_robots_out_of_range_receive_nothing():
    assert not ended(1, infrared__range=0)["genomes_received"].any()


def test_an_absent_robot_is_frozen_and_does_not_dilute_the_score():
    changes = [{"hour": 0.25, "robots": [0], "present": False}, {"hour": 0.5, "parameters": {"penalty": 0}}]
    result = run(hours=1, robots=2, changes=changes, set={"arena.size": 200})
    assert result.robot_steps == 45000
    assert result.score_by_hour == [pytest.approx(-360 * 0.75 / 1.25)]
    assert result.score == 0


def test_a_dead_sensor_reads_zero():
    simulator = Simulator(spec_of(changes=[{"hour": 0, "robots": [0], "dead_sensors": [16]}]))
    sensed = np.sum(
        [(simulator.stage.observe(), simulator.stage.world.robots["sensed"].copy())[1] for _ in range(50)], 0
    )
    assert np.argwhere(sensed[:, :24] == 0).tolist() == [[0, 16]]


def test_a_saved_controller_is_scored_or_evolved_onward(tmp_path):
    evolved = run(task="foraging", hours=5, out=tmp_path)
    scored = run(task="foraging", controller=tmp_path / "controller.json", seed=1)
    assert (scored.controllers, scored.genomes_received) == (5, 0)
    assert scored.score_by_hour[0] > 0.8 * evolved.score > 0
    assert scored.controller.best["genes"]["weight"] == evolved.controller.best["genes"]["weight"]
    onward = run(task="foraging", controller=tmp_path, evolve=True)
    assert onward.controllers > 5
    assert onward.score_by_hour[0] > evolved.score_by_hour[0]


def test_a_controller_of_another_layout_or_a_damaged_one_is_refused(tmp_path):
    run(hours=0.01, out=tmp_path)
    with pytest.raises(InputError, match="was evolved for"):
        run(controller=tmp_path, set={"robot.layout": "onboard"})
    content = json.loads((tmp_path / "controller.json").read_text())
    content["members"][0]["genes"]["source"][0] = 200
    (tmp_path / "controller.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match="missing neuron"):
        run(controller=tmp_path)


def test_a_task_that_the_layout_cannot_sense_is_refused():
    with pytest.raises(InputError, match="foraging cannot run on the `onboard` sensors"):
        run(task="foraging", set={"robot.layout": "onboard"})
