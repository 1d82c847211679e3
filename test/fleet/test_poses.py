import math

import numpy as np
import pytest
from fleet.labs import fleet_with

from firmware_bridge import Calibration
from odrace_ros.bodies.physics import Scene
from odrace_ros.fleet.playground import Playground
from odrace_ros.fleet.poses import Marker
from odrace_ros.fleet.trial import judge

FLAT = (0, 0, 0, 1)


def test_a_marker_is_brought_into_the_arena():
    marker = Marker(fleet_with(tracker={"origin": [1, 2, 90], "heading_offset_degrees": 30}), 0)
    marker.see("map", 1, 0.5, 2.25, (0, 0, math.sin(math.pi / 4), math.cos(math.pi / 4)), now=0)
    assert marker.pose(0.1) == pytest.approx((0.25, 0.5, math.radians(30)))


def test_a_repeated_pose_goes_stale():
    marker = Marker(fleet_with(gate="tracker"), 0)
    for now in (0, 0.2, 0.4):
        marker.see("map", 5, 1, 1, FLAT, now)
    assert marker.pose(0.4) is None
    marker.see("map", 6, 1, 1, FLAT, 0.5)
    assert marker.pose(0.5) == (1, 1, 0)


@pytest.mark.parametrize(
    ("frame", "x", "quaternion", "complaint"),
    [("camera", 1, FLAT, "'camera'"), ("map", math.nan, FLAT, "no number"), ("map", 1, (0, 0, 0, 0), "flat")],
)
def test_an_unusable_pose_is_no_pose(frame, x, quaternion, complaint):
    marker = Marker(fleet_with(gate="tracker"), 0)
    marker.see(frame, 1, x, 1, quaternion, 0)
    assert marker.pose(0) is None
    assert complaint in marker.complaint


@pytest.mark.parametrize(
    ("moves", "turn", "fault"),
    [
        ({0: (0, 0.1, 0)}, 0.8, "heading_offset_degrees to 110"),
        ({0: (10, 0, 0)}, 0.8, "100.00 times"),
        ({0: (0.1, 0, 0)}, -0.8, "z pointing up"),
        ({0: (0, 0, 0), 1: (0.1, 0, 0)}, 0, "that of epuck_1 did"),
    ],
)
def test_the_drive_names_what_is_wrong(moves, turn, fault):
    (found,) = judge(0, 0.1, moves, turn, offset=20)["faults"]
    assert fault in found


@pytest.mark.parametrize("degrees", range(0, 360, 25))
def test_the_emulated_lamp_reads_the_same_in_a_brighter_room(degrees):
    playground, calibration = Playground(Scene(1.5, np.array([[0.75, 0.75, math.radians(degrees)]]))), Calibration()
    playground.move_lamp(0.95, 0.75)
    playground.advance([(0, 0)], 0.1)
    readings = playground.readings(0)
    assert readings[8:].max() == pytest.approx(0.6)
    assert calibration.onboard(*calibration.raw(readings, room=400)) == pytest.approx(readings, abs=0.01)
