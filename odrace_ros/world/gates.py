"""Who hears whom."""

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.lanes import largest, load
from odrace_ros.compiled.records import Array, Record
from odrace_ros.compiled.rng import chance
from odrace_ros.world.layout import PROXIMITY
from odrace_ros.world.state import World

NEVER = -(2**62)


@inlined
def in_range(first: Record, second: Record, gate: Record) -> bool:
    dx, dy = first.x - second.x, first.y - second.y
    return dx * dx + dy * dy <= gate.range * gate.range


@inlined
def let_through(world: World, robot: Record, sender: int) -> None:
    gate = world.arena.gate
    if gate.loss == 0.0 or not chance(world.arena.rng, gate.loss):
        world.contacts[robot.index, robot.contact_count] = sender
        robot.contact_count += 1


@inlined
def hear_all_neighbours(world: World) -> None:
    for robot in world.robots:
        robot.contact_count = robot.neighbour_count
        for place in range(robot.neighbour_count):
            world.contacts[robot.index, place] = world.neighbours[robot.index, place]


@inlined
def gate_by_range(world: World) -> None:
    for robot in world.robots:
        robot.contact_count = 0
        for other in world.neighbours[robot.index, : robot.neighbour_count]:
            if in_range(robot, world.points[other], world.arena.gate):
                let_through(world, robot, other)


@compiled
def find_newly_close(world: World, candidates: Array) -> int:
    """The robots that began to sense something a moment ago. One that sits at a wall is not among them for long."""
    arena, count = world.arena, 0
    ring = arena.rings[PROXIMITY]
    for robot in world.robots:
        robot.nearness = largest(
            load(robot.readings, ring.first) * load(ring.fitted, 0) * load(robot.sensor_gain, ring.first)
        )
        if robot.nearness <= arena.gate.close or not robot.present:
            robot.close_since = NEVER
        elif robot.close_since == NEVER:
            robot.close_since = arena.cycle
        if arena.cycle - robot.close_since < arena.gate.hold:
            candidates[count] = robot.index
            count += 1
    return count


@inlined
def sense_alike(first: Record, second: Record, gate: Record) -> bool:
    """Two robots that meet notice each other at the same moment, and at the same distance."""
    together = abs(first.close_since - second.close_since) <= gate.onset
    return together and abs(first.nearness - second.nearness) <= gate.agreement


@compiled
def gate_by_proximity(world: World) -> None:
    """Uses the proximity readings alone, as stock robots must. Poses only keep the count of its mistakes."""
    gate, counts = world.arena.gate, world.arena.contacts
    for robot in world.robots:
        robot.contact_count = 0
        for other in world.neighbours[robot.index, : robot.neighbour_count]:
            counts.in_range += in_range(robot, world.points[other], gate)
    candidates = world.found[: find_newly_close(world, world.found)]
    for listener in candidates:
        for sender in candidates:
            if listener != sender and sense_alike(world.robots[listener], world.robots[sender], gate):
                counts.gated += 1
                counts.false += not in_range(world.robots[listener], world.robots[sender], gate)
                let_through(world, world.robots[listener], sender)


@inlined
def find_contacts(world: World) -> None:
    gate = world.arena.gate
    if gate.by_proximity:
        gate_by_proximity(world)
    elif gate.range == world.arena.neighbourhood and gate.loss == 0.0:
        hear_all_neighbours(world)
    else:
        gate_by_range(world)
