from contextlib import suppress
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_bridge import LinkError, ProtocolError, beacon, protocol
from firmware_bridge.emulator.machine import Build, Machine
from firmware_bridge.motion import wheel_speeds

SPEEDS = (300, -200)
EXCHANGES = {
    "stop": (protocol.STOP, protocol.parse_stopped),
    "identity": (protocol.IDENTIFY, protocol.parse_identity),
    "sampling": (protocol.sampling_request(quiet=True), protocol.parse_marked),
    "setup": (beacon.setup_request(150, store_ambient=True), beacon.parse_setup),
    "poll": (beacon.POLL, partial(beacon.parse_poll, copies=1)),
    "cycle": (
        protocol.cycle_request(protocol.EPUCK2, SPEEDS, {}),
        partial(protocol.parse_cycle, firmware=protocol.EPUCK2, speeds=SPEEDS),
    ),
}
PIECES = [
    b"\r",
    b"\n",
    b"\0",
    b",",
    b"-",
    b"9" * 30,
    b"D,500,500",
    b"Y,64,",
    b"L,-1,",
    b"R",
    *map(bytes, zip(protocol.Op)),
]
noise = st.lists(st.sampled_from(PIECES) | st.binary(max_size=8), max_size=20).map(b"".join)


@pytest.mark.parametrize("name", EXCHANGES)
def test_a_reply_is_accepted_only_when_whole(name):
    request, parse = EXCHANGES[name]
    reply = Machine(Build()).feed(request)
    assert all(parse(reply[:size]) is None for size in range(len(reply)))
    assert parse(reply) is not None
    with pytest.raises(ProtocolError):
        parse(reply + b"x" * 300)


@pytest.mark.parametrize("name", EXCHANGES)
@given(junk=noise, start=st.integers(0, 90), cut=st.integers(0, 90))
def test_a_damaged_reply_raises_only_link_errors(name, junk, start, cut):
    request, parse = EXCHANGES[name]
    reply = Machine(Build()).feed(request)
    damaged = reply[:start] + junk + reply[start + cut :]
    with suppress(LinkError):
        parsed = parse(damaged)
        if parsed is not None and name == "cycle":
            assert len(damaged) == len(reply) and damaged[-4:] == reply[-4:] and max(parsed.proximity) < 4096


@given(junk=noise)
def test_one_recovery_stops_a_robot_in_any_state(build, junk):
    machine = Machine(build)
    machine.feed(b"D,500,500\r" + junk)
    assert machine.feed(protocol.RECOVER).endswith(protocol.STOPPED)
    assert machine.speeds == (0, 0)
    assert machine.feed(protocol.STOP) == protocol.STOPPED


@given(st.floats(), st.floats())
def test_any_command_is_within_the_limit(linear, angular):
    assert max(map(abs, wheel_speeds(linear, angular, 1000))) <= 1000
