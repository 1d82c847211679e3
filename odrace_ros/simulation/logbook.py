"""The rows that agents give to the time series and the event log."""

import numpy as np

from odrace_ros.compiled.jit import compiled
from odrace_ros.compiled.records import Array, Record, copy_record, record
from odrace_ros.odneat.state import EVENT

# `cycle` is the run's and `cycles_run` the robot's own. `earned` and the counts are totals since the start.
SAMPLE = record(
    cycle="i8",
    robot="i8",
    cycles_run="i8",
    earned="f8",
    energy="f8",
    fitness="f8",
    criterion="f8",
    age="i8",
    controllers="i8",
    aborts="i8",
    genomes_received="i8",
    clonings="i8",
    population="i8",
    species="i8",
    hidden="i8",
    links="i8",
)
COUNTS = ("controllers", "aborts", "genomes_received", "clonings")


@compiled
def fill_samples(agents: Array, cycle: int, rows: Array) -> None:
    for number, agent in enumerate(agents):
        row, population = rows[number], agent.population
        genome = population.genomes[population.active]
        row.cycle, row.robot, row.cycles_run, row.earned = cycle, agent.breeder.robot, agent.cycle, agent.earned
        row.energy, row.fitness = agent.energy, population.members[population.active].fitness
        row.criterion, row.age, row.controllers, row.aborts = (
            agent.criterion,
            agent.age,
            agent.controllers,
            agent.aborts,
        )
        row.genomes_received, row.clonings = agent.genomes_received, agent.clonings
        row.population, row.species = population.count, population.species_count
        row.hidden, row.links = genome.neurons - agent.breeder.rules.outputs, genome.links


def take_samples(agents: Array, cycle: int) -> Array:
    rows = np.empty(len(agents), SAMPLE)
    fill_samples(agents, cycle, rows)
    return rows


@compiled
def drain_events(agent: Record, cycle: int, log: Array, count: int) -> int:
    """Move the agent's events to `log[count:]`, stamped with the run's cycle. Returns the new count."""
    for event in agent.events[: agent.event_count]:
        copy_record(log[count], event)
        log[count].cycle = cycle
        count += 1
    agent.event_count = 0
    return count


def take_events(agent: Record, cycle: int) -> Array:
    log = np.empty(agent["event_count"], EVENT)
    drain_events(agent, cycle, log, 0)
    return log
