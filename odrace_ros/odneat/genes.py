"""Genomes as plain data, for files and packets. Whatever is read is checked before compiled code sees it."""

import hashlib
from collections.abc import Iterable
from typing import Annotated, Any

import msgpack
import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from odrace_ros.compiled.records import Record
from odrace_ros.odneat.genome import GENOME, MAX_LINKS, MAX_NEURONS
from odrace_ros.odneat.rules import Anatomy

Id = Annotated[int, Field(gt=0, lt=2**62)]
Node = Annotated[int, Field(ge=0, lt=256)]
LINK_FIELDS = ("innovation", "source", "target", "weight")
NEURON_FIELDS = ("neuron_id", "bias", "twin")


class Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class Genes(Strict):
    id: Id
    symmetric: bool
    innovation: list[Id] = Field(min_length=1, max_length=MAX_LINKS)
    source: list[Node] = Field(max_length=MAX_LINKS)
    target: list[Node] = Field(max_length=MAX_LINKS)
    weight: list[float] = Field(max_length=MAX_LINKS)
    neuron_id: list[Id] = Field(max_length=MAX_NEURONS)
    bias: list[float] = Field(max_length=MAX_NEURONS)
    twin: list[Node] = Field(max_length=MAX_NEURONS)


def genes_of(genome: Record) -> dict[str, Any]:
    links, neurons = genome["links"], genome["neurons"]
    return (
        {"id": int(genome["id"]), "symmetric": bool(genome["symmetric"])}
        | {name: genome[name][:links].tolist() for name in LINK_FIELDS}
        | {name: genome[name][:neurons].tolist() for name in NEURON_FIELDS}
    )


def _check(genes: Genes, anatomy: Anatomy, max_weight: float) -> None:
    links, neurons = len(genes.innovation), len(genes.neuron_id)
    if {len(genes.source), len(genes.target), len(genes.weight)} != {links} or {len(genes.bias), len(genes.twin)} != {
        neurons
    }:
        raise ValueError("its lists of genes differ in length")
    if neurons < anatomy.outputs:
        raise ValueError("it lacks an output")
    if max(genes.source) >= anatomy.inputs + neurons or max(genes.target) >= neurons:
        raise ValueError("it has a link to a missing neuron")
    if len(set(zip(genes.source, genes.target, strict=True))) < links:
        raise ValueError("it has the same link twice")
    if any(ids != sorted(set(ids)) for ids in (genes.innovation, genes.neuron_id)):
        raise ValueError("its ids do not ascend")
    if any(twin >= neurons or genes.twin[twin] != neuron for neuron, twin in enumerate(genes.twin)):
        raise ValueError("its twins do not pair up")
    if max(map(abs, genes.weight + genes.bias)) > max_weight:
        raise ValueError(f"it has a weight beyond network.max_weight ({max_weight:g})")


def genome_from(data: Any, anatomy: Anatomy, max_weight: float) -> Record:
    """Raises ValueError unless the data is a valid network for this body."""
    genes = Genes.model_validate(data)
    _check(genes, anatomy, max_weight)
    genome = np.zeros(1, GENOME)[0]
    for name, value in genes:
        if isinstance(value, list):
            genome[name][: len(value)] = value
        else:
            genome[name] = value
    genome["links"], genome["neurons"] = len(genes.innovation), len(genes.neuron_id)
    return genome


def members_of(agent: Record) -> list[dict[str, Any]]:
    """The population in order of id."""
    population = agent.population
    members = population.members[: population.count][["fitness", "samples"]].tolist()
    scored = [
        {"fitness": fitness, "samples": samples, "genes": genes_of(genome)}
        for (fitness, samples), genome in zip(members, population.genomes, strict=False)
    ]
    return sorted(scored, key=lambda member: member["genes"]["id"])


def best_slot(agent: Record) -> int:
    """The champion; in the paper's variants, the fittest member that has matured, or else the active one."""
    members = agent.population.members[: agent.population.count]
    if agent.breeder.rules.champion.enabled:
        return members["id"].tolist().index(agent.race.champion)
    proven = np.flatnonzero(members["samples"] >= agent.breeder.rules.odneat.maturation)
    return int(proven[members["fitness"][proven].argmax()] if proven.size else agent.population.active)


def digest(populations: Iterable[list[dict[str, Any]]]) -> str:
    """A hash of the live genes and scores of every robot's population, as `members_of` gives them."""
    hashed = hashlib.sha256()
    for members in populations:
        hashed.update(msgpack.packb(members))
    return hashed.hexdigest()[:32]
