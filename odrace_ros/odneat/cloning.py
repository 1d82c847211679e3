"""Population cloning, as a handshake between two agents that survives the loss of any packet.

A free agent offers its minimal criterion. A neighbour with a lower one accepts, and the winner sends the genomes above
its criterion and rests. The loser changes nothing until they have all arrived, and gives up when its handshake expires.
"""

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.records import Record
from odrace_ros.odneat.genome import NONE
from odrace_ros.odneat.lifecycle import adopt, update_criterion
from odrace_ros.odneat.population import find, remove
from odrace_ros.odneat.state import ACCEPT, CLONES, CLONING, OFFER, SILENT, report, snapshot


@inlined
def is_free(agent: Record) -> bool:
    return agent.cycle >= max(agent.handshake.rest_until, agent.handshake.expires)


@inlined
def plan_reply(handshake: Record, reply: int, packet: Record) -> None:
    handshake.reply, handshake.partner = reply, packet.sender
    handshake.id, handshake.criterion = packet.handshake, packet.criterion


@compiled
def hear_offer(agent: Record, packet: Record) -> None:
    """The highest criterion above our own wins, and the lowest id on a tie."""
    held = agent.handshake
    if held.reply == SILENT:
        better = packet.criterion > agent.criterion
    else:
        better = held.reply == ACCEPT and (packet.criterion, -packet.sender) > (held.criterion, -held.partner)
    if better:
        plan_reply(held, ACCEPT, packet)


@compiled
def hear_accept(agent: Record, packet: Record) -> None:
    """A handshake's id is the cycle of its offer, so a stale or repeated accept shows its age."""
    fresh = 0 <= agent.cycle - packet.handshake <= agent.breeder.rules.cloning.timeout
    if fresh and agent.handshake.reply != CLONES:
        plan_reply(agent.handshake, CLONES, packet)


@compiled
def extinguish(population: Record, criterion: float) -> None:
    for slot in range(population.count - 1, -1, -1):
        if slot != population.active and population.members[slot].fitness < criterion:
            remove(population, slot)


@compiled
def hear_clones(agent: Record, packet: Record) -> None:
    held, cloning = agent.handshake, agent.breeder.rules.cloning
    if agent.cycle >= held.expires or (packet.sender, packet.handshake) != (held.partner, held.id):
        return
    held.expires, held.rest_until = 0, agent.cycle + cloning.rest
    if packet.clone_count == 0:  # The criterion has outgrown the winner's genomes. Extinction would leave nothing.
        return
    if cloning.extinction:
        extinguish(agent.population, packet.criterion)
    for clone in packet.clones[: packet.clone_count]:
        if find(agent.population, clone.genome.id) == NONE:
            adopt(agent, clone)
    update_criterion(agent)
    agent.clonings += 1
    report(agent, CLONING, packet.sender, NONE, float(packet.clone_count))


@inlined
def hear_handshake(agent: Record, packet: Record) -> None:
    if packet.stage == OFFER:
        if is_free(agent) and packet.criterion > agent.criterion:
            hear_offer(agent, packet)
    elif packet.addressee == agent.breeder.robot:
        if packet.stage == CLONES:
            hear_clones(agent, packet)
        elif is_free(agent):
            hear_accept(agent, packet)


@compiled
def send_reply(agent: Record) -> None:
    held, packet, population = agent.handshake, agent.outbox, agent.population
    packet.stage, packet.addressee, packet.handshake = held.reply, held.partner, held.id
    packet.criterion, packet.clone_count = agent.criterion, 0
    if held.reply == ACCEPT:
        held.expires = agent.cycle + agent.breeder.rules.cloning.timeout
    else:
        held.rest_until = agent.cycle + agent.breeder.rules.cloning.rest
        for slot in range(population.count):
            if population.members[slot].fitness > agent.criterion:
                snapshot(packet.clones[packet.clone_count], population, slot)
                packet.clone_count += 1
    held.reply = SILENT


@inlined
def speak_handshake(agent: Record) -> None:
    packet = agent.outbox
    if agent.handshake.reply != SILENT:
        send_reply(agent)
    else:
        packet.stage = OFFER if is_free(agent) else SILENT
        packet.handshake, packet.criterion = agent.cycle, agent.criterion
