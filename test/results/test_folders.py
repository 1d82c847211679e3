import errno
import gzip
import json
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stages import spec_of

from odrace_ros import InputError, Result, run
from odrace_ros.compiled.records import blanks, record
from odrace_ros.results.checkpoint import Checkpoint
from odrace_ros.results.summary import best_controller, controller_of
from odrace_ros.results.writer import ResultWriter


def test_pandas_reads_the_tables_and_they_add_up(tmp_path):
    result = run(variant="racing-ppc-norem", hours=2.5, out=tmp_path)
    series, events = pandas.read_csv(tmp_path / "series.csv.gz"), pandas.read_csv(tmp_path / "events.csv.gz")
    earned = series.groupby("hour")["earned"].mean()
    assert result.score_by_hour == pytest.approx([earned[1], earned[2] - earned[1], (earned[2.5] - earned[2]) * 2])
    assert result.score == pytest.approx((earned[2.5] - earned[2.25]) * 4)
    counts = events["event"].value_counts()
    assert counts["abort"] + counts.get("replacement", 0) + 5 == result.controllers
    assert counts["cloning"] == result.clonings
    assert run(tmp_path / "settings.yaml").digest == result.digest


@pytest.mark.parametrize(("variance", "chosen"), [(0.0, 0), (0.04, 1)])
def test_a_lucky_estimate_does_not_outrank_a_proven_one(variance, chosen):
    spec = spec_of(robots=2)
    agents = spec.new_agents()
    agents["race"]["noise"]["variance"] = variance
    members = agents["population"]["members"][:, 0]
    members["fitness"], members["samples"] = [0.8, 0.65], [4000, 50_000]
    controllers = [controller_of(spec, agent) for agent in agents]
    assert best_controller(agents, controllers) == controllers[chosen]


