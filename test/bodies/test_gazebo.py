import math
from ipaddress import ip_address

import numpy as np
import pytest
from bodies.rigs import NEEDS_GAZEBO, descendants, drive, open_body

from odrace_ros.bodies import open_physics
from odrace_ros.bodies.physics import Disc, Scene
from odrace_ros.errors import OdraceError

pytestmark = NEEDS_GAZEBO
ALONE = Scene(size=1.0, poses=np.array([[0.5, 0.5, 0.0]]))
RADIUS = ALONE.robot_radius


@pytest.fixture(scope="module")
def body():
    with open_body("gazebo", ALONE) as body:
        yield body


def test_commands_may_flip_every_cycle(body):
    body.place(0, 0.5, 0.5, 0)
    path = np.array([drive(body, [(0.13 * sign, 0)], 1)[0] for sign in (1, -1) * 4])
    assert np.abs(np.diff(path[:, 0])) == pytest.approx(0.013, rel=0.05)
    path = np.array([drive(body, [(0, 3.5 * sign)], 1)[0] for sign in (1, -1) * 4])
    assert np.abs(np.diff(path[:, 2])) == pytest.approx(0.35, rel=0.05)


@pytest.mark.parametrize("heading", [0.3, 0.8, 1.2])
def test_a_robot_does_not_slide_along_a_wall(body, heading):
    body.place(0, 0.95, 0.5, heading)
    stopped = drive(body, [(0.13, 0)], 10)
    assert drive(body, [(0.13, 0)], 30) == pytest.approx(stopped, abs=0.002)


def test_a_robot_steers_while_it_pushes_at_a_wall(body):
    body.place(0, 0.96, 0.5, 0)
    assert drive(body, [(0.13, 0.5)], 20)[0, 2] == pytest.approx(1, rel=0.05)


def test_a_twist_that_is_not_a_number_stops_the_robot(body):
    body.place(0, 0.5, 0.5, 0)
    assert drive(body, [(math.nan, 1)], 3) == pytest.approx(ALONE.poses, abs=1e-3)


def test_a_jostling_crowd_stays_on_the_floor_apart_and_inside():
    count, size, pillar = 20, 0.7, Disc(0.5, 0.58, 0.05)
    poses = np.array([[0.1 + 0.1 * (n % 5), 0.1 + 0.1 * (n // 5), n] for n in range(count)])
    rng = np.random.default_rng(0)
    with open_body("gazebo", Scene(size, poses, [pillar])) as crowd:
        path = []
        for _ in range(150):
            twists = np.column_stack(
                [rng.choice([0.13, 0.13, -0.13], count), rng.choice([0, 0, 0.5, 3.5, -3.5], count)]
            )
            path += [crowd.step(twists)[:, :2] for _ in range(rng.choice([1, 1, 10, 40]))]
    assert max(crowd.heights) < 0.001
    path = np.array(path)
    apart = np.linalg.norm(path[:, :, None] - path[:, None], axis=-1) + np.eye(count)
    assert apart.min() > 2 * RADIUS - 0.008
    assert np.abs(path - size / 2).max() < size / 2 - RADIUS + 0.004
    assert np.linalg.norm(path - pillar[:2], axis=-1).min() > pillar.radius + RADIUS - 0.004
    assert np.ptp(path[len(path) // 2 :], axis=0).max(axis=1).min() > 0.1, "a robot is stuck"


def test_runs_stay_on_loopback_and_never_meet(monkeypatch):
    monkeypatch.setenv("GZ_PARTITION", "the-users-own")
    monkeypatch.delenv("GZ_IP")
    before = descendants()
    with open_body("gazebo", ALONE) as one, open_body("gazebo", ALONE) as other:
        servers = descendants() - before
        assert len({server.environ()["GZ_PARTITION"] for server in servers} - {"the-users-own"}) == 2
        assert {server.environ()["GZ_IP"] for server in servers} == {"127.0.0.1"}
        listening = [socket.laddr.ip for server in servers for socket in server.net_connections("tcp")]
        assert listening and all(ip_address(address).is_loopback for address in listening)
        assert drive(one, [(0.1, 0)], 10)[0, 0] == pytest.approx(0.6, abs=0.005)
        assert drive(other, [(0, 0)], 1) == pytest.approx(ALONE.poses, abs=1e-3)


def test_a_window_needs_a_display(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setattr("sys.platform", "linux")
    with pytest.raises(OdraceError, match="needs a display"):
        open_physics("gazebo", Scene(1.0, ALONE.poses, gui=True))
