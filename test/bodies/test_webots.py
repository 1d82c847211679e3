import math

import numpy as np
import pytest
from bodies.rigs import drive, open_body
from bodies.webots_stand_in import wbt

from odrace_ros.bodies.physics import Disc, Prop, Scene
from odrace_ros.bodies.webots import readings

FAR_LAMP = Prop("light", 1.9, 1.9, 0.05)
PROPS = [Prop(kind, 0.6, 0.5, 0.05) for kind in ("item_a", "item_b", "patch", "task")]
SCENE = Scene(2.0, np.array([[0.5, 0.5, 0.0]]), [Disc(1.5, 0.5, 0.1)], [*PROPS, FAR_LAMP], onboard=True)
BEARINGS = np.radians([-17, -46, -90, -151, 151, 90, 46, 17])


@pytest.fixture(scope="module")
def opened():
    with open_body("webots", SCENE) as body:
        yield body, body.onboard_readings()


def sense(body, pose, lamp=FAR_LAMP):
    body.place(0, *pose)
    body.show([*PROPS, lamp])
    drive(body, [(0, 0)], 1)
    return np.split(body.onboard_readings()[0], 2)


def test_open_floor_in_the_dark_reads_nothing_from_the_start(opened):
    assert opened[1] == pytest.approx(np.zeros((1, 16)), abs=0.02)


@pytest.mark.parametrize("sensor", range(8))
@pytest.mark.parametrize("gap", [0.005, 0.03])
def test_proximity_follows_the_gap_on_each_bearing(opened, sensor, gap):
    proximity, _ = sense(opened[0], (2 - SCENE.robot_radius - gap, 1, -BEARINGS[sensor]))
    assert proximity.argmax() == sensor
    assert proximity[sensor] == pytest.approx(1 - gap / 0.06, abs=0.06)


@pytest.mark.parametrize("sensor", range(8))
@pytest.mark.parametrize("distance", [0.1, 0.4])
def test_light_follows_the_lamp_on_each_bearing(opened, sensor, distance):
    reach, bearing = distance + 0.032, BEARINGS[sensor] + 1
    _, light = sense(
        opened[0], (1, 1, 1), Prop("light", 1 + reach * math.cos(bearing), 1 + reach * math.sin(bearing), 0.05)
    )
    assert light.argmax() == sensor
    assert light[sensor] == pytest.approx(1 - distance / 0.5, abs=0.06)
    assert light[np.cos(BEARINGS - BEARINGS[sensor]) < 0].max() == 0


def test_the_sensors_noise_does_not_light_the_dark():
    assert not readings.light(4095 * np.array([0.95, 1, 1.05])).any()
    assert not readings.proximity(67.19 * np.array([0.8, 1, 1.2])).any()


def test_a_twist_past_the_motors_limit_keeps_its_curve(opened):
    body, _ = opened
    body.place(0, 1, 1, 0)
    x, y, _ = drive(body, [(0.13, 3.5)], 10)[0]
    radius = 0.13 / 3.5
    assert math.dist((x, y), (1, 1 + radius)) == pytest.approx(radius, rel=0.1)


def test_other_layouts_and_periods_leave_sensing_to_the_world():
    with open_body("webots", Scene(1.0, SCENE.poses, period=0.064)) as body:
        assert drive(body, [(0.1, 0)], 10)[0, 0] - 0.5 == pytest.approx(0.064, rel=0.05)
        assert body.onboard_readings() is None


@pytest.mark.parametrize("fault", ["Solid { colour 1 1 1 }", "Pose { translation 0 0 }", "Solid { name floor }"])
def test_the_parser_refuses_a_faulty_world(fault):
    sound = '#VRML_SIM R2025a utf8\nEXTERNPROTO "x/E-puck.proto"\nWorldInfo { } Viewpoint { }\n'
    assert len(wbt.parse(sound)) == 2
    with pytest.raises((AssertionError, ValueError, TypeError)):
        wbt.parse(sound + fault)
