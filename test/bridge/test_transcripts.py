"""Against bytes from the real firmwares' command loops."""

import json

import pytest

from firmware_bridge import beacon, protocol
from firmware_bridge.battery import read_battery
from firmware_bridge.emulator.machine import Build, Machine

BUILDS = {
    "epuck1_asercom": (protocol.EPUCK1, False),
    "epuck1_btcom": (protocol.BTCOM, False),
    "epuck2_asercom2_bt": (protocol.EPUCK2, False),
    "epuck2_asercom2_usb": (protocol.EPUCK2, False),
    "epuck2_asercom2_2021_bt": (protocol.EPUCK2, True),
}
# Everything else must match, so that a new transcript cannot be passed over.
UNUSED_CASES = {
    *("binary_ground", "binary_tof", "binary_all_sensors", "binary_button", "binary_set_steps", "set_all_actuators"),
    *("ascii_proximity", "ascii_ambient", "ascii_steps", "ascii_battery", "ascii_ground", "ascii_set_steps"),
    *("calibrate", "range_bearing_read_binary", "range_bearing_probe_binary"),
}
UNUSED_REQUESTS = (b"E\r", b"Q\r", b"b\r", b"W,")


@pytest.fixture(params=BUILDS)
def recorded(request, public_data):
    transcripts = json.loads((public_data / "epuck" / "transcripts.json").read_text())["transcripts"]
    return *BUILDS[request.param], {each["case"]: each for each in transcripts if each["firmware"] == request.param}


def exchange(transcript, index=0):
    return tuple(bytes.fromhex(transcript["exchanges"][index][key]) for key in ("request_hex", "reply_hex"))


def test_the_emulator_answers_as_the_firmware_does(recorded):
    firmware, old, cases = recorded
    replayed = 0
    for case in cases.keys() - UNUSED_CASES:
        sensors = cases[case]["sensors"]
        machine = Machine(Build(firmware, sensors["selector"], old or not sensors["rev13"]))
        banner = machine.reboot()
        machine.proximity, machine.ambient = sensors["prox"], sensors["ambient"]
        machine.steps, machine.battery = sensors["steps"], sensors["battery_raw"]
        queued, payload, bearing, strength = sensors["rab"]
        for _ in range(queued):
            machine.board.hear(payload, strength, bearing)
        for index, expected in enumerate(cases[case]["exchanges"]):
            request, reply = exchange(cases[case], index)
            if request.startswith(UNUSED_REQUESTS):
                continue
            assert (banner if case == "boot" else machine.feed(request)) == reply, case
            assert list(machine.speeds) == expected["motor_speed"], case
            assert machine.leds == expected["leds"], case
            assert [[64, *write] for write in machine.board.written.items()] == expected["i2c_writes"], case
            replayed += 1
    assert replayed >= 45


def test_the_codec_reads_what_the_firmware_sent(recorded):
    firmware, _, cases = recorded
    sensors = cases["control_cycle"]["sensors"]
    version, selector = exchange(cases["version"]), exchange(cases["selector"])
    assert version[0] + selector[0] == protocol.IDENTIFY
    assert protocol.parse_identity(version[1] + selector[1]) == (firmware, sensors["selector"])
    assert exchange(cases["ascii_speed_then_stop"], 1) == (protocol.STOP, protocol.STOPPED)
    assert protocol.GREETING in exchange(cases["boot"])[1]

    # Our frame chains three recorded ones.
    cycle, battery = exchange(cases["control_cycle"]), exchange(cases["binary_battery"])
    echo = exchange(cases["speed_negative"], 1)
    request = cycle[0][:-1] + (battery[0][:-1] if battery[1] else b"") + echo[0]
    assert protocol.cycle_request(firmware, (500, -500), {}) == request
    sample = protocol.parse_cycle(cycle[1] + battery[1] + echo[1], firmware, (-500, 300))
    assert list(map(list, sample[:3])) == [sensors["prox"], sensors["ambient"], sensors["steps"]]
    assert sample.battery == (sensors["battery_raw"] if battery[1] else None)
    assert exchange(cases["leds"])[0][:-1] in protocol.cycle_request(firmware, (0, 0), {2: True})
    assert protocol.sampling_request(quiet=True)[:2] == exchange(cases["proximity_sampling_slow"])[0][:2]


def test_the_codec_reads_the_board(recorded):
    firmware, old, cases = recorded
    request, reply = exchange(cases["range_bearing_read_ascii"])
    assert firmware.has_i2c == reply.startswith(b"y,")
    if firmware.has_i2c:
        assert request.replace(b"Y,64,3\rY,64,4\r", b"") == beacon.POLL
        without_bearing = reply[: reply.index(b"y,64,3")] + reply[reply.index(b"y,64,5") :]
        assert beacon.parse_poll(without_bearing, 1 + old) == (True, 456, 1500)


def test_known_bytes_without_the_public_data(build):
    machine = Machine(build)
    machine.proximity, machine.ambient, machine.steps = [13] + [0] * 7, [0] * 7 + [4095], [40000, -2]
    machine.battery = 3000
    battery = {"epuck1": "0100" if build.old else "b80b", "btcom": "", "epuck2": "b80b"}[build.firmware.name]
    request = protocol.cycle_request(build.firmware, (10, -2000), {9: True})
    assert request.hex() == "bc0a0030f8" + "b40901" + "b2b1af" + ("9e" if battery else "") + "bb00"
    reply = machine.feed(request)
    assert reply.hex() == "0d00" + "0000" * 14 + "ff0f" + "409cfeff" + battery + "0a0030f8"
    assert machine.speeds == (10, -1100 if build.firmware.name == "epuck2" else -1000)
    assert protocol.parse_cycle(reply, build.firmware, (10, -2000)).steps == (-25536, -2)
    assert beacon.announce(7).hex() == "a9400da2a9400e07"


def test_battery_units():
    assert read_battery(protocol.EPUCK2, 3200) == (pytest.approx(3.906, abs=1e-3), False)
    assert read_battery(protocol.EPUCK1, 2560) == (pytest.approx(4.2), False)
    assert read_battery(protocol.EPUCK1, 2069).low
    assert [read_battery(protocol.EPUCK1, flag) for flag in (0, 1)] == [(None, True), (None, False)]
