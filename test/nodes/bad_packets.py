"""Packets that an agent must refuse, by the reason that it gives."""

import math

import msgpack

from odrace_ros.nodes.brain import Brain


def good_packet(spec, sender=1, cycle=0):
    brain = Brain.new(spec, sender)
    brain.think([], [0.0] * brain.sensors, 0.0)
    assert brain.agent.outbox.has_genome
    return brain.packet(cycle)


def bad_packets(spec):
    good = good_packet(spec)
    content = msgpack.unpackb(good)
    genes = msgpack.unpackb(content["broadcast"]["genes"])

    def changed(**values):
        return msgpack.packb(content | values)

    def with_parcel(**values):
        return changed(broadcast=content["broadcast"] | values)

    return {
        "unreadable": good[:-7],
        "another version": changed(version=99),
        "another experiment": changed(experiment=content["experiment"] + 1),
        "malformed": with_parcel(fitness=math.nan),
        "impossible fitness": with_parcel(fitness=1e12),
        "invalid genome": with_parcel(genes=msgpack.packb(genes | {"target": [200] * len(genes["target"])})),
        "unknown sender": changed(sender=4000),
        "oversized": bytes((1 << 20) + 1),
    }
