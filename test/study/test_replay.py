import json

import numpy as np
import pytest
from PIL import Image, ImageColor

import odrace_ros
from odrace_ros import InputError, Result
from odrace_ros.results.recording import frame_of
from odrace_ros.results.writer import ResultWriter
from odrace_ros.simulation.simulator import Simulator
from odrace_ros.study.frames import frames_of, simulated
from odrace_ros.study.painter import Painter, discs
from odrace_ros.study.replay import replay, stretch_of
from odrace_ros.study.style import BLUE, VERMILION


@pytest.fixture(scope="module")
def result():
    return odrace_ros.run(task="foraging", hours=0.05, set={"arena.size": 1.0})


def test_simulated_frames_end_where_the_run_ended(result):
    simulator = Simulator(result.spec)
    result.checkpoint().restore(simulator.stage.state())
    *_, last = frames_of(result, range(3, 1801, 599))
    assert last["cycle"] == 1800 and last["poses"] == frame_of(simulator.stage)["poses"]


def test_the_command_writes_a_gif_and_overwrites_nothing(result, odrace, tmp_path):
    arguments = ("replay", result.folder, "--from", 0.01, "--seconds", 5, "--out", "a.gif", "--json")
    assert json.loads(odrace(*arguments).stdout) == {"out": "a.gif", "frames": 10, "source": "simulation"}
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.n_frames, gif.info["duration"]) == (10, 50)
    again = odrace(*arguments)
    assert again.returncode == 2 and "exists" in again.stderr


def test_a_run_on_another_body_is_replayed_from_its_recording(result, tmp_path):
    frames = [frame | {"extra": frame["cycle"]} for frame in simulated(result.spec, range(0, 40, 10))]
    with ResultWriter(tmp_path / "run", result.spec, "gazebo") as writer:
        for frame in frames:
            writer.add_frame(frame)
        writer.checkpoint(40, {})
    seen = []
    layer = lambda plot, frame: seen.append(frame["extra"]) or []  # noqa: E731
    replay(Result(tmp_path / "run"), tmp_path / "a.pdf", stretch_of(40, None, 3, 10), [layer])
    assert seen == [10, 10, 20, 20, 30, 30]
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_other_code_never_passes_off_its_run_as_the_stored_one(result, monkeypatch):
    monkeypatch.setattr("odrace_ros.study.frames.code_hash", lambda: "other")
    with pytest.raises(InputError, match="has no recording"):
        frames_of(result, range(5))


def test_robots_links_and_layers_are_drawn_where_they_are():
    frame = {"cycle": 0, "poses": [[0.2, 0.7, 0], [0.8, 0.7, 0], None], "contacts": [[1, 2], [], []], "scenery": {}}
    painter = Painter(1, 0.05, "", 600, [lambda plot, _: [discs(plot, [0.5, 0.2], 0.05, facecolors="black")]])
    picture = np.asarray(painter.paint(frame))
    for place, colour in {(0.18, 0.72): BLUE, (0.5, 0.7): VERMILION, (0.5, 0.2): "black", (0.2, 0.3): "white"}.items():
        x, y = painter.figure.axes[0].transData.transform(place)
        assert tuple(picture[int(len(picture) - y), int(x)]) == ImageColor.getrgb(colour)


@pytest.mark.parametrize(
    ("start", "seconds", "speed", "message"),
    [(2, 10, 10, "lasted 1 h"), (0, 3600, 1, "the limit is 1,200"), (0, 0, 1, "--seconds"), (0, 1, np.nan, "--speed")],
)
def test_a_wrong_stretch_is_refused(start, seconds, speed, message):
    with pytest.raises(InputError, match=message):
        stretch_of(36_000, start, seconds, speed)
