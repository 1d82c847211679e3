"""What a run came to: the group's totals and each robot's population."""

import math
from typing import Any

from odrace_ros.compiled.records import Array, Record
from odrace_ros.odneat.genes import best_slot, digest, members_of
from odrace_ros.simulation.controllers import Controller
from odrace_ros.simulation.logbook import COUNTS, take_samples
from odrace_ros.simulation.spec import Spec

CAUTION = 6  # Standard errors.


def controller_of(spec: Spec, agent: Record) -> Controller:
    members = members_of(agent)
    best_id = agent.population.members[best_slot(agent)].id
    chosen = [member["genes"]["id"] for member in members].index(best_id)
    return Controller(
        task=spec.task.name, anatomy=spec.anatomy.name, network=spec.settings.network, chosen=chosen, members=members
    )


def best_controller(agents: Array, controllers: list[Controller]) -> Controller:
    """The highest estimate is mostly the luckiest, so evidence counts too. Only `champion` measures noise."""
    batch = agents["breeder"]["rules"]["champion"]["batch"][0]
    deviation = math.sqrt(agents["race"]["noise"]["variance"].mean() * batch)

    def assured(controller: Controller) -> float:
        return controller.best["fitness"] - CAUTION * deviation / math.sqrt(max(controller.best["samples"], 1))

    return max(controllers, key=assured).alone()


def group_totals(agents: Array, controllers: list[Controller]) -> dict[str, Any]:
    rows = take_samples(agents, 0)
    return {
        "robot_steps": int(rows["cycles_run"].sum()),
        "mean_fitness": float(rows["fitness"].mean()),
        **{name: int(rows[name].sum()) for name in COUNTS},
        "mutations_without_room": int(agents["breeder"]["full"].sum()),
        "events_lost": int(agents["events_lost"].sum()),
        "digest": digest(controller.members for controller in controllers),
    }


def gate_errors(arena: Record) -> dict[str, Any]:
    """How the proximity gate fared against true range. A contact is one robot hearing another in one cycle."""
    in_range, gated, false = arena.contacts.item()
    if not (arena.gate.by_proximity and in_range):
        return {}
    return {"contacts": gated, "false_contacts": false, "missed_contacts": in_range - (gated - false)}
