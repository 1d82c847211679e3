"""Studies with real workers, real schedulers and real kills."""

import json
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest
from nodes.rigs import fill_disk

import odrace_ros
from odrace_ros import InputError, Result
from odrace_ros.study import load, run_study
from odrace_ros.study.job import Job, run_packed

LONGER = """
settings: {hours: 4, record.checkpoint_seconds: 0.02}
grid: {variant: [odneat, racing-ppc-rem]}
seeds: 4
"""


def until(condition):
    deadline = time.monotonic() + 240
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return value


@contextmanager
def started(*arguments, **options):
    process = psutil.Popen([sys.executable, "-m", *map(str, arguments)], text=True, **options)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.wait()


def digests(folder):
    return {(run.variant, run.seed): (run.digest, run.score) for run in load(folder).runs.itertuples()}


def part_way(folder, pattern="runs/*/run.json"):
    with suppress(OSError, InputError):
        manifests = [Result(path.parent).manifest for path in folder.glob(pattern)]
        return any(0 < manifest.cycle < manifest.spec.settings.cycles / 2 for manifest in manifests)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture(scope="module")
def longer(tmp_path_factory):
    """A study file, and the digests that it gives with one job."""
    home = tmp_path_factory.mktemp("longer")
    (home / "study.yaml").write_text(LONGER)
    run_study(home / "study.yaml", home / "out", jobs=1)
    expected = digests(home / "out")
    assert len(set(expected.values())) == 8
    return home / "study.yaml", expected


def test_a_run_of_a_study_is_the_run_of_odrace_run(longer):
    alone = odrace_ros.run(variant="odneat", hours=4, seed=3)
    assert longer[1]["odneat", 3] == (alone.digest, pytest.approx(alone.score))


def test_two_jobs_give_the_same_digests_though_a_worker_is_killed(longer, tmp_path):
    with started("odrace_ros", "study", longer[0], "--out", tmp_path, "--jobs", 2) as study:
        until(lambda: part_way(tmp_path))
        workers = [child for child in study.children() if "spawn_main" in " ".join(child.cmdline())]
        assert len(workers) == 2
        workers[0].kill()
        assert study.wait() == 0
    assert digests(tmp_path) == longer[1]


def test_a_study_that_filled_the_disk_finishes_when_run_again(longer, tmp_path):
    with started("odrace_ros", "study", longer[0], "--out", tmp_path, "--jobs", 2, stderr=subprocess.PIPE) as study:
        until(lambda: part_way(tmp_path))
        fill_disk(study, *study.children())
        errors = study.stderr.read()
        assert study.wait() == 1 and "File too large" in errors and "Traceback" not in errors
    assert any(Result(path.parent).checkpoint() for path in tmp_path.glob("runs/*/run.json"))
    assert not run_study(longer[0], tmp_path, jobs=2).failures
    assert digests(tmp_path) == longer[1]


@pytest.mark.parametrize("how", ["kill -9 of all", "kill -9 of the study alone", "Ctrl-C"])
def test_a_stopped_study_finishes_when_run_again(longer, tmp_path, how):
    with started("odrace_ros", "study", longer[0], "--out", tmp_path, "--jobs", 2, stderr=subprocess.PIPE) as study:
        until(lambda: part_way(tmp_path))
        children = study.children()
        for process in [study] if how.endswith("alone") else [study, *children]:
            process.send_signal(signal.SIGINT if how == "Ctrl-C" else signal.SIGKILL)
        assert "Traceback" not in study.stderr.read()
        assert study.wait() == (130 if how == "Ctrl-C" else -signal.SIGKILL)
    until(lambda: all(map(has_ended, children)))
    outcome = run_study(longer[0], tmp_path, jobs=2)
    assert outcome.reused < 8 and not outcome.failures
    assert digests(tmp_path) == longer[1]


def test_a_dask_cluster_gives_the_same_digests_though_a_worker_is_killed(longer, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    contact, scratch = tmp_path / "scheduler.json", tmp_path / "doomed"
    scratch.mkdir()
    common = ["--host", "127.0.0.1", "--scheduler-file", contact, "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["dask", "worker", *common, "--nthreads", 1, "--no-nanny"]
    with started("dask", "scheduler", *common, "--port", 0), started(*worker), monkeypatch.context() as patch:
        patch.setenv("TMPDIR", str(scratch))
        with started(*worker) as doomed:
            patch.undo()
            with distributed.Client(scheduler_file=str(contact), timeout=240) as client:
                client.wait_for_workers(2, timeout=240)
                address = client.scheduler.address
            with started("odrace_ros", "study", longer[0], "--out", tmp_path / "out", "--scheduler", address) as study:
                until(lambda: part_way(scratch, "odrace-*/run/run.json"))
                doomed.kill()
                assert study.wait() == 0
    assert digests(tmp_path / "out") == longer[1]


def test_a_worker_with_other_code_refuses():
    assert "install the same odrace" in run_packed(Job("run", "{}", "fast", "0123"))


def test_only_missing_runs_are_done_and_other_settings_never_mix_in(small_study, tmp_path):
    config, out = small_study.parent / "small.yaml", shutil.copytree(small_study, tmp_path / "out")
    first, *others = sorted(out.glob("runs/*/run.json"))
    written = [path.stat().st_mtime_ns for path in others]
    shutil.rmtree(first.parent)
    assert "1 of the 16 runs" in load(out).notes[0]
    assert run_study(config, out, jobs=1).reused == 15

    changed = run_study(config, out, jobs=1, seeds=1, set={"robots": 2})
    assert changed.reused == 0
    assert [result.settings.robots for result in load(out).results] == [2] * 4
    assert digests(changed.earlier) == digests(small_study)
    assert [path.stat().st_mtime_ns for path in others] == written


def test_runs_of_other_code_are_not_reused(small_study, monkeypatch):
    from odrace_ros.study.plan import read_plan

    done = {path.name for path in small_study.glob("runs/*")}
    assert read_plan(small_study.parent / "small.yaml").specs.keys() == done
    monkeypatch.setattr("odrace_ros.simulation.spec.code_hash", lambda: "other")
    assert not read_plan(small_study.parent / "small.yaml").specs.keys() & done


def test_a_failed_run_does_not_stop_the_rest(odrace, study_file, tmp_path):
    arms = {"broken": {"task": "foraging", "parameters.items_per_robot": -1}, "sound": {}}
    config = study_file(settings={"hours": 0.01}, arms=arms, seeds=2)
    done = odrace("study", config, "--out", "out", "--jobs", 1, "--json")
    facts = json.loads(done.stdout)
    assert (done.returncode, facts["ran"], len(facts["failures"])) == (1, 2, 2)
    assert "broken, seed 1" in done.stderr and "items_a must be" in done.stderr
    assert list(load(tmp_path / "out").runs["arm"]) == ["sound", "sound"]


def test_a_folder_of_other_things_is_left_alone(study_file, tmp_path):
    with pytest.raises(InputError, match="is not empty"):
        run_study(study_file(seeds=1), tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["study.yaml"]


def test_a_study_on_the_ros_arena_gives_the_fast_simulators_run(study_file, tmp_path):
    pytest.importorskip("rclpy")
    config = study_file(settings={"hours": 0.005, "robots": 2, "arena.size": 0.4}, body="arena", seeds=1)
    assert not run_study(config, tmp_path / "out").failures
    (result,) = load(tmp_path / "out").results
    assert result.manifest.body == "arena"
    assert result.digest == odrace_ros.run(hours=0.005, robots=2, set={"arena.size": 0.4}).digest
