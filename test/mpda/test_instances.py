import contextlib
import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from odrace_ros.errors import InputError
from odrace_ros.mpda import Problem, Stop, Task, Vehicle, generate, read_instance, read_plan, solve
from odrace_ros.mpda.instances import instance_text

EXPECTED = Problem([Vehicle(x=0, y=0, speed=2, ability=0.5)], [Task(x=3, y=4, growth=0.01, demand=math.log(4))])
YAML = (
    "vehicles:\n- {x: 0, y: 0, speed: 2, ability: 0.5}\ntasks:\n- {x: 3, y: 4, growth: 1e-2, state: 4, threshold: 1}\n"
)
CSV = "kind,x,y,speed,ability,growth,state,threshold\nvehicle,0,0,2,0.5,,,\ntask,3,4,,,0.01,4,1\n"
FLEET = "time 2024-05-01 10:00:00\nsmall\nrobNum 1\ntaskNum 1\nrob_x 0\nrob_y 0\nrob_vel 2\nrob_abi 0.5\n"
DAT = FLEET + "comp_threhold 1\nrob2tskDis 5\ntskDis 0\n\ntsk_x 3\ntsk_y 4\ntsk_rat 0.01\ntsk_state 4\n"
TXT = FLEET + f"comp_threshold 0\ntask_x 3\ntask_y 4\ntask_rate 0.01\ntask_init_demand {math.log(4)}\n"
CLEAN = [("yaml", YAML), ("csv", CSV), ("dat", DAT), ("txt", TXT)]
EUROPEAN = CSV.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def call(suffix, text):
        path = tmp_path / f"instance.{suffix}"
        path.write_bytes(text.encode())
        return read_instance(path)

    return call


@pytest.mark.parametrize(("suffix", "text"), CLEAN)
def test_each_format_clean_and_from_windows(read, suffix, text):
    assert read(suffix, text) == read(suffix.upper(), "\ufeff" + text.replace("\n", "\r\n")) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        EUROPEAN,
        CSV.replace(",", "\t"),
        CSV.replace("\n", ',"Remarks"\n'),
        CSV.replace(",", " , ").upper(),
        "Fires, of a kind\n\n" + CSV.replace("\n", ",\n,,,\n\n# a note\n"),
        CSV.replace("0.5", '"0,5"').replace("0.01", "1E-2"),
    ],
)
def test_tables_as_spreadsheets_save_them(read, text):
    assert read("csv", text) == EXPECTED


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        ("yaml", YAML.replace("speed", "sped"), "nearest valid one is 'vehicles.speed'"),
        ("yaml", YAML.replace("y: 4", "x: 4"), "'x' is repeated"),
        ("yaml", YAML.replace("state: 4", "state: 0.5"), "not above the threshold"),
        ("yaml", YAML.replace("state: 4", "state: 4, demand: 1"), "either a demand"),
        ("yaml", YAML + "version: 2", "version"),
        ("csv", CSV.replace("growth", "grwth"), "nearest valid one is 'growth'"),
        ("csv", CSV.replace("x,y", "x,X"), "'x' is repeated"),
        ("csv", CSV.replace("0.01", "0,01"), "line 3: '1' is under no column"),
        ("csv", CSV.replace("0.5", "nan"), "line 2: ability"),
        ("csv", CSV.replace("task,3,4,,", "task,3,4,1,"), "a task has no speed"),
        ("csv", EUROPEAN.replace(";3;", ";1.250;"), "line 3: x: '1.250' is ambiguous"),
        ("csv", CSV + "task,3,4,,,0.01,4,1\n" * 500, "501 tasks are more than the limit of 500"),
        ("csv", CSV + "\n" * (1 << 20), "larger than the limit"),
        ("dat", DAT.replace("rob2tskDis 5", "rob2tskDis 7"), "straight distances"),
        ("dat", DAT.replace("tsk_x 3", "tsk_x 3 4"), "'tsk_x' has 2 numbers"),
        ("dat", DAT.replace("robNum 1", "robNum 1000000"), "limit of 500"),
        ("csv", CSV + "vehicle,1,1,,0.5\n", "vehicle 2 of 2 has no speed"),
        ("yaml", YAML.replace("x: 0", 'name: "a\\tb", x: 0'), "control character"),
        ("xlsx", "", "ends in .yaml"),
    ],
    ids=lambda value: value[-30:],
)
def test_the_cause_is_named(read, suffix, text, message):
    with pytest.raises(InputError, match=message):
        read(suffix, text)


def test_the_published_formats_agree(public_data):
    linear = read_instance(public_data / "mpda/linear_format_5_4.txt")
    exponential = read_instance(next((public_data / "mpda/cec2020").glob("5_4_*")))
    assert linear.vehicles == exponential.vehicles
    assert linear.site.demand == pytest.approx(exponential.site.demand)


@pytest.mark.parametrize("name", ["1e3", "010", "no", "a: {b}", '"Süd" 🔥'])
def test_written_instances_read_back_exactly(read, name):
    problem = Problem([Vehicle(name=name, x=1e-7, y=-0.1, ability=9)], generate(3, 4, 0, "lab").tasks, max_crew=2)
    assert read("yaml", instance_text(problem)) == problem


def test_names_are_unique():
    with pytest.raises(InputError, match="2 tasks are named 't0'"):
        Problem(EXPECTED.vehicles, [*EXPECTED.tasks, *EXPECTED.tasks])


PIECES = st.sampled_from([*',;"\n\0-[{:&*', "nan", "inf", "1e999", "1e-320", "9" * 12, "0", " 1"]) | st.text(max_size=3)


@pytest.mark.parametrize(("suffix", "text"), CLEAN, ids=[suffix for suffix, _ in CLEAN])
@given(edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), PIECES), min_size=1, max_size=3))
def test_a_damaged_instance_is_refused_or_solved(read, suffix, text, edits):
    for where, length, piece in edits:
        at = int(where * len(text))
        text = text[:at] + piece + text[at + length :]
    with contextlib.suppress(InputError):
        assert solve(read(suffix, text), Stop(evaluations=30)).makespan > 0


VALUES = st.recursive(
    st.integers(-1, 2) | st.integers() | st.floats() | st.none() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["plan", "version"]), inner),
)


@given(text=VALUES.map(json.dumps) | st.text("[],01 -e.", max_size=12))
def test_a_damaged_plan_is_refused_or_scored(tmp_path, text):
    (tmp_path / "plan.json").write_text(text)
    with contextlib.suppress(InputError):
        assert read_plan(tmp_path / "plan.json", EXPECTED).plan in ([[0]], [[]])
