"""What a task file imports. docs/tasks.md is the tutorial, and `builtin/` has a file for each task that we ship."""

from odrace_ros.compiled.records import Record
from odrace_ros.compiled.rng import below, between, chance, normal, uniform
from odrace_ros.settings import PERIOD
from odrace_ros.tasks.toolkit import distance_to, nearest, place, points, scatter, strongest
from odrace_ros.world.layout import FLOOR, ITEM_A, ITEM_B, LIGHT, ONBOARD, PROXIMITY, ROBOTS, WALLS, Ring, Scenery
from odrace_ros.world.state import World

__all__ = [
    "FLOOR", "ITEM_A", "ITEM_B", "LIGHT", "ONBOARD", "PERIOD", "PROXIMITY", "ROBOTS", "WALLS",
    "Record", "Ring", "Scenery", "World",
    "below", "between", "chance", "distance_to", "nearest", "normal", "place", "points", "scatter", "strongest",
    "uniform",
]  # fmt: skip
