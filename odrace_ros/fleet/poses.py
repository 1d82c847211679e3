"""Where a robot is in the arena: from a tracker's marker, or by odometry."""

import math
from collections.abc import Sequence

from odrace_ros.fleet.file import Fleet, Pose

MOST_TILT = math.radians(45)


def compose(base: Pose, step: Sequence[float]) -> Pose:
    """Where `step`, given as seen from `base`, ends."""
    cos, sin = math.cos(base[2]), math.sin(base[2])
    x, y, turn = step[:3]
    return base[0] + cos * x - sin * y, base[1] + sin * x + cos * y, math.remainder(base[2] + turn, math.tau)


def seen_from(base: Pose, pose: Pose) -> Pose:
    return compose((0, 0, -base[2]), (pose[0] - base[0], pose[1] - base[1], pose[2]))


class Marker:
    """One robot's marker. Times are the receiver's, since the camera's clock may be another."""

    def __init__(self, fleet: Fleet, robot: int) -> None:
        assert fleet.tracker
        self.topic, self._tracker = fleet.pose_topic(robot), fleet.tracker
        own = fleet.members[robot].heading_offset_degrees
        self.offset_degrees = fleet.tracker.heading_offset_degrees if own is None else own
        self._pose: Pose | None = None
        self._stamp, self._seen, self._fault = 0.0, -math.inf, ""

    def see(self, frame: str, stamp: float, x: float, y: float, quaternion: Sequence[float], now: float) -> None:
        """A tracker that has lost a marker may repeat its last pose, so the same stamp again is no news."""
        i, j, k, w = quaternion
        ahead, left, norm = w * w + i * i - j * j - k * k, 2 * (w * k + i * j), w * w + i * i + j * j + k * k
        if frame.lstrip("/") != self._tracker.frame.lstrip("/"):
            self._fault = f"its frame is '{frame}', but tracker.frame is '{self._tracker.frame}'"
        elif not (math.isfinite(x + y + norm) and math.hypot(ahead, left) > norm * math.cos(MOST_TILT)):
            self._fault = "the marker does not lie flat in that frame, or its pose is no number"
        elif not stamp or stamp != self._stamp:
            heading = math.atan2(left, ahead) + math.radians(self.offset_degrees)
            self._pose = seen_from(self._tracker.origin.pose, (x, y, heading))
            self._stamp, self._seen, self._fault = stamp, now, ""

    def pose(self, now: float) -> Pose | None:
        return self._pose if now - self._seen <= self._tracker.stale_seconds else None

    @property
    def complaint(self) -> str:
        """For when there is no pose."""
        return f"no fresh pose on {self.topic}" + f": {self._fault}" * bool(self._fault)
