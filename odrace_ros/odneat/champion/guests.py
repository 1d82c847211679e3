"""Cloning between champions: a neighbour's proven champion gets a trial here, with its claim as a head start.

A claim never settles a race, and each sender is doubted by as much as its claims have overshot. A robot that is hurt,
while its neighbour never slumped, takes the fault for its own: it rarely tries that neighbour's champion, and ignores
the claim. Otherwise healthy controllers would keep undoing its recovery.
"""

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.records import Record
from odrace_ros.compiled.rng import between
from odrace_ros.odneat.champion.challengers import admit
from odrace_ros.odneat.champion.evidence import bound, noise_of
from odrace_ros.odneat.champion.state import GUEST, REMEMBERED_GUESTS, SENDERS
from odrace_ros.odneat.genome import NONE
from odrace_ros.odneat.population import find
from odrace_ros.odneat.state import CLONING, RECEIVED, report

CREDIBLE = 1.0  # Once a guest has run its proof, its claim may exceed its rate here by this much noise.
DOUBT_GAIN = 0.4
DOUBT_KEPT = 0.99  # In each batch.
WARY = 70  # Batches.
STEP_DRIFT = 1.2


@inlined
def is_recent(guests: Record, genome_id: int) -> bool:
    """The latest first, since a neighbour repeats itself."""
    for back in range(1, REMEMBERED_GUESTS + 1):
        if guests.recent[(guests.seen - back) & (REMEMBERED_GUESTS - 1)] == genome_id:
            return True
    return False


@compiled
def consider(agent: Record, packet: Record, claim: float) -> None:
    guests, champion, parcel = agent.race.guests, agent.breeder.rules.champion, packet.broadcast
    if (
        is_recent(guests, parcel.genome.id)
        or bound(agent, claim, parcel.samples, champion.confidence) <= agent.criterion
    ):
        return
    unlike_us = agent.race.watch.hurt and not packet.slumped
    if unlike_us:
        if agent.cycle < guests.wary_until:
            return
        guests.wary_until = agent.cycle + WARY * champion.batch
    guests.recent[guests.seen & (REMEMBERED_GUESTS - 1)] = parcel.genome.id
    guests.seen += 1
    if find(agent.population, parcel.genome.id) == NONE:
        report(agent, RECEIVED, packet.sender, parcel.genome.id, parcel.fitness)
        admit(agent, parcel.genome)
        guests.waiting, guests.sender, guests.claim, guests.step = parcel.genome.id, packet.sender, claim, packet.step
        guests.hearsay = 0 if unlike_us else min(parcel.samples, int(champion.hearsay * champion.batch))


@inlined
def receive(agent: Record, packet: Record) -> None:
    race = agent.race
    if packet.broadcast.genome.id != race.champion and not race.guests.waiting and race.origin != GUEST:
        claim = packet.broadcast.fitness - race.guests.doubt[packet.sender & (SENDERS - 1)]
        if claim > agent.criterion:
            consider(agent, packet, claim)


@compiled
def with_hearsay(agent: Record, member: Record, proven: bool) -> tuple[float, int]:
    """The guest's rate and samples, its claim included."""
    guests = agent.race.guests
    claim = min(guests.claim, member.fitness + CREDIBLE * noise_of(agent)) if proven else guests.claim
    samples = member.samples + guests.hearsay
    return (member.fitness * member.samples + claim * guests.hearsay) / samples, samples


@compiled
def settle(agent: Record, member: Record, won: bool) -> None:
    """At the end of a guest's trial. With a winner comes its robot's step size, so that settings race too."""
    guests, breeder = agent.race.guests, agent.breeder
    sender = guests.sender & (SENDERS - 1)
    guests.doubt[sender] = max(guests.doubt[sender] + DOUBT_GAIN * (guests.claim - member.fitness), 0.0)
    if won:
        agent.clonings += 1
        report(agent, CLONING, guests.sender, member.id, 1.0)
        spread = breeder.rules.champion.step_spread
        breeder.step = min(max(guests.step * between(breeder.rng, 1 / STEP_DRIFT, STEP_DRIFT), 1.0 / spread), spread)


@compiled
def forgive(guests: Record) -> None:
    for sender in range(SENDERS):
        guests.doubt[sender] *= DOUBT_KEPT
