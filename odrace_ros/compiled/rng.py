"""Random numbers as state: a SplitMix64 generator (Steele, Lea and Flood, 2014) in a record."""

import hashlib
import math

import numpy as np

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.records import Record, blank, record

RNG = record(state="u8")


def seeded(seed: int, stream: str) -> Record:
    """A generator that is independent of every other seed and stream."""
    rng = blank(RNG)
    rng.state = int.from_bytes(hashlib.sha256(f"{seed}/{stream}".encode()).digest()[:8], "little")
    return rng


@inlined
def bits(rng: Record) -> np.uint64:
    rng.state += np.uint64(0x9E3779B97F4A7C15)
    mixed = (rng.state ^ (rng.state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@inlined
def uniform(rng: Record) -> float:
    """In [0, 1)."""
    return float(np.int64(bits(rng) >> np.uint64(11))) * 2.0**-53


@inlined
def between(rng: Record, low: float, high: float) -> float:
    return low + (high - low) * uniform(rng)


@inlined
def below(rng: Record, count: int) -> int:
    """One of 0 ... count - 1."""
    return int(uniform(rng) * count)


@inlined
def chance(rng: Record, probability: float) -> bool:
    return uniform(rng) < probability


@inlined
def portable(value: float) -> float:
    """Without the last bits, in which machines' libm differ."""
    return math.floor(value * 2.0**24 + 0.5) * 2.0**-24


@compiled
def normal(rng: Record) -> float:
    return portable(math.sqrt(-2.0 * math.log(1.0 - uniform(rng))) * math.cos(2.0 * math.pi * uniform(rng)))
