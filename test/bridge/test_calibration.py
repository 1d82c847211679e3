from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_bridge import Beacon, Calibration, CalibrationError, calibration_path, measure

DARK = np.array([3900, 3700, 3850, 3600, 3950, 3800, 3750, 3880])
BASELINE = np.array([90, 40, 150, 60, 70, 200, 30, 110])
GAINS = np.array([1.04, 0.96, 1, 1.03, 0.97, 1.02, 0.98, 1])


def readings(lamp=0, room=0, echo=0, count=50):
    """A robot with uneven, noisy sensors, whose ls0 faces the lamp."""
    noise = np.random.default_rng(count).normal(0, 4, (count, 8))
    ambient = DARK - GAINS * room - lamp * np.array([1, 0.8, 0.3, 0, 0, 0, 0.4, 0.8])
    return [SimpleNamespace(proximity=BASELINE + echo + row, ambient=ambient + row) for row in noise]


def onboard(calibration, **scene):
    return np.array([calibration.onboard(each.proximity, each.ambient) for each in readings(**scene, count=500)])


@pytest.fixture
def calibrated():
    return measure.fit_light(measure.fit_dark(Calibration(), readings()), readings(lamp=500, room=100))


@pytest.mark.parametrize("room", [-100, 0, 300, 1500])
def test_darkness_is_exactly_zero_and_25_cm_is_a_half_as_the_room_drifts(calibrated, room):
    assert not onboard(calibrated, room=room).any()
    assert onboard(calibrated, room=room, lamp=500)[:, 8].mean() == pytest.approx(0.5, abs=0.05)


def test_readings_fall_linearly_with_distance(calibrated):
    assert onboard(calibrated, lamp=2000)[:, 8].mean() == pytest.approx(0.75, abs=0.01)
    assert onboard(calibrated, echo=168)[:, :8].mean() == pytest.approx(0.5, abs=0.01)


@given(
    st.lists(st.floats(0, 1), min_size=8, max_size=8),
    st.lists(st.just(0) | st.floats(0, 0.85), min_size=6, max_size=6),
    st.floats(-200, 350),
)
def test_raw_is_the_inverse_of_onboard(proximity, light, room):
    wanted = [*proximity, *light[:3], 0, 0, *light[3:]]
    calibration = Calibration(proximity_baseline=(50,) * 8)
    assert calibration.onboard(*calibration.raw(wanted, room)) == pytest.approx(wanted, abs=0.01)


def test_bad_set_ups_are_refused(calibrated):
    for fit, scene, cure in [
        (measure.fit_dark, {"echo": 900}, "clear 10 cm"),
        (measure.fit_dark, {"room": 3000}, "lamp off"),
        (measure.fit_light, {"lamp": 15}, "filament"),
        (measure.fit_light, {"lamp": 3900}, "dimmer"),
    ]:
        with pytest.raises(CalibrationError, match=cure):
            fit(calibrated, readings(**scene))


def test_the_board_threshold():
    heard = [SimpleNamespace(beacons=[Beacon(1, strength), Beacon(2, 4000)]) for strength in (690, 700, 3000)]
    calibration = measure.fit_board(Calibration(), heard, 1)
    assert calibration.in_range(Beacon(5, 700)) and not calibration.in_range(Beacon(5, 699))
    with pytest.raises(CalibrationError, match="0 times"):
        measure.fit_board(calibration, heard, 3)


@pytest.mark.parametrize("text", ['{"version": 2}', '{"dark": [1]}', '{"light_at_25cm": NaN}', '{"drak": 1}', "", "["])
def test_a_bad_file_is_named(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(CalibrationError, match=r"a\.json"):
        Calibration.load(tmp_path / "a.json")


def test_saving_and_loading(tmp_path, calibrated):
    path = calibration_path("../dev/rfcomm0", tmp_path)
    path.write_text(calibrated.model_dump_json(), encoding="utf-8-sig")
    assert path.parent == tmp_path and Calibration.load(path) == calibrated
