"""The best controller that an offline optimiser finds in our arena: the yardstick for online evolution.

CMA-ES searches the weights of the same networks, with as much robot time as it likes. It starts once from nothing and
once from the best of several `champion` runs, and the better outcome is scored on seeds that neither search saw.
"""

import argparse
import json
import os
from pathlib import Path
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cma
import numpy as np

from odrace_ros.compiled.records import Array, Record
from odrace_ros.odneat.genes import best_slot, genes_of, genome_from
from odrace_ros.odneat.state import take_control
from odrace_ros.odneat.symmetry import keep_symmetry
from odrace_ros.settings import cycles_in, load_settings
from odrace_ros.settings.loading import parse_assignments
from odrace_ros.simulation.simulator import Simulator
from odrace_ros.simulation.spec import Spec

SEARCH_SEEDS, CHOICE_SEEDS, SCORING_SEEDS = 10**6, range(500, 508), range(600, 630)


class Proving:
    """One seed's arena, in which each genome meets the same start and the same lights."""

    def __init__(self, overrides: dict[str, Any], seed: int) -> None:
        self.simulator = Simulator(Spec.of(load_settings(None, overrides | {"seed": seed, "evolve": False})))
        self.state = list(self.simulator.stage.state().values())
        self.start = [array.tobytes() for array in self.state]

    def score(self, genome: Record, hours: float) -> float:
        for array, start in zip(self.state, self.start, strict=True):
            array.view(np.uint8).flat = np.frombuffer(start, np.uint8)
        agents = self.simulator.agents
        agents["earned"] = 0
        agents["population"]["genomes"][:, 0] = genome
        for agent in agents:
            take_control(agent, 0)
        self.simulator.run_to(cycles_in(hours))
        return float(agents["earned"].mean()) / hours


def mean_score(overrides: dict[str, Any], genome: Record, seeds: range, hours: float = 2) -> float:
    return float(np.mean([Proving(overrides, seed).score(genome, hours) for seed in seeds]))


def with_weights(template: Record, vector: Array, rules: Record) -> Record:
    genome = template.copy()
    links = genome["links"]
    genome["weight"][:links], genome["bias"][: genome["neurons"]] = np.split(np.clip(vector, -10, 10), [links])
    keep_symmetry(genome, rules)
    return genome


def search(overrides: dict[str, Any], start: Record, sigma: float, generations: int, hours: float) -> Record:
    vector = np.r_[start["weight"][: start["links"]], start["bias"][: start["neurons"]]]
    strategy = cma.CMAEvolutionStrategy(vector, sigma, {"popsize": 32, "seed": 1, "verbose": -9})
    for generation in range(generations):
        proving = Proving(overrides, SEARCH_SEEDS + generation)
        rules = proving.simulator.agents[0].breeder.rules
        vectors = strategy.ask()
        strategy.tell(vectors, [-proving.score(with_weights(start, vector, rules), hours) for vector in vectors])
    return with_weights(start, strategy.mean, rules)


def blank_genome(overrides: dict[str, Any], hidden: int) -> Record:
    """Symmetric, with zero weights. Hidden neurons are their own twins, and are linked to every node both ways."""
    anatomy = Spec.of(load_settings(None, overrides)).anatomy
    neurons = anatomy.outputs + hidden
    links = [(source, target) for target in range(neurons) for source in range(anatomy.inputs + neurons * bool(hidden))]
    genes = {
        "id": 1,
        "symmetric": True,
        "innovation": list(range(1, len(links) + 1)),
        "source": [source for source, _ in links],
        "target": [target for _, target in links],
        "weight": [0.0] * len(links),
        "neuron_id": list(range(1, neurons + 1)),
        "bias": [1.0] * anatomy.outputs + [0.0] * hidden,
        "twin": [1, 0, *range(2, neurons)],
    }
    return genome_from(genes, anatomy, 10)


def evolved_genome(overrides: dict[str, Any]) -> Record:
    genomes = []
    for seed in range(400, 408):
        simulator = Simulator(Spec.of(load_settings(None, overrides | {"seed": seed})))
        simulator.run_to(cycles_in(40))
        genomes.append(simulator.agents[0].population.genomes[best_slot(simulator.agents[0])].copy())
    return max(genomes, key=lambda genome: mean_score(overrides, genome, CHOICE_SEEDS, 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE", help="such as task=foraging")
    parser.add_argument("--generations", type=int, default=80, help="in each of the three searches")
    parser.add_argument("--hours", type=float, default=0.5, help="for each evaluation")
    parser.add_argument("--hidden", type=int, default=0, help="recurrent neurons, in the search from nothing")
    parser.add_argument("--genes", type=Path, help="write the best genome here")
    options = parser.parse_args()
    overrides = parse_assignments(options.settings) | {"variant": "champion"}

    mirrored = search(overrides, blank_genome(overrides, options.hidden), 1.0, options.generations, options.hours)
    candidates = {"from nothing, symmetric": mirrored, "best champion": evolved_genome(overrides)}
    for name, start in (("from nothing", mirrored.copy()), ("from a champion", candidates["best champion"].copy())):
        start["symmetric"] = False
        candidates[name] = search(overrides, start, 0.4, options.generations, options.hours)
    scores = {name: mean_score(overrides, genome, CHOICE_SEEDS) for name, genome in candidates.items()}
    best = max(scores, key=scores.__getitem__)
    searches = ", ".join(f"{name} {score:,.0f}" for name, score in scores.items())
    print(
        f"| {' '.join(options.settings)} | {mean_score(overrides, candidates[best], SCORING_SEEDS):,.0f} | {searches} |"
    )
    if options.genes:
        options.genes.write_text(json.dumps(genes_of(candidates[best])))


if __name__ == "__main__":
    main()