def test_nothing_is_overwritten_unasked(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not empty"):
        run(hours=0.01, out=tmp_path, resume=True)
    digest = run(hours=0.02, out=tmp_path / "a").digest
    for options, message in [
        ({}, "holds a result"),
        ({"resume": True, "seed": 1}, "seed"),
        ({"resume": True}, "longer"),
    ]:
        with pytest.raises(InputError, match=message):
            run(hours=0.01, out=tmp_path / "a", **options)
    assert Result(tmp_path / "a").digest == digest


def test_two_runs_cannot_share_a_folder(tmp_path):
    with ResultWriter(tmp_path, spec_of(), "fast"), pytest.raises(InputError, match="in use"):
        run(out=tmp_path, resume=True)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_stopped_by_a_signal_resumes_to_the_same_end(tmp_path, stop):
    options = ["--hours", "10000", "--set", "record.checkpoint_seconds=0.01", "--out", tmp_path]
    with subprocess.Popen(
        [sys.executable, "-m", "odrace_ros", "run", *options], stderr=subprocess.PIPE, text=True
    ) as process:
        while not (tmp_path / "checkpoint.msgpack.gz").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(stop)
        assert ("--resume" in process.communicate()[1]) == (stop != signal.SIGKILL)
    hours = Result(tmp_path).checkpoint().cycle // 36000 + 2
    resumed, whole = run(out=tmp_path, resume=True, hours=hours), run(hours=hours)
    assert resumed.digest == whole.digest
    assert pandas.read_csv(tmp_path / "events.csv.gz").equals(whole.events)


@pytest.mark.parametrize("writes", range(14))
def test_a_disk_that_fills_at_any_write_loses_nothing(tmp_path, monkeypatch, writes):
    run(hours=0.5, out=tmp_path)
    left = iter(range(writes))

    def sync(descriptor):
        if next(left, None) is None:
            os.ftruncate(descriptor, os.fstat(descriptor).st_size - 1)
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", sync)
        run(hours=1, out=tmp_path, resume=True)
    assert Result(tmp_path).checkpoint().cycle >= 18000
    resumed, whole = run(hours=1, out=tmp_path, resume=True), run(hours=1)
    assert resumed.summary == whole.summary
    assert pandas.read_csv(tmp_path / "events.csv.gz").equals(whole.events)


def test_a_process_whose_writes_are_refused_says_so_and_resumes(odrace, tmp_path):
    run(hours=0.5, out=tmp_path / "out")

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    done = odrace("run", "--hours", 1, "--out", "out", "--resume", preexec_fn=little_room)
    assert done.returncode == 1 and "too large. Continue with" in done.stderr and "Traceback" not in done.stderr
    assert Result(tmp_path / "out").checkpoint().cycle == 18000
    assert run(out=tmp_path / "out", resume=True).summary == run(hours=1).summary


def test_a_checkpoint_outlives_new_fields_and_capacities():
    old = blanks(record(inner=(record(x="f8", y="i4"), 3), gone="i8"), 2)
    old["inner"]["x"][1, 1], old["inner"]["y"][0, 0] = -0.0, 7
    new = blanks(record(added="i8", inner=(record(y="i8", x="f8"), 5)), 2)
    new["added"], new["inner"]["y"] = 9, 1
    Checkpoint.from_bytes(Checkpoint.of(0, {"a": old}).to_bytes(), "test").restore({"a": new})
    assert new["added"].tolist() == [9, 9]
    assert new["inner"]["y"].tolist() == [[7, 0, 0, 0, 0], [0] * 5]
    assert np.signbit(new["inner"]["x"][1, 1])
    with pytest.raises(InputError, match="does not fit"):
        Checkpoint.of(0, {"a": old}).restore({"a": blanks(record(inner=(record(x="f8"), (1,))), 2)})


@given(st.integers(0, 10**6), st.integers(0, 255), st.booleans())
def test_a_damaged_checkpoint_is_refused_or_unchanged(place, byte, cut):
    checkpoint = Checkpoint.of(5, {"a": np.arange(50.0)})
    data = bytearray(checkpoint.to_bytes())
    data[place % len(data)] = byte
    try:
        assert Checkpoint.from_bytes(bytes(data[: place % len(data)] if cut else data), "it") == checkpoint
    except InputError as error:
        assert "damaged" in str(error)


@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=4))
def test_damage_under_a_right_checksum_is_refused_or_stays_inside_the_state(edits):
    shape = record(inner=(record(x="f8", y="i4"), 3), flag="?")
    state, room = blanks(shape, 2), blanks(shape, 4)
    state["inner"]["y"], state["flag"] = 7, True
    content = bytearray(gzip.decompress(Checkpoint.of(5, {"a": state}).to_bytes()))
    for place, byte in edits:
        content[place % len(content)] = byte
    with suppress(InputError):
        Checkpoint.from_bytes(gzip.compress(content), "it").restore({"a": room[1:3]})
    assert not room.view(np.uint8).reshape(4, -1)[::3].any()


def test_json_is_one_object_with_the_promised_keys(odrace, tmp_path):
    facts = json.loads(odrace("run", "foraging", "--hours", "0.1", "--set", "arena.size=2", "--json").stdout)
    assert {"score", "score_by_hour", "mean_fitness", "controllers", "genomes_received", "clonings", "digest"} < set(
        facts
    )
    assert facts["robot_steps"] == 18000
    assert Result(tmp_path / facts["out"]).settings.arena.size == 2


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--task", "forage"], "foraging"),
        (["--robots", "many"], "--robots"),
        (["--hours", "nan"], "hours"),
        (["--set", "arena.sise=2"], "arena.size"),
        (["--set", "parameters.penalti=2"], "penalty"),
        (["--set", "arena.size"], "key=value"),
        (["--resume"], "--out"),
        (["missing.yaml"], "missing.yaml"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(odrace, tmp_path, arguments, named):
    done = odrace("run", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert named in done.stderr and "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())
