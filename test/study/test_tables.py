import json
import shutil

import numpy as np
import pytest

import odrace_ros
from odrace_ros import InputError
from odrace_ros.study import load
from odrace_ros.study.choice import compared_factors, levels_of
from odrace_ros.study.index import Compare
from odrace_ros.study.statistics import holm, mann_whitney


@pytest.fixture(scope="module")
def tables(small_study):
    return load(small_study)


def test_mann_whitney_against_a_case_counted_by_hand():
    """Of the 70 ways to split eight ranks in two fours, two are as far apart as this."""
    test = mann_whitney(np.array([5, 6, 7, 8]), np.array([1, 2, 3, 4]))
    assert (test["u"], test["a12"], test["p"]) == (16, 1, pytest.approx(2 / 70))
    tied = mann_whitney(np.ones(3), np.ones(3))
    assert (tied["a12"], tied["p"]) == (0.5, 1)


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.005]) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert list(holm([0.6, 0.7])) == [1, 1]


def test_final_measures_agree_with_each_runs_own_files(tables):
    for run, result in zip(tables.runs.itertuples(), tables.results, strict=True):
        series, events = result.series, result.events
        last = series[series["cycle"] == 7200]
        late = events[events["event"].isin(["replacement", "abort"]) & (events["cycle"] >= 6480)]
        assert run.score == pytest.approx(result.score, abs=1e-4)
        assert run.fitness == pytest.approx(result.mean_fitness)
        assert run.rsd == pytest.approx(last["fitness"].std() / last["fitness"].mean())
        assert run.age == pytest.approx(last["age"].mean() / 36_000)
        assert run.churn == pytest.approx(len(late) / 5 / 0.02)
        first_span = events[events["event"].isin(["replacement", "abort"]) & (events["cycle"] < 360)]
        assert tables.curves.query(f"run == {run.Index}")["churn"].iloc[0] == len(first_span) == 0
    assert tables.runs["churn"].max() > 0


def test_bands_are_students_interval_over_runs(tables):
    cell = "variant == 'odneat' and arm == 'usual'"
    band = tables.bands.query(f"{cell} and measure == 'fitness'").iloc[-1]
    finals = tables.runs.query(cell)["fitness"]
    assert (band["n"], band["hour"], band["mean"]) == (4, 0.2, pytest.approx(finals.mean()))
    assert band["high"] - band["mean"] == pytest.approx(3.182446 * finals.std() / 2)


def test_by_default_variants_and_arms_are_each_compared_with_the_other_held(tables):
    tests = tables.compare("score").fillna("")
    assert tests[["variant", "arm", "first", "second"]].values.tolist() == [
        ["", "usual", "racing-ppc-rem", "odneat"],
        ["", "no-exchange", "racing-ppc-rem", "odneat"],
        ["odneat", "", "no-exchange", "usual"],
        ["racing-ppc-rem", "", "no-exchange", "usual"],
    ]
    assert tests["median_second"][0] == tables.runs.query("variant == 'odneat' and arm == 'usual'")["score"].median()


def test_pairs_can_be_chosen(tables):
    assert set(tables.compare(against="no-exchange")["first"]) == {"usual"}
    assert set(tables.compare(pairs=[("odneat", "racing-ppc-rem")])["first"]) == {"odneat"}
    assert set(tables.compare(by="arm")["by"]) == {"arm"}
    with pytest.raises(InputError, match="two levels of one factor"):
        tables.compare(pairs=[("odneat", "usual")])


def test_arms_that_set_the_variant_are_compared():
    cells = [{"task": "t", "variant": "odneat", "arm": "a"}, {"task": "t", "variant": "racing", "arm": "b"}]
    assert list(levels_of(cells)) == ["task", "arm"]
    assert compared_factors(Compare(), levels_of(cells)) == ["arm"]


def test_transfers_count_the_events(tables):
    transfers = tables.transfers()
    assert set(transfers["arm"]) == {"usual"}
    run = tables.runs.query("variant == 'racing-ppc-rem' and arm == 'usual'").index[0]
    events, row = tables.results[run].events, transfers[transfers["run"] == run].nlargest(1, "cloned").iloc[0]
    own = events[(events["peer"] == row["sender"]) & (events["robot"] == row["receiver"])]
    assert row["cloned"] == own.query("event == 'cloning'")["value"].sum() > 0
    assert row["broadcast"] == (own["event"] == "received").sum()


def test_loose_runs_are_told_apart_by_what_differs(small_study, tmp_path):
    assert load(small_study / "runs").factors == ["task", "variant", "odneat.exchange"]
    for seed, task in enumerate(["phototaxis", "foraging"]):
        odrace_ros.run(task=task, hours=0.01, seed=seed, out=tmp_path / task)
    assert load(tmp_path).factors == ["task", "variant"]


def test_a_repeat_is_one_sample_but_each_run_of_real_robots_counts(tables, tmp_path):
    copies = [shutil.copytree(tables.results[0].folder, tmp_path / name) for name in "abcde"]
    for copy, change in zip(
        copies, [{"body": "epuck", "repeatable": False}] * 2 + [{"code": ["x"], "key": "y"}], strict=False
    ):
        (copy / "run.json").write_text(json.dumps(json.loads((copy / "run.json").read_text()) | change))
    loaded = load(tmp_path)
    assert loaded.factors == ["task", "variant", "body", "code"]
    assert list(loaded.runs["body"]) == ["epuck", "epuck", "fast", "fast"]
    assert loaded.notes == ["Left out as exact repeats of other runs: 1."]


def test_a_robot_out_of_the_arena_does_not_count():
    result = odrace_ros.run(
        variant="odneat", hours=0.1, robots=2, changes=[{"hour": 0.02, "robots": [1], "present": False}]
    )
    (run,) = load(result.folder).runs.itertuples()
    assert run.fitness == result.series.query("robot == 0")["fitness"].iloc[-1]
    assert np.isnan(run.rsd)


def test_an_arm_explains_only_what_differs_within_its_study(small_study, tmp_path):
    odrace_ros.run(hours=0.1, set={"arena.size": 1.0}, out=tmp_path / "short")
    assert load(small_study, tmp_path).factors == ["task", "variant", "hours", "arm"]


def test_a_level_with_no_finished_run_drops_out_of_the_comparisons(small_study, tmp_path):
    study = shutil.copytree(small_study, tmp_path / "study")
    for folder in study.glob("runs/*-odneat-*"):
        shutil.rmtree(folder)
    assert load(study).compare(against="odneat").empty
