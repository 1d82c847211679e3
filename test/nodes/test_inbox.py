import pytest
from hypothesis import given
from hypothesis import strategies as st
from nodes.bad_packets import bad_packets, good_packet

from odrace_ros.nodes.inbox import Inbox
from odrace_ros.settings import Settings
from odrace_ros.simulation.spec import Spec

SPEC = Spec.of(Settings(variant="racing-ppc-norem"))


@pytest.fixture
def inbox():
    return Inbox(SPEC.new_codec(), robot=0)


def senders(envelopes):
    return [envelope.sender for envelope in envelopes]


def test_packets_are_heard_in_order_of_sender_and_only_in_their_cycle(inbox):
    for sender, cycle in ((3, 7), (2, 6), (1, 7)):
        assert not inbox.is_complete(7, 2)
        inbox.receive(good_packet(SPEC, sender, cycle))
    assert inbox.is_complete(7, 2)
    assert senders(inbox.take(7, 2)) == [1, 3]
    assert (inbox.dropped, inbox.irregular) == ({"out of turn": 1}, 0)


def test_each_bad_packet_is_counted_under_its_reason(inbox):
    bad = bad_packets(SPEC)
    for packet in bad.values():
        inbox.receive(packet)
    assert inbox.dropped == dict.fromkeys(bad, 1)
    assert inbox.take_all() == []


def test_a_repeat_is_heard_once(inbox):
    for _ in range(3):
        inbox.receive(good_packet(SPEC))
    assert senders(inbox.take_all()) == [1]
    assert (inbox.dropped, inbox.irregular) == ({"repeated": 2}, 0)


def test_a_missing_or_late_packet_is_irregular(inbox):
    assert inbox.take(0, 1) == []
    assert inbox.irregular == 1
    inbox.receive(good_packet(SPEC))
    assert inbox.irregular == 2


def test_a_flood_is_dropped_unread_and_the_next_cycle_hears_again(inbox):
    for _ in range(5000):
        inbox.receive(b"\xc1")
    assert inbox.dropped == {"unreadable": 110, "flood": 4890}
    assert inbox.is_complete(0, 1)
    inbox.take(0, 0)
    inbox.receive(good_packet(SPEC, cycle=1))
    assert senders(inbox.take(1, 1)) == [1]


def test_large_junk_uses_up_the_allowance_sooner(inbox):
    for _ in range(10):
        inbox.receive(b"\xc1" * (1 << 20))
    assert inbox.dropped == {"unreadable": 2, "flood": 8}


@given(st.integers(0, 10_000), st.binary(min_size=1, max_size=4))
def test_a_damaged_packet_is_heard_or_counted(place, damage):
    inbox, packet = Inbox(SPEC.new_codec(), robot=0), good_packet(SPEC)
    place %= len(packet)
    inbox.receive(packet[:place] + damage + packet[place + len(damage) :])
    assert len(inbox.take_all()) + inbox.dropped.total() == 1
