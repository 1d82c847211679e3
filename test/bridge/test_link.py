import math
from contextlib import suppress

import pytest

from firmware_bridge import LinkError, SetupError, protocol
from firmware_bridge.emulator import Build
from firmware_bridge.motion import Odometer, wheel_speeds

CRUISE = (388, 388)


def test_connecting_stops_and_identifies(make_lab, build):
    lab = make_lab(build)
    lab.machine.feed(b"D,500,500\r\n")
    assert lab.link().connect() == (build.firmware, 3)
    assert lab.machine.speeds == (0, 0)


def test_a_cycle_is_one_round_trip(make_lab, build):
    lab = make_lab(build, latency=0.04)
    with lab.link() as link:
        lab.written.clear()
        reading = link.cycle(0.05, 0)
        assert len(lab.written) == 1
        assert lab.machine.speeds == reading.speeds == CRUISE
        assert link.counters.latency == pytest.approx(0.04, abs=0.011)
    assert lab.machine.speeds == (0, 0)


def test_unknown_firmware_is_refused_after_a_stop(make_lab):
    lab = make_lab(Build(protocol.Firmware("other", "Version 1.5.2", 1000, None, False)))
    lab.machine.feed(b"D,500,500\r")
    with pytest.raises(SetupError, match=r"1\.5\.2.*flash"):
        lab.link().connect()
    assert lab.machine.speeds == (0, 0)


def test_commands_are_clamped_along_their_curve():
    assert wheel_speeds(0.1, 1, 1000) == (571, 982)
    assert wheel_speeds(1, 10, 1000) == (581, 1000)
    assert {wheel_speeds(*bad, 1000) for bad in [(math.nan, 1), (0.1, math.nan), (math.inf, 0)]} == {(0, 0)}


@pytest.mark.parametrize("beacon_id", [None, 3])
def test_a_request_cut_at_each_byte_ends_in_recovery(make_lab, build, beacon_id):
    lab = make_lab(build)
    link = lab.link(beacon_id=beacon_id if build.firmware.has_i2c else None, timeout=0.05)

    def longest_cycle():
        link.counters.cycles = 0
        for led in range(4):
            link.set_led(led, not lab.machine.leds[led])
        link.cycle(0.05, 0)

    longest_cycle()
    size = len(lab.written[-1])
    assert size <= protocol.MAX_REQUEST
    for cut in range(size):
        lab.damage.append(lambda request, cut=cut: request[:cut])
        with pytest.raises(LinkError):
            longest_cycle()
        assert lab.written[-1] == protocol.RECOVER
        lab.deliver()
        assert lab.machine.speeds == (0, 0)
        assert link.cycle(0.05, 0).speeds == lab.machine.speeds == CRUISE
    assert link.counters.timeouts == size


def test_a_speed_that_arrives_wrong_is_caught_though_the_reply_has_the_right_length(make_lab, build):
    lab = make_lab(build)
    with lab.link() as link:
        lab.damage.append(lambda request: b"\xbc\x64" + request)
        with pytest.raises(LinkError, match="took the speeds"):
            link.cycle(0.05, 0)
        lab.deliver()
        assert lab.machine.speeds == (0, 0)


@pytest.mark.parametrize("garbage", [b"\0", b"s\r\n", bytes(42), bytes(range(256)) * 8])
@pytest.mark.parametrize("during_reply", [False, True])
def test_garbage_ends_in_recovery(make_lab, garbage, during_reply):
    lab = make_lab()
    with lab.link() as link:
        before = link.cycle(0.05, 0)
        if during_reply:
            lab.damage.append(lambda request: lab.robot.say(garbage) or request)
        else:
            lab.robot.say(garbage)
        with pytest.raises(LinkError):
            link.cycle(0.05, 0)
        assert link.cycle(0.05, 0).ambient == before.ambient
        assert link.counters.bad_replies == 1


@pytest.mark.parametrize("latency", [0.03, 0.1, 0.2, 0.26])
@pytest.mark.parametrize("pause", [0, 0.06, 0.1])
def test_recovery_on_a_slow_link(make_lab, latency, pause):
    lab = make_lab(latency=latency)
    with lab.link() as link:
        lab.damage.append(lambda request: request[:2])
        with pytest.raises(LinkError):
            link.cycle(0.05, 0)
        lab.wait(pause)
        assert link.cycle(0.05, 0).speeds == CRUISE


def test_a_reboot_keeps_the_pose_and_restores_the_leds(make_lab, build):
    lab = make_lab(build)
    with lab.link() as link:
        link.set_led(8, True)
        link.cycle(0.05, 0)
        lab.wait(0.5)
        before = link.cycle(0, 0).odometry
        lab.robot.reboot()
        with pytest.raises(LinkError):
            link.cycle(0, 0)
        assert link.cycle(0, 0).odometry.x == before.x == pytest.approx(0.025, abs=1e-3)
        assert (link.counters.reboots, lab.machine.leds[8]) == (1, 1)


def test_a_bad_radio_never_gives_a_wrong_reading(make_lab):
    lab = make_lab(latency=0.03, loss=0.1, reboots_per_hour=200, disconnects_per_hour=200, downtime=0.3)
    lab.bench.onboard[0, [0, 9]] = 0.5
    link, readings = lab.link(), []
    for _ in range(200):
        with suppress(LinkError):
            readings.append(link.cycle(0.05, 0))
        lab.wait(0.05)
    assert len(readings) > 100
    assert {reading.proximity + reading.ambient for reading in readings} == {
        (*lab.machine.proximity, *lab.machine.ambient)
    }
    assert min(link.counters.timeouts, link.counters.reboots, link.counters.disconnects) > 0


def test_odometry_across_counter_wrap(make_lab):
    lab = make_lab()
    lab.machine.steps = [32700, 32600]
    with lab.link() as link:
        for _ in range(20):
            odometry = link.cycle(0.05, 0.5).odometry
            lab.wait(0.1)
    assert min(lab.machine.steps) > 32768
    turn = 0.5 * 1.9
    assert odometry[:3] == pytest.approx((0.1 * math.sin(turn), 0.1 * (1 - math.cos(turn)), turn), rel=0.01)
    assert odometry[3:] == pytest.approx((0.05, 0.5), rel=0.06)


def test_an_unseen_counter_reset_is_not_motion():
    odometer = Odometer()
    odometer.update((20000, 9000), 0, 1000)
    assert odometer.update((0, 0), 0.1, 1000) == (0, 0, 0, 0, 0)


def test_beacons_name_the_other_robots(make_lab, build):
    lab = make_lab(build, robots=3)
    links = [lab.link(index, beacon_id=200 + index) for index in range(3)]
    if not build.firmware.has_i2c:
        with pytest.raises(SetupError, match="BTcom"):
            links[0].connect()
        return
    stale, own, damaged = (0xA5 ^ 9) << 8 | 9, (0xA5 ^ 200) << 8 | 200, 0x0007
    lab.machine.board.hear(stale, 2000)
    links[0].connect()
    lab.machine.board.hear(own, 2000)
    lab.machine.board.hear(damaged, 2000)
    for link in links[1:] * 3:
        link.cycle(0, 0)
    lab.wait(0.1)
    assert sorted(links[0].cycle(0, 0, until=lab.now + 0.1).beacons) == [(201, 1000), (202, 1000)]
    assert links[0].cycle(0, 0).beacons == ()
