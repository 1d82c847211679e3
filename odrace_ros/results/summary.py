"""What a run came to: the group's totals and each robot's population."""

from typing import Any

from odrace_ros.compiled.records import Array, Record
from odrace_ros.odneat.genes import best_slot, digest, members_of
from odrace_ros.simulation.controllers import Controller
from odrace_ros.simulation.logbook import COUNTS, take_samples
from odrace_ros.simulation.spec import Spec


def controller_of(spec: Spec, agent: Record) -> Controller:
    members = members_of(agent)
    best_id = agent.population.members[best_slot(agent)].id
    chosen = [member["genes"]["id"] for member in members].index(best_id)
    return Controller(
        task=spec.task.name, anatomy=spec.anatomy.name, network=spec.settings.network, chosen=chosen, members=members
    )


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
