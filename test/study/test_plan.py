import pytest

from odrace_ros import InputError
from odrace_ros.study.plan import read_plan


@pytest.mark.parametrize(("name", "runs"), [("main", 360), ("cloning", 180), ("config/studies/pressure.yaml", 480)])
def test_the_papers_studies_are_packaged(name, runs):
    specs = read_plan(name).specs.values()
    assert len(specs) == runs
    assert {(spec.settings.hours, spec.settings.robots) for spec in specs} == {(100, 5)}


def test_arms_are_crossed_with_the_grid_on_top_of_the_settings(study_file):
    swapped = {"changes": [{"hour": 0.5, "swap_motors": True}], "robots": 2}
    plan = read_plan(
        study_file(
            settings={"robots": 3, "arena": {"size": 9}},
            grid={"arena": {"size": [2, 4]}},
            arms={"usual": None, "swapped": swapped},
            seeds=[7],
        )
    )
    runs = [(entry.factors["arm"], plan.specs[entry.name].settings) for entry in plan.index.runs]
    assert [(arm, own.arena.size, own.robots, len(own.changes), own.seed) for arm, own in runs] == [
        ("usual", 2, 3, 0, 7),
        ("swapped", 2, 2, 1, 7),
        ("usual", 4, 3, 0, 7),
        ("swapped", 4, 2, 1, 7),
    ]


@pytest.mark.parametrize(("seeds", "meant"), [(3, [0, 1, 2]), ("5-7", [5, 6, 7]), ("5..6", [5, 6]), ([9, 1], [9, 1])])
def test_seeds(study_file, seeds, meant):
    assert [entry.seed for entry in read_plan(study_file(seeds=seeds)).index.runs] == meant


def test_a_file_saved_on_windows_is_the_same_study(tmp_path):
    (tmp_path / "a.yaml").write_text("grid:\n  noise.wheels: [0.01]\nseeds: 1-2\n")
    (tmp_path / "b.yaml").write_bytes(b"\xef\xbb\xbfgrid:\r\n  noise.wheels: [1e-2]\r\narms:\r\nseeds: 1-2\r\n")
    assert read_plan(tmp_path / "a.yaml").index.runs == read_plan(tmp_path / "b.yaml").index.runs


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"gird": {}}, "nearest valid one is 'grid'"),
        ({"grid": {"arena.sise": [1]}}, "nearest valid one is 'arena.size'"),
        ({"grid": {"robots": 5}}, "robots needs a list"),
        ({"grid": {"arena.size": [3, 3.0]}}, "lists a value twice"),
        ({"grid": {"seed": [1, 2]}}, "takes its seeds from `seeds`"),
        ({"grid": {"robots": [2]}, "arms": {"a": {"robots": 3}}}, "robots is set by both the grid and the arm 'a'"),
        ({"arms": {"a": {}, "b": {"robots": 0}}}, "b: robots"),
        ({"seeds": [1, 1]}, "1 is listed twice"),
        ({"seeds": "9-3"}, "1 to 50,000 seeds"),
        ({"seeds": 10**12}, "1 to 50,000 seeds"),
        ({"seeds": 30_000, "grid": {"robots": [1, 2]}}, "60,000 runs; the limit is 50,000"),
        ({"grid": {key: list(range(1, 100)) for key in ("robots", "hours", "arena.size")}}, "the limit is 1,000"),
        ({"grid": {"variant": ["odneat", "racing"]}, "compare": {"against": "odnet"}}, "valid one is 'odneat'"),
        ({"compare": {"by": "varient"}}, "valid one is 'variant'"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(study_file, content, message):
    with pytest.raises(InputError, match=message):
        read_plan(study_file(**content))


def test_the_command_line_cannot_flatten_the_grid(study_file):
    with pytest.raises(InputError, match="hours is set by both the command line and the grid"):
        read_plan(study_file(grid={"hours": [1, 2]}), {"hours": 3})
