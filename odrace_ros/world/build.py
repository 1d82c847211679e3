"""A new world from the settings, a sensor layout and scenery."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist

import numpy as np

from odrace_ros.compiled.jit import compiled
from odrace_ros.compiled.lanes import WIDTH
from odrace_ros.compiled.records import Array, Record, blank, blanks, fill
from odrace_ros.compiled.rng import below, seeded
from odrace_ros.errors import InputError
from odrace_ros.settings import PERIOD, Settings
from odrace_ros.world.gates import NEVER
from odrace_ros.world.grid import UNFILED
from odrace_ros.world.layout import LAYERS, PROXIMITY, ROBOTS, WALLS, Ring, Scenery
from odrace_ros.world.placement import furnish
from odrace_ros.world.sensing import NOISE_CUTOFF
from odrace_ros.world.state import ARENA, BLOCK, NOISE_TABLE, POINT, ROBOT, WALL_RAYS, World

POINTS_PER_CELL = 4
SEARCHED_WHOLE = 16  # Up to this many points, testing them all beats finding their cells.
SORTED_WHOLE = 64  # The same for robots, which one cell also yields in order.
DIGITS = 14  # Rounding hides the last bits, in which machines' libm differ.


def _fit_ring(fitted: Record, ring: Ring, first: int) -> None:
    fans_out = ring.source >= WALLS and ring.cone > 0
    offsets = np.linspace(-ring.cone / 2, ring.cone / 2, WALL_RAYS) if fans_out else np.zeros(1)
    angles = np.radians(offsets[:, None] + np.resize(ring.degrees, WIDTH)).ravel()
    fitted.cos[: angles.size], fitted.sin[: angles.size] = np.cos(angles).round(DIGITS), np.sin(angles).round(DIGITS)
    fitted.fitted[: len(ring.degrees)] = 1
    fill(fitted, {"first": first, "sensors": len(ring.degrees), "rays": len(offsets), "range": ring.range})
    fitted.per_range, fitted.cos_half_cone = 1 / ring.range, round(math.cos(math.radians(ring.cone / 2)), DIGITS)


@cache
def _normal_quantiles() -> Array:
    """As a table of noise, these have no bias, which a sample of draws would."""
    return np.round([NormalDist().inv_cdf((rank + 0.5) / NOISE_TABLE) for rank in range(NOISE_TABLE)], 9)


@compiled
def shuffle_noise(arena: Record) -> None:
    noise = arena.noise
    for last in range(NOISE_TABLE - 1, 0, -1):
        other = below(arena.rng, last + 1)
        noise[last], noise[other] = noise[other], noise[last]
    for wrapped in range(NOISE_TABLE, len(noise)):
        noise[wrapped] = noise[wrapped - NOISE_TABLE]


def _new_arena(settings: Settings, rings: Sequence[Ring]) -> Record:
    arena = blank(ARENA)
    fill(arena, dict(settings.robot) | {"width": settings.arena.size})
    fill(arena.gate, dict(settings.infrared) | {"by_proximity": settings.infrared.gate == "proximity"})
    arena.rng = seeded(settings.seed, "world")
    arena.noise[:NOISE_TABLE] = _normal_quantiles()
    shuffle_noise(arena)
    deviation = settings.noise.sensors / NOISE_CUTOFF
    arena["scale_noise" if settings.noise.sensor_scale == "saturation" else "reading_noise"] = deviation
    arena.wheel_noise = settings.noise.wheels

    for number, ring in enumerate(rings):
        _fit_ring(arena.rings[ring.source], ring, arena.sensors)
        arena.sources[number] = ring.source
        arena.sensors += len(ring.degrees)
    arena.ring_count = len(rings)
    diameter = 2 * arena.radius
    could_collide = 2 * diameter + 2 * arena.top_speed * PERIOD
    arena.neighbourhood = max(
        could_collide, arena.gate.range, arena.rings[ROBOTS].range, arena.rings[PROXIMITY].range + diameter
    )
    return arena


def _lay_out_grids(arena: Record, layers: dict[int, tuple[int, float]]) -> tuple[int, int]:
    """Returns the numbers of points and cells."""
    points = cells = 0
    for source in range(LAYERS):
        count, radius = layers[source]
        reach = arena.neighbourhood if source == ROBOTS else max(arena.rings[source].range, radius, arena.radius)
        side = (
            1
            if count <= (SORTED_WHOLE if source == ROBOTS else SEARCHED_WHOLE)
            else max(1, int(min(math.sqrt(count / POINTS_PER_CELL), arena.width / reach)))
        )
        arena.layers[source] = (points, count, radius, side, side / arena.width, cells)
        points, cells = points + count, cells + side * side
    return points, cells


def new_world(settings: Settings, rings: Sequence[Ring], scenery: Scenery) -> World:
    arena = _new_arena(settings, rings)
    point_count, cells = _lay_out_grids(arena, {ROBOTS: (settings.robots, settings.robot.radius)} | scenery.layers())

    points = blanks(POINT, point_count)
    points["layer"], points["cell"] = np.repeat(range(LAYERS), arena.layers["count"]), UNFILED
    blocks = blanks(BLOCK, cells + point_count + 1)
    blocks["next"][cells:-1], arena.free_block = np.arange(cells + 1, len(blocks)), cells

    robots = blanks(ROBOT, settings.robots)
    fill(robots, {"index": np.arange(len(robots)), "left_gain": 1, "right_gain": 1, "close_since": NEVER})
    robots["sensor_gain"][:, : arena.sensors] = 1

    # By columns, since only the first few are in use.
    neighbours, contacts = (np.zeros((len(robots), len(robots)), np.uint16, order="F") for _ in range(2))
    world = World(arena, robots, points, blocks, neighbours, contacts, np.zeros(point_count, np.uint32))
    if not furnish(world):
        raise InputError(f"the robots, obstacles and items do not fit an arena.size of {settings.arena.size} m")
    return world
