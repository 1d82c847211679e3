"""The safety rules, on a clock of the test's own."""

import pytest

from firmware_bridge import Driver
from firmware_bridge.driver import EMERGENCY, FLAT


def run(lab, driver, cycles, command=None):
    for _ in range(cycles):
        start = lab.now
        if command:
            driver.drive(*command)
        state = driver.step()
        lab.wait(max(0, start + driver.period - lab.now))
    return state


def moving(lab):
    driver = Driver(lab.link())
    assert run(lab, driver, 3, (0.05, 0)).ready and all(lab.machine.speeds)
    return driver


@pytest.mark.parametrize("latency", [0, 0.04])
@pytest.mark.parametrize("answered", range(5))
def test_the_wheels_stop_within_half_a_second_even_if_a_reply_never_comes(make_lab, latency, answered):
    lab = make_lab(latency=latency)
    driver = moving(lab)
    driver.drive(0.05, 0)
    commanded = lab.now
    lab.wait(0.09)
    lab.damage = [lambda request: request] * answered + [lambda request: request[:-1]]
    run(lab, driver, 10)
    assert commanded + 0.2 < lab.last_moving < commanded + 0.5


def test_each_hold_must_be_released_and_old_commands_do_not_return(make_lab):
    lab = make_lab()
    driver = moving(lab)
    driver.hold()
    driver.hold("paused")
    state = run(lab, driver, 1, (0.05, 0))
    assert state.reading and state.holds == {EMERGENCY, "paused"} and not any(lab.machine.speeds)
    driver.release()
    assert not run(lab, driver, 1, (0.05, 0)).ready
    driver.release("paused")
    assert run(lab, driver, 1).ready and not any(lab.machine.speeds)
    run(lab, driver, 1, (0.05, 0))
    assert all(lab.machine.speeds)


def test_a_flat_battery_holds_the_robot_until_it_is_swapped(make_lab, build):
    lab = make_lab(build)
    driver = moving(lab)
    lab.robot.volts = 3.3
    assert run(lab, driver, 5, (0.05, 0)).ready
    state = run(lab, driver, 8, (0.05, 0))
    if build.firmware.name == "btcom":
        assert state.ready and state.reading.battery is None
        return
    assert state.holds == {FLAT} and not any(lab.machine.speeds)
    lab.robot.volts = 3.5
    assert run(lab, driver, 15, (0.05, 0)).holds == {FLAT}
    lab.robot.volts = 4.1
    lab.robot.reboot()
    assert run(lab, driver, 4, (0.05, 0)).ready and all(lab.machine.speeds)


def test_a_robot_that_starts_flat_never_moves(make_lab):
    lab = make_lab(battery_hours=0.0001)
    lab.wait(0.5)
    assert run(lab, Driver(lab.link()), 5, (0.05, 0)).holds == {FLAT}
    assert lab.last_moving == 0
