"""A simulator starts, fails and ends without leaving anything behind."""

import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from bodies.rigs import BODIES, SIMULATORS, descendants, drive, open_body, survivors, webots_at_hand

from odrace_ros.bodies import gazebo, open_physics, process
from odrace_ros.bodies.physics import Scene
from odrace_ros.compiled.jit import ANNOUNCEMENT
from odrace_ros.errors import InputError, OdraceError

SCENE = Scene(size=1.0, poses=np.array([[0.5, 0.5, 0.0]]))


@pytest.fixture
def started(monkeypatch):
    """Lists the processes that the test has started. It must leave none of them, and no temporary file."""
    before, seen = descendants(), set()

    def list_them():
        seen.update(descendants() - before)
        return sorted(descendants() - before, key=lambda process: len(process.parents()))

    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setattr(tempfile, "tempdir", folder)
        yield list_them
        list_them()
        assert not survivors(seen)
        assert not list(Path(folder).iterdir())


@pytest.mark.parametrize("name", BODIES)
def test_closing_is_clean_and_quiet(name, started, capfd):
    with open_body(name, SCENE) as body:
        drive(body, [(0.1, 0)], 2)
        started()
        body.close()
    out, err = capfd.readouterr()
    assert (out, err.replace(ANNOUNCEMENT + "\n", "")) == ("", "")


@pytest.mark.parametrize("victim", [0, -1], ids=["outermost", "innermost"])
@pytest.mark.parametrize("name", SIMULATORS)
def test_a_dying_simulator_gives_one_message(name, victim, started, capfd):
    with open_body(name, SCENE) as body:
        started()[victim].kill()
        with pytest.raises(OdraceError, match=f"^{name.title()} stopped unexpectedly") as failure:
            drive(body, [(0.1, 0)], 100)
        assert "\n" not in str(failure.value)
        assert not started()
    out, err = capfd.readouterr()
    assert (out, err.replace(ANNOUNCEMENT + "\n", "")) == ("", "")


@pytest.mark.parametrize("name", SIMULATORS)
def test_a_frozen_simulator_is_ended(name, started, monkeypatch):
    with open_body(name, SCENE) as body:
        monkeypatch.setattr(process, "PATIENCE", 0.3)
        monkeypatch.setattr(process, "GRACE", 0.1)
        for program in started():
            program.suspend()
        with pytest.raises(OdraceError, match="gave no answer"):
            drive(body, [(0.1, 0)], 100)


@pytest.mark.parametrize("name", SIMULATORS)
def test_a_killed_body_takes_its_simulator_with_it(name, tmp_path, monkeypatch):
    script = (
        "import sys, numpy\nfrom odrace_ros.bodies import open_physics, physics\n"
        "body = open_physics(sys.argv[1], physics.Scene(1.0, numpy.full((1, 3), 0.5)))\nprint(flush=True)\ninput()"
    )
    with tempfile.TemporaryDirectory() as folder, webots_at_hand():
        monkeypatch.setenv("TMPDIR", folder)
        with subprocess.Popen([sys.executable, "-c", script, name], stdin=-1, stdout=-1) as owner:
            owner.stdout.readline()
            programs = psutil.Process(owner.pid).children(recursive=True)
            owner.kill()
        assert programs
        assert not survivors(programs)


def test_a_simulator_that_cannot_start_is_quoted(started, tmp_path, monkeypatch):
    (tmp_path / "webots").write_text("#!/bin/sh\necho 'Fatal: no OpenGL' >&2\nexit 1\n")
    (tmp_path / "webots").chmod(0o755)
    monkeypatch.setenv("WEBOTS_HOME", str(tmp_path))
    monkeypatch.setenv("DISPLAY", "unused")
    with pytest.raises(OdraceError, match=r"^Webots stopped.*Fatal: no OpenGL$"):
        open_physics("webots", SCENE)


@pytest.mark.parametrize(("name", "advice"), [("gazebo", "make gazebo"), ("webots", "WEBOTS_HOME")])
def test_a_missing_simulator_says_how_to_get_it(name, advice, started, monkeypatch):
    monkeypatch.setattr(gazebo, "BINDINGS", {})
    monkeypatch.delenv("WEBOTS_HOME", raising=False)
    with pytest.raises(OdraceError, match=advice):
        open_physics(name, SCENE)


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("gazeebo", {}, "nearest valid one is 'gazebo'"),
        ("webots", {"period": 0.0333}, "whole milliseconds"),
        ("webots", {"robot_radius": 0.1}, "radius"),
    ],
)
def test_bad_input_is_refused(name, changes, cause, started):
    with pytest.raises(InputError, match=cause):
        open_body(name, replace(SCENE, **changes))
