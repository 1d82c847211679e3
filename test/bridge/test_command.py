import json

import pytest

from firmware_bridge import Calibration
from firmware_bridge.emulator import Bench, Build, Conditions, Emulator


@pytest.fixture
def bench():
    return Bench(2)


@pytest.fixture
def emulator(tmp_path, bench):
    with Emulator(tmp_path / "ports", [Build()] * 2, bench) as running:
        yield running


def test_check_reports_a_link_too_slow_for_10_hz(odrace, tmp_path, bench):
    bench.onboard[0, 2] = 0.5
    with Emulator(tmp_path, [Build()], bench, Conditions(latency=0.11)) as slow:
        result = odrace("epuck", "check", slow.ports[0], "--cycles", 3, "--folder", ".", "--json")
    facts = json.loads(result.stdout)
    assert (result.returncode, facts["holds_10_hz"], facts["firmware"]) == (1, False, "epuck2")
    assert facts["round_trip_ms"]["median"] >= 110 and facts["onboard"][2] == pytest.approx(0.5)


def test_calibrate_step_by_step(odrace, emulator, bench, tmp_path):
    def calibrate(*options, **keywords):
        return odrace("epuck", "calibrate", emulator.ports[0], "--name", "a", "--folder", ".", *options, **keywords)

    # No lamp is lit, so the second step fails, and the first is kept.
    result = calibrate("--cycles", 4, input="\n\n")
    assert result.returncode == 2 and "filament" in result.stderr
    assert "--force" in calibrate("--step", "dark", "--ready").stderr
    bench.onboard[0, 8], bench.spacing = 0.75, 0.5
    steps = ["--step", "light", "--step", "board", "--peer", emulator.ports[1]]
    facts = json.loads(calibrate(*steps, "--cycles", 20, "--json", input="\n\n").stdout)
    saved = Calibration.load(tmp_path / facts["path"])
    assert (saved.light_at_25cm, saved.board_at_25cm, len(saved.measured)) == (960, 250, 3)


def test_stop(odrace, emulator):
    with emulator.robot(0) as robot:
        robot.machine.feed(b"D,500,500\r\xbc")
    assert json.loads(odrace("epuck", "stop", emulator.ports[0], "--json").stdout)["stopped"]
    assert robot.machine.speeds == (0, 0)
    result = odrace("epuck", "stop", "gone", "--wait", 0, "--json")
    assert (result.returncode, result.stdout) == (2, "") and "NOT confirmed stopped: no such port" in result.stderr
