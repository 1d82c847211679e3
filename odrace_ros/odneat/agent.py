"""One robot's brain. In each cycle, call `hear` with the last cycle's packets in order of sender, and then `step`."""

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.records import Array, Record, blanks
from odrace_ros.compiled.rng import seeded
from odrace_ros.odneat.champion import guests
from odrace_ros.odneat.champion.race import open_race, run_race
from odrace_ros.odneat.cloning import hear_handshake, speak_handshake
from odrace_ros.odneat.exchange import broadcast, receive
from odrace_ros.odneat.lifecycle import assess
from odrace_ros.odneat.network import activate, output_of
from odrace_ros.odneat.population import insert
from odrace_ros.odneat.rules import GRIPPER, LEFT, RIGHT, Anatomy, set_rules
from odrace_ros.odneat.state import AGENT, SILENT, take_control
from odrace_ros.odneat.variation import randomise
from odrace_ros.settings import Settings

GIVEN_ID = 1  # Of a controller from a file, which must not be mistaken for a genome born in this run.
RESTART_LEAP = 1 << 28  # Cycles in 300 days.


def new_agents(settings: Settings, anatomy: Anatomy, robots: range, controller: Record | None = None) -> Array:
    """Agents that start from a random genome each, or all from the same controller."""
    agents = blanks(AGENT, len(robots))
    for agent, robot in zip(agents, robots, strict=True):
        breeder = agent.breeder
        set_rules(breeder.rules, settings, anatomy)
        breeder.rng = seeded(settings.seed, f"robot {robot}")
        breeder.step = 1.0
        breeder.robot = agent.outbox.sender = robot
        if controller is not None:
            agent.child = controller
            agent.child.id = GIVEN_ID
        begin(agent)
    return agents


def rejoin(agent: Record) -> None:
    """After a crash, others may hold genomes that this agent bred since its checkpoint. Never issue their ids again."""
    agent.breeder.clock += RESTART_LEAP


@compiled
def begin(agent: Record) -> None:
    breeder, odneat = agent.breeder, agent.breeder.rules.odneat
    if agent.child.links == 0:
        randomise(agent.child, breeder)
    take_control(agent, insert(agent.population, agent.child, odneat.initial_energy, 0, odneat, breeder.rng))
    if breeder.rules.champion.enabled:
        open_race(agent)
    agent.controllers = 1


@inlined
def hear(agent: Record, packet: Record) -> None:
    """Never touches the outbox, which others may be reading."""
    if packet.has_genome:
        agent.genomes_received += 1
        if agent.breeder.rules.champion.enabled:
            guests.receive(agent, packet)
        else:
            receive(agent, packet)
    if packet.stage != SILENT and agent.breeder.rules.cloning.enabled:
        hear_handshake(agent, packet)


@inlined
def drive(agent: Record, readings: Array) -> None:
    network, rules = agent.network, agent.breeder.rules
    activate(network, rules, readings, agent.energy / rules.odneat.max_energy if rules.network.energy_input else 0.0)
    left, right = output_of(network, rules, LEFT), output_of(network, rules, RIGHT)
    agent.speed = (left + right - 1.0) * rules.top_speed
    agent.turn = (right - left) * (2.0 * rules.top_speed / rules.axle)
    agent.gripper = rules.outputs > GRIPPER and output_of(network, rules, GRIPPER) > 0.5


@inlined
def learn(agent: Record, reward: float) -> None:
    rules = agent.breeder.rules
    agent.earned += reward
    agent.energy = min(max(agent.energy + reward, 0.0), rules.odneat.max_energy)
    agent.age += 1
    agent.breeder.clock = max(agent.breeder.clock, agent.cycle)
    if rules.champion.enabled:
        run_race(agent, reward)
    else:
        assess(agent)
        if rules.evolving and rules.odneat.exchange:
            broadcast(agent)
            if rules.cloning.enabled:
                speak_handshake(agent)
    agent.cycle += 1


@inlined
def step(agent: Record, readings: Array, reward: float) -> None:
    """Take the reward for the last move and the new readings. Sets `speed`, `turn`, `gripper` and `outbox`."""
    learn(agent, reward)
    drive(agent, readings)
