import math

import msgpack
import pytest
from agents import SMALL, exchange, make_agents, populate, settings_of
from hypothesis import given
from hypothesis import strategies as st

from odrace_ros.odneat.agent import hear
from odrace_ros.odneat.genes import genes_of
from odrace_ros.odneat.packets import MAX_BYTES, BadPacket, Codec, open_envelope
from odrace_ros.odneat.state import CLONES

CODEC = Codec(settings_of(), SMALL, "task")


def read(data, codec=CODEC):
    return codec.decode(open_envelope(data))


def clones_packet():
    agents = make_agents(2)
    populate(agents[0], [100, 400, 500, 600, 700])
    exchange(agents, 3)
    assert agents[0].outbox.stage == CLONES
    agents[0].outbox.has_genome = True
    return CODEC.encode(agents[0].outbox, 3)


@given(st.integers(0, 2**32), st.sampled_from(["racing-ppc-norem", "champion"]))
def test_packets_round_trip(seed, variant):
    quick = {"odneat__maturation": 1, "cloning__rest": 2, "variation__add_neuron_rate": 0.5, "variant": variant}
    agents, codec = make_agents(2, seed=seed, **quick), Codec(settings_of(**quick), SMALL, "task")
    for cycle in range(12):
        exchange(agents, 1, reward=(-200.0, 77.7, 1.0)[(seed + cycle) % 3])
        for sent in agents["outbox"]:
            sent["has_genome"] |= sent["broadcast"]["genome"]["links"] > 0
            data = codec.encode(sent, cycle)
            got = read(data, codec)
            assert Codec(settings_of(**quick), SMALL, "task").encode(got, cycle) == data
            assert got["stage"] == sent["stage"]
            if sent["has_genome"]:
                assert genes_of(got["broadcast"]["genome"]) == genes_of(sent["broadcast"]["genome"])
                assert got["broadcast"]["fitness"] == sent["broadcast"]["fitness"]


def test_clones_arrive_whole():
    packet = read(clones_packet())
    assert sorted(packet["clones"]["fitness"][: packet["clone_count"]]) == [600, 700]


def test_a_packet_cut_off_anywhere_is_refused():
    data = clones_packet()
    for length in range(len(data)):
        with pytest.raises(BadPacket):
            read(data[:length])


def altered(path, value):
    content = msgpack.unpackb(clones_packet())
    parcel = content["handshake"]["clones"][1]
    parcel["genes"] = msgpack.unpackb(parcel["genes"])
    place = {"packet": content, "clone": parcel, "genes": parcel["genes"], "handshake": content["handshake"]}[path[0]]
    place[path[1]] = value
    if isinstance(parcel["genes"], dict):
        parcel["genes"] = msgpack.packb(parcel["genes"])
    return msgpack.packb(content)


@pytest.mark.parametrize(
    ("path", "value", "reason"),
    [
        (("packet", "version"), 2, "another version"),
        (("packet", "experiment"), 1, "another experiment"),
        (("packet", "sender"), -1, "malformed"),
        (("packet", "energy"), 1001.0, "impossible fitness"),
        (("clone", "fitness"), math.nan, "malformed"),
        (("clone", "fitness"), -1.0, "impossible fitness"),
        (("clone", "genes"), b"0" * MAX_BYTES, "oversized"),
        (("handshake", "criterion"), 1e9, "impossible fitness"),
        (("genes", "source"), [6] * 8, "invalid genome"),
        (("genes", "target"), [0, 0, 0, 0, 1, 1, 1, 2], "invalid genome"),
        (("genes", "weight"), [math.inf] * 8, "invalid genome"),
        (("genes", "weight"), [11.0] * 8, "invalid genome"),
        (("genes", "weight"), [1.0], "invalid genome"),
        (("genes", "innovation"), [1] * 8, "invalid genome"),
        (("genes", "twin"), [1, 1], "invalid genome"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_each_kind_of_bad_packet_is_named(path, value, reason):
    with pytest.raises(BadPacket) as caught:
        read(altered(path, value))
    assert caught.value.reason == reason


@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_packet_is_refused_or_harmless(damage):
    data, listener = bytearray(clones_packet()), make_agents(2)[1]
    for place, byte in damage:
        data[place % len(data)] = byte
    try:
        packet = read(bytes(data))
    except BadPacket:
        return
    hear(listener, packet)
    exchange([listener], 3)
    assert math.isfinite(listener.speed + listener.criterion + listener.population.score_sum)
