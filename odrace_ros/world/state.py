"""The world's state. Lengths are in metres, and the arena spans 0 to `width` in x and y."""

from dataclasses import dataclass
from typing import Annotated

from numba import from_dtype, uint16, uint32

from odrace_ros.compiled.bundle import Bundle
from odrace_ros.compiled.lanes import WIDTH
from odrace_ros.compiled.records import Array, Record, record
from odrace_ros.compiled.rng import RNG
from odrace_ros.world.layout import LAYERS, SOURCE_NAMES

MAX_READINGS = 32
WALL_RAYS = 7
NOISE_TABLE = 2048

# `cos` and `sin` hold the sensors' bearings, a row of lanes for each ray. `fitted` is 1 in the lanes that are sensors.
RING = record(
    cos=("f8", WALL_RAYS * WIDTH),
    sin=("f8", WALL_RAYS * WIDTH),
    fitted=("f8", WIDTH),
    first="i8",
    sensors="i8",
    rays="i8",
    range="f8",
    per_range="f8",
    cos_half_cone="f8",
    _padding=("i8", 2),
)

# A layer's points are consecutive. Its grid has `side` x `side` cells, whose blocks start at `first_cell`.
LAYER = record(first="i8", count="i8", radius="f8", side="i8", cells_per_metre="f8", first_cell="i8")
POINT = record(x="f8", y="f8", layer="i4", cell="i4", block="i4", lane="i4")
# A cell is a chain of blocks. `taken` has a bit for each lane in use, and `next` is 0 at the end of a chain.
BLOCK = record(x=("f8", WIDTH), y=("f8", WIDTH), point=("i4", WIDTH), taken="i8", next="i8", _padding=("i8", 2))

GATE = record(by_proximity="?", range="f8", loss="f8", close="f8", onset="i8", agreement="f8", hold="i8")
# Ordered pairs of robots, summed over cycles: in range, let through, and let through though out of range.
CONTACT_COUNTS = record(in_range="i8", gated="i8", false="i8")

# `noise` holds standard normal draws. `sources` lists the rings in the order of the inputs; `rings` goes by source.
ARENA = record(
    rings=(RING, len(SOURCE_NAMES)),
    noise=("f8", NOISE_TABLE + MAX_READINGS),
    cycle="i8",
    rng=RNG,
    width="f8",
    radius="f8",
    axle="f8",
    top_speed="f8",
    scale_noise="f8",
    reading_noise="f8",
    wheel_noise="f8",
    sensors="i8",
    ring_count="i8",
    sources=("i8", len(SOURCE_NAMES)),
    layers=(LAYER, LAYERS),
    free_block="i8",
    neighbourhood="f8",
    gate=GATE,
    contacts=CONTACT_COUNTS,
)

# `readings` are free of noise and faults, and `sensed` is what the agent gets. The heading is (`cos`, `sin`).
# (`speed`, `turn`) is the commanded (v, ω); `left` and `right` are the wheels' true speeds, in metres a second.
ROBOT = record(
    sensed=("f8", MAX_READINGS),
    sensor_gain=("f8", MAX_READINGS),
    readings=("f8", MAX_READINGS + WIDTH),
    index="i8",
    x="f8",
    y="f8",
    cos="f8",
    sin="f8",
    speed="f8",
    turn="f8",
    left="f8",
    right="f8",
    reward="f8",
    left_gain="f8",
    right_gain="f8",
    nearness="f8",
    close_since="i8",
    neighbour_count="i4",
    contact_count="i4",
    gripper="?",
    present="?",
    swapped="?",
)


@dataclass(frozen=True)
class World(Bundle):
    arena: Annotated[Record, from_dtype(ARENA)]
    robots: Annotated[Array, from_dtype(ROBOT)[::1]]
    points: Annotated[Array, from_dtype(POINT)[::1]]
    """The robots first, under their own indices, then the other layers."""
    blocks: Annotated[Array, from_dtype(BLOCK)[::1]]
    neighbours: Annotated[Array, uint16[::1, :]]
    """For each robot, the others within the arena's `neighbourhood`, ascending."""
    contacts: Annotated[Array, uint16[::1, :]]
    """For each robot, those that it hears in this cycle, ascending."""
    found: Annotated[Array, uint32[::1]]
    """Scratch space for a search of the grid."""
