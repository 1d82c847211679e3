"""The control cycle: the world's half, which every body uses, and the fast simulator's whole loop."""

from collections.abc import Callable
from functools import cache
from typing import Any

from numba import from_dtype, types

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.records import Array, Record, prefetch
from odrace_ros.odneat.agent import hear, step
from odrace_ros.odneat.state import AGENT, EVENT, MAX_EVENTS, SILENT
from odrace_ros.simulation.logbook import drain_events
from odrace_ros.tasks.hook import MEMORY, REWARD, SIGNATURE, UPDATE, WORLD, Hook
from odrace_ros.world.gates import find_contacts
from odrace_ros.world.motion import move
from odrace_ros.world.sensing import add_noise, sense
from odrace_ros.world.state import World

CACHED_AGENTS = 200


@inlined
def judge(world: World, hook: Hook, memory: Array) -> None:
    """From the readings: the rewards, what the robots sense, and who hears whom."""
    hook(world, memory, REWARD)
    add_noise(world)
    find_contacts(world)


@inlined
def observe(world: World, hook: Hook, memory: Array) -> None:
    hook(world, memory, UPDATE)
    sense(world)
    judge(world, hook, memory)


@inlined
def warm_up(agent: Record) -> None:
    """An agent's busy fields lie on several pages, and a large swarm's outgrow the processor's caches."""
    prefetch(agent, 10)
    prefetch(agent.network, 17)
    prefetch(agent.network.order[0], 2)
    prefetch(agent.network.sparse[0], 2)
    prefetch(agent.race, 1)
    prefetch(agent.population, 1)
    prefetch(agent.population.ranking[0], 4)
    prefetch(agent.population.species[0], 2)
    prefetch(agent.outbox, 2)


@inlined
def think(world: World, agents: Array, log: Array, logged: int) -> int:
    """All agents hear before any steps, so each outbox still holds the last cycle's packet."""
    for robot in world.robots:
        for sender in world.contacts[robot.index, : robot.contact_count]:
            hear(agents[robot.index], agents[sender].outbox)
    for robot in world.robots:
        if CACHED_AGENTS < len(agents) > robot.index + 2:
            warm_up(agents[robot.index + 2])
        if robot.present:
            agent = agents[robot.index]
            step(agent, robot.sensed, robot.reward)
            robot.speed, robot.turn, robot.gripper = agent.speed, agent.turn, agent.gripper
            if agent.event_count:
                logged = drain_events(agent, world.arena.cycle, log, logged)
        else:
            agents[robot.index].outbox.has_genome, agents[robot.index].outbox.stage = False, SILENT
    return logged


@compiled
def run_cycles(world: World, hook: Hook, memory: Array, agents: Array, log: Array, until: int) -> int:
    """Stops early when the log might not hold another cycle's events. Returns the events logged."""
    logged = 0
    while world.arena.cycle < until and logged + len(agents) * MAX_EVENTS <= len(log):
        observe(world, hook, memory)
        logged = think(world, agents, log, logged)
        move(world)
    return logged


@cache
def taking_any_hook(function: Any) -> Callable[..., Any]:
    """The function compiled for a hook passed by address. Left to itself, numba would compile it anew for each task."""
    rest = (from_dtype(AGENT)[::1], from_dtype(EVENT)[::1], types.int64) if function is run_cycles else ()
    arguments = (WORLD, types.FunctionType(SIGNATURE), MEMORY, *rest)
    return function.entry.compile(arguments)
