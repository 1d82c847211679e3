import csv
import json
import signal
import subprocess
import sys

import pytest

from odrace_ros.mpda import Problem, Task, Vehicle, generate, read_instance, score
from odrace_ros.mpda.output import summary, write_folder


def test_generate_plan_and_score(odrace, tmp_path):
    assert odrace("generate", 4, 6, "--seed", 3, "--out", "a.yaml").returncode == 0
    assert odrace("generate", 2, 2, "--out", "a.yaml").returncode == 2
    planned = json.loads(odrace("plan", "a.yaml", "--evaluations", 5000, "--out", "out", "--json").stdout)
    assert read_instance(tmp_path / "out/instance.yaml") == generate(4, 6, 3)
    assert (planned["evaluations"], planned["makespan"]) == (5000, max(planned["finish_times"]))
    for name in ("routes", "gantt", "convergence"):
        assert (tmp_path / f"out/{name}.png").read_bytes().startswith(b"\x89PNG")
    refused = odrace("plan", "a.yaml", "--out", "out")
    assert (refused.returncode, refused.stderr) == (2, "odrace: out is not empty. Choose another --out\n")
    scored = json.loads(odrace("plan", "a.yaml", "--score", "out/plan.json", "--json").stdout)
    assert scored == {**planned, "evaluations": 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--solver", "deeda"], "nearest valid one is 'de-eda'"),
        (["--seconds", 1, "--evaluations", 5], "only one of"),
        (["--seconds", "nan"], "seconds must be above 0"),
        (["--max-crew", 0], "max_crew"),
    ],
)
def test_wrong_options(odrace, options, message):
    done = odrace("plan", "instances/spills.csv", *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_ctrl_c_gives_the_best_so_far():
    command = [sys.executable, "-m", "odrace_ros", "plan", "instances/wildfire", "--seconds", "250", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell that runs the tests in the background hands down an ignored SIGINT.
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes) as process:
        next(line for line in process.stderr if "Ctrl-C" in line)
        process.send_signal(signal.SIGINT)
        facts = json.loads(process.stdout.read())
    assert (process.returncode, facts["interrupted"]) == (0, True)
    assert facts["makespan"] == score(read_instance("instances/wildfire"), facts["plan"]).makespan


def test_names_stay_text_and_a_deadlock_is_drawn(tmp_path):
    vehicles = [Vehicle(name="=1+1", x=0, y=0, ability=1), Vehicle(x=0, y=0, ability=1)]
    schedule = score(Problem(vehicles, [Task(name="@$\\no{$", x=3, y=4, growth=1, demand=1)]), [[0], []])
    write_folder(tmp_path, schedule)
    rows = list(csv.reader((tmp_path / "schedule.csv").read_text().splitlines()))
    assert rows[1:] == [["'=1+1", "'@$\\no{$", "5.0", ""]]
    assert json.loads((tmp_path / "plan.json").read_text())["makespan"] is None
    assert summary(schedule).startswith("Deadlock: the plan never finishes @$")


def test_a_closed_pipe_does_not_cost_the_folder(tmp_path):
    command = [sys.executable, "-u", "-m", "odrace_ros", "plan", "instances/wildfire", "--evaluations", "100"]
    with subprocess.Popen([*command, "--out", tmp_path], stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert json.loads((tmp_path / "plan.json").read_text())["evaluations"] == 100


def test_sigterm_keeps_the_best_plan():
    command = [sys.executable, "-m", "odrace_ros", "plan", "instances/wildfire", "--seconds", "1000", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "first makespan" in line)
        process.terminate()
        assert json.load(process.stdout)["makespan"] > 0
