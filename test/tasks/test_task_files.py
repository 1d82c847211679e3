import json
import os
import re
from pathlib import Path

import pytest
from stages import stage_with

from odrace_ros import InputError, run
from odrace_ros.world.layout import FLOOR

TUTORIAL = re.search(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/tasks.md").read_text(), re.S)[1]
SMALLEST = """\
from odrace_ros.tasks import *
SENSORS = [Ring(WALLS, 4)]
STATE = {"counts": [0, 0]}
def reward(world, task, robot):
    return 1.0
"""


@pytest.fixture
def task_file(tmp_path):
    def write(source):
        (tmp_path / "mine.py").write_text(source)
        return str(tmp_path / "mine.py")

    return write


def test_the_tutorials_task_runs_alike_compiled_and_uncompiled(task_file):
    compiled, plain = (run(task=task_file(TUTORIAL), hours=0.1, debug=debug) for debug in (False, True))
    assert compiled.digest == plain.digest
    assert compiled.score == plain.score


def test_floor_sensors_read_patches_under_the_rim(task_file):
    stage = stage_with([(1, 1, 0)], {FLOOR: [(1, 1.26)]}, task=task_file(TUTORIAL))
    stage.observe()
    assert stage.world.robots["sensed"][0, :3].tolist() == [1, 0, 0]


def test_an_edit_takes_effect_but_cannot_be_resumed_into(task_file, tmp_path):
    assert run(task=task_file(SMALLEST), hours=0.01, out=tmp_path / "out").score == 36000
    assert run(task=task_file(SMALLEST.replace("1.0", "2.0")), hours=0.01).score == 72000
    with pytest.raises(InputError, match=r"mine\.py has changed"):
        run(out=tmp_path / "out", resume=True, hours=0.02)
    (tmp_path / "mine.py").unlink()
    assert run(out=tmp_path / "out", resume=True, hours=0.02).score == 36000


def test_a_file_saved_on_windows_is_the_same_task(task_file):
    clean = run(task=task_file(SMALLEST), hours=0.01)
    assert run(task=task_file("\ufeff" + SMALLEST.replace("\n", "\r\n")), hours=0.01).manifest.key == clean.manifest.key


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("return 1.0", "return (1.0", "line 5: SyntaxError"),
        ("WALLS, 4", "WALS, 4", "line 2: NameError"),
        ("WALLS, 4", "WALLS, 9", "line 2: ValueError: a ring has 1 to 8"),
        ("return 1.0", "return robot.enrgy", "line 5: cannot be compiled: .*enrgy"),
        ("return 1.0", "return abs(robot.x, robot.y)", "line 5: cannot be compiled: abs cannot take this number"),
        ("return 1.0", "return sum([robot.x, 1.0])", "cannot make arrays"),
        ("return 1.0", "return task.counts[world.arena.cycle]", "line 5: IndexError"),
        ("return 1.0", "return 1 / (world.arena.cycle - 5)", "line 5: .*divi"),
        ("return 1.0", "scatter(world, 99)\n    return 0", "line 5: IndexError"),
        ("return 1.0", "return float('nan')", "must return a finite number"),
        ("return 1.0", "robot.x + 1", "`reward` must return"),
        ("task, robot", "robot", r"line 4: .*reward\(world, task, robot\)"),
        ("def reward", "def rewards", "reward: Field required"),
        ("STATE", "PARAMETER", "PARAMETER.*PARAMETERS"),
        ('"counts"', '"size"', "'size'"),
        ("[Ring(WALLS, 4)]", "[Ring(WALLS, [10, 20])]\nSYMMETRIC = True", "differs between left and right"),
    ],
)
def test_a_mistake_points_at_its_line(task_file, old, new, message):
    with pytest.raises(InputError, match=rf"(?s)mine\.py.*{message}"):
        run(task=task_file(SMALLEST.replace(old, new)), hours=0.01)


def test_a_constant_that_the_file_reads_from_elsewhere_is_not_served_from_the_cache(task_file, odrace):
    file = task_file("import os\nPAY = float(os.environ['PAY'])\n" + SMALLEST.replace("1.0", "PAY"))
    for pay in (1, 2):
        done = odrace("run", "--task", file, "--hours", 0.001, "--json", env=os.environ | {"PAY": str(pay)})
        assert json.loads(done.stdout)["score"] == 36000 * pay
