"""What the arena looked like, cycle by cycle, for runs that cannot be simulated again."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from odrace_ros.simulation.stage import Stage

RECORDING = "recording.jsonl.gz"
Frame = dict[str, Any]


def frame_of(stage: Stage) -> Frame:
    """After `observe`. An absent robot's pose is null."""
    present = stage.world.robots["present"].tolist()
    poses = [pose if here else None for pose, here in zip(stage.poses().round(4).tolist(), present, strict=True)]
    return {"cycle": stage.cycle, "poses": poses, "contacts": stage.contacts(), "scenery": stage.scenery()}


class FrameEncoder:
    """A line of JSON for each frame, without the keys whose values are as in the frame before."""

    def __init__(self) -> None:
        self._last: Frame = {}

    def line(self, frame: Frame) -> str:
        changed = {key: value for key, value in frame.items() if key not in self._last or self._last[key] != value}
        self._last = frame
        return json.dumps(changed, separators=(",", ":")) + "\n"


def read_frames(lines: Iterable[str]) -> Iterator[Frame]:
    frame: Frame = {}
    for line in lines:
        frame = frame | json.loads(line)
        yield frame
