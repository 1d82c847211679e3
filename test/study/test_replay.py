import json

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence

import odrace_ros
from odrace_ros import InputError, Result
from odrace_ros.results.recording import frame_of
from odrace_ros.results.writer import ResultWriter
from odrace_ros.simulation.simulator import Simulator
from odrace_ros.study.frames import frames_of, simulated
from odrace_ros.study.gif import write_gif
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
    frames = [frame | {"extra": frame["cycle"]} for frame in simulated(Simulator(result.spec), range(0, 40, 10))]
    with ResultWriter(tmp_path / "run", result.spec, "gazebo") as writer:
        for frame in frames:
            writer.add_frame(frame)
        writer.checkpoint(40, {})
    seen = []
    layer = lambda plot, frame: seen.append(frame["extra"]) or []  # noqa: E731
    replay(Result(tmp_path / "run"), tmp_path / "a.pdf", stretch_of(40, None, 3, 10), [layer])
    assert seen == [10, 10, 20, 20, 30, 30]
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_other_code_replays_a_run_only_if_it_goes_through_the_same(result, monkeypatch, tmp_path):
    monkeypatch.setattr("odrace_ros.study.frames.code_hash", lambda: "other")
    assert replay(result, tmp_path / "same.gif", stretch_of(1800, 0, 1, 10)) == 2
    monkeypatch.setattr("odrace_ros.world.build.NOISE_CUTOFF", 2.001)
    with pytest.raises(InputError, match="does not go through the same run"):
        replay(result, tmp_path / "other.gif", stretch_of(1800, 0, 1, 10))
    assert [path.name for path in tmp_path.iterdir()] == ["same.gif"]


def test_a_gif_shows_each_picture_that_it_was_given(tmp_path):
    pictures = np.full((4, 20, 30, 4), 255, np.uint8)
    pictures[1:3, 5:9, 2:7, :3], pictures[2:, 10:, 20:, :3] = (0, 112, 176), (208, 96, 0)
    pictures = [*pictures, pictures[-1]]
    with (tmp_path / "a.gif").open("wb") as file:
        write_gif(file, pictures, 50)
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.info["loop"] == 0
        assert np.array_equal([np.asarray(frame.convert("RGBA")) for frame in ImageSequence.Iterator(gif)], pictures)


def test_robots_links_and_layers_are_drawn_where_they_are():
    frame = {"cycle": 0, "poses": [[0.2, 0.7, 0], [0.8, 0.7, 0], None], "contacts": [[1, 2], [], []], "scenery": {}}
    painter = Painter(1, 0.05, "", 600, [lambda plot, _: [discs(plot, [0.5, 0.2], 0.05, facecolors="black")]])
    picture = painter.paint(frame)[..., :3]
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
