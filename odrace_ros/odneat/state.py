"""An agent's whole state, the packets that it sends and the events that it reports."""

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.records import Record, copy_record, record
from odrace_ros.odneat.champion.state import RACE
from odrace_ros.odneat.genome import GENOME
from odrace_ros.odneat.network import NETWORK, express
from odrace_ros.odneat.population import POPULATION
from odrace_ros.odneat.structure import BREEDER
from odrace_ros.odneat.tabu import TABU
from odrace_ros.settings.evolution import MAX_POPULATION

SCORED_GENOME = record(fitness="f8", samples="i8", genome=GENOME)

# A packet may carry a broadcast genome, and beside it one stage of a cloning handshake.
SILENT, OFFER, ACCEPT, CLONES = range(4)
PACKET = record(
    sender="i8",
    has_genome="?",
    stage="u1",
    addressee="i8",
    handshake="i8",
    criterion="f8",
    clone_count="i8",
    energy="f8",
    step="f8",
    slumped="?",
    broadcast=SCORED_GENOME,
    clones=(SCORED_GENOME, MAX_POPULATION),
)

EVENT_NAMES = ("replacement", "abort", "cloning", "received", "promotion")
REPLACEMENT, ABORT, CLONING, RECEIVED, PROMOTION = range(len(EVENT_NAMES))
EVENT = record(cycle="i8", robot="i8", kind="i8", peer="i8", genome="i8", value="f8")
MAX_EVENTS = 256

# The stage that the agent will send next, or (ACCEPT, until `expires`) has sent and is waiting on.
HANDSHAKE = record(rest_until="i8", expires="i8", reply="i8", partner="i8", id="i8", criterion="f8")

# What a sender's last genome was found to be. Neighbours repeat themselves for thousands of cycles.
ACQUAINTANCE = record(id="i8", revision="i8", slot="i8", tabu_alike="i8")
ACQUAINTANCES = 64

# `cycle` counts the cycles that this robot ran; `earned` sums its rewards, unclamped. (`speed`, `turn`) is (v, ω).
AGENT = record(
    cycle="i8",
    age="i8",
    energy="f8",
    earned="f8",
    criterion="f8",
    speed="f8",
    turn="f8",
    gripper="?",
    controllers="i8",
    aborts="i8",
    genomes_received="i8",
    clonings="i8",
    event_count="i8",
    events_lost="i8",
    handshake=HANDSHAKE,
    breeder=BREEDER,
    network=NETWORK,
    race=RACE,
    acquaintances=(ACQUAINTANCE, ACQUAINTANCES),
    population=POPULATION,
    tabu=TABU,
    outbox=PACKET,
    child=GENOME,
    events=(EVENT, MAX_EVENTS),
)


@compiled
def report(agent: Record, kind: int, peer: int, genome_id: int, value: float) -> None:
    if agent.event_count == MAX_EVENTS:
        agent.events_lost += 1
        return
    event = agent.events[agent.event_count]
    event.cycle, event.robot, event.kind = agent.cycle, agent.breeder.robot, kind
    event.peer, event.genome, event.value = peer, genome_id, value
    agent.event_count += 1


@compiled
def take_control(agent: Record, slot: int) -> None:
    """Hand the robot to a member of the population."""
    agent.population.active = slot
    agent.age, agent.energy = 0, agent.breeder.rules.odneat.initial_energy
    express(agent.network, agent.population.genomes[slot], agent.breeder.rules)


@inlined
def snapshot(parcel: Record, population: Record, slot: int) -> None:
    member = population.members[slot]
    parcel.fitness, parcel.samples = member.fitness, member.samples
    if parcel.genome.id != member.id:
        copy_record(parcel.genome, population.genomes[slot])
