"""Where challengers come from."""

from odrace_ros.compiled.jit import compiled
from odrace_ros.compiled.records import Record, copy_record
from odrace_ros.compiled.rng import below, chance
from odrace_ros.odneat.champion.evidence import champion_slot, damage, lead_over_restarts, standing
from odrace_ros.odneat.champion.state import MUTANT, OPPOSITE, REPAIR, RESTART
from odrace_ros.odneat.genome import NONE
from odrace_ros.odneat.population import insert, remove
from odrace_ros.odneat.rings import ALL_RINGS, reflect, trim_wheel
from odrace_ros.odneat.structure import new_id
from odrace_ros.odneat.switches import add_switch
from odrace_ros.odneat.variation import clamp_weights, cross, mutate, randomise

REFLEX_RESTARTS = 20
REPAIR_SHARE = 0.8  # Of the challengers just after a slump.
REFLECTION_SHARE = 0.2  # Of the repairs that start from the ancestor.


@compiled
def admit(agent: Record, genome: Record) -> None:
    """Store a genome with no evidence yet. The member of lowest standing makes room, unless it is in use."""
    population, race, breeder = agent.population, agent.race, agent.breeder
    if population.count >= breeder.rules.odneat.population:
        worst = NONE
        for slot in range(population.count):
            in_use = slot == population.active or population.members[slot].id in (race.champion, race.guests.waiting)
            if not in_use and (worst == NONE or standing(agent, slot) < standing(agent, worst)):
                worst = slot
        remove(population, worst)
    insert(population, genome, 0.0, 0, breeder.rules.odneat, breeder.rng)


@compiled
def restart_odds(agent: Record) -> float:
    """Random genomes are worth trying for as long as one might beat the champion."""
    champion = agent.breeder.rules.champion
    rate = agent.population.members[champion_slot(agent)].fitness
    lead = lead_over_restarts(agent.race.restarts, rate) / champion.restart_lead
    return champion.restart_rate / (1.0 + lead * lead * lead * lead)


@compiled
def breed_repair(agent: Record, champion: Record) -> None:
    """A change to the body as a whole: one wheel's pace, or which wheel is which."""
    breeder = agent.breeder
    from_ancestor = champion.symmetric or chance(breeder.rng, 0.5)
    copy_record(agent.child, agent.race.watch.ancestor if from_ancestor else champion)
    if from_ancestor and chance(breeder.rng, REFLECTION_SHARE):
        reflect(agent.child, breeder.rules, ALL_RINGS)
    else:
        trim_wheel(agent.child, breeder)
    agent.child.id = new_id(breeder, 0)


@compiled
def breed_opposite(child: Record, champion: Record, breeder: Record) -> None:
    """The last mutation did harm, so its opposite may do good."""
    for link in range(child.links):
        child.weight[link] = 2.0 * champion.weight[link] - child.weight[link]
    for neuron in range(child.neurons):
        child.bias[neuron] = 2.0 * champion.bias[neuron] - child.bias[neuron]
    child.id = new_id(breeder, 0)


@compiled
def breed_mutant(agent: Record, champion: Record) -> None:
    population, breeder = agent.population, agent.breeder
    copy_record(agent.child, champion)
    if chance(breeder.rng, breeder.rules.variation.crossover_rate):
        first, second = below(breeder.rng, population.count), below(breeder.rng, population.count)
        mate = first if standing(agent, first) >= standing(agent, second) else second
        cross(agent.child, champion, population.genomes[mate], breeder.rng)
    mutate(agent.child, breeder)


@compiled
def breed_restart(agent: Record) -> None:
    """Where reflexes are enough, restarts fade out early. Where they go on, the task may need memory."""
    breeder = agent.breeder
    randomise(agent.child, breeder)
    if agent.race.restarts.count >= REFLEX_RESTARTS and chance(breeder.rng, breeder.rules.champion.switch_rate):
        add_switch(agent.child, breeder)


@compiled
def breed_challenger(agent: Record) -> int:
    """Make `agent.child`, and return its origin."""
    race, breeder, rules = agent.race, agent.breeder, agent.breeder.rules
    champion = agent.population.genomes[champion_slot(agent)]
    race.watch.repairs = max(race.watch.repairs - 1, 0)
    same_shape = (agent.child.links, agent.child.neurons) == (champion.links, champion.neurons)
    if chance(breeder.rng, REPAIR_SHARE * damage(agent)):
        origin = REPAIR
        breed_repair(agent, champion)
    elif chance(breeder.rng, restart_odds(agent)):
        origin = RESTART
        breed_restart(agent)
    elif race.origin == MUTANT and same_shape and chance(breeder.rng, rules.champion.opposite_rate):
        origin = OPPOSITE
        breed_opposite(agent.child, champion, breeder)
    else:
        origin = MUTANT
        breed_mutant(agent, champion)
    clamp_weights(agent.child, rules)
    return origin
