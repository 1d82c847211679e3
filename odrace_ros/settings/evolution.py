"""The settings of a robot's own evolution."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from odrace_ros.validation import Model

MAX_POPULATION = 100
MAX_TABU = 32

Probability = Annotated[float, Field(ge=0, le=1)]
Cycles = Annotated[int, Field(ge=1, le=10**9)]


class Variant(NamedTuple):
    racing: bool = False
    cloning: bool = False
    extinction: bool = False
    champion: bool = False
    defaults: dict[str, Any] = {}  # noqa: RUF012


CHAMPION_DEFAULTS = {
    "odneat": {"population": 10},
    "network": {"energy_input": False},
    "variation": {
        "symmetry": True,
        "rings": True,
        "initial_weight": 0.6,
        "weight_rate": 0.3,
        "weight_sigma": 1.2,
        "crossover_rate": 0.15,
        "add_neuron_rate": 0.01,
        "add_link_rate": 0.02,
    },
}
VARIANTS = {
    "champion": Variant(champion=True, defaults=CHAMPION_DEFAULTS),
    "odneat": Variant(),
    "racing": Variant(racing=True),
    "ppc-rem": Variant(cloning=True, extinction=True),
    "ppc-norem": Variant(cloning=True),
    "racing-ppc-rem": Variant(racing=True, cloning=True, extinction=True),
    "racing-ppc-norem": Variant(racing=True, cloning=True),
}


class Odneat(Model):
    population: int = Field(40, ge=2, le=MAX_POPULATION)
    """Genomes that a robot keeps."""
    maturation: Cycles = 500
    """Cycles for which a new controller is never replaced."""
    initial_energy: float = Field(100, gt=0, le=1e9)
    """A new controller's virtual energy."""
    max_energy: float = Field(1000, gt=0, le=1e9)
    """The cap on virtual energy."""
    inherit_fitness: bool = False
    """A child made without crossover starts from its parent's fitness and sample count, as in the authors' code."""
    exchange: bool = True
    """Whether robots send anything to each other."""
    species_distance: float = Field(3.0, ge=0)
    """Genomes closer than this belong to one species."""
    excess_cost: float = Field(1.0, ge=0)
    """c1 of NEAT's distance."""
    disjoint_cost: float = Field(1.0, ge=0)
    """c2 of NEAT's distance."""
    weight_cost: float = Field(0.4, ge=0)
    """c3 of NEAT's distance."""
    tabu_size: int = Field(30, ge=0, le=MAX_TABU)
    """Entries on the tabu list."""
    tabu_distance: float = Field(1.0, ge=0)
    """A received genome closer than this to an entry is dropped."""
    tabu_memory: Cycles = 50
    """An entry lapses after this many received genomes unlike it."""


class Network(Model):
    slope: float = Field(4.9, gt=0, le=1000)
    """Of the logistic activation."""
    max_weight: float = Field(10, gt=0, le=1000)
    """Weights and biases stay within plus and minus this."""
    energy_input: bool = True
    """Whether the energy input carries the energy level, or stays at zero."""


class Variation(Model):
    initial_weight: float = Field(10, ge=0, le=1000)
    """The weights of a random genome lie within plus and minus this; with `rings`, their deviation."""
    crossover_rate: Probability = 0.25
    """Per offspring."""
    add_neuron_rate: Probability = 0.03
    """Per offspring."""
    add_link_rate: Probability = 0.05
    """Per offspring."""
    weight_rate: Probability = 0.1
    """Per weight and bias."""
    weight_sigma: float = Field(0.5, ge=0, le=1000)
    """Of the Gaussian step."""
    redraw: bool = False
    """Mutate as the authors' code does, in place of the two above: 80% of the weights, and 95% of those drawn anew."""
    symmetry: bool = False
    """New genomes mirror left and right."""
    asymmetry_rate: Probability = 0.03
    """With `symmetry`, the share of offspring whose mutation need not keep to it."""
    rings: bool = False
    """Draw and mutate a ring of sensors' weights together, as smooth functions of their bearings."""


class Champion(Model):
    batch: int = Field(1000, ge=100, le=10**6, multiple_of=100)
    """Cycles over which noise is measured; a multiple of 100. Best near the time that the task takes to vary."""
    least_trial: Cycles = 300
    """Cycles that every challenger gets."""
    allowance: float = Field(1.5, ge=0, le=1e9)
    """The reward by which a new challenger may trail the champion, in deviations of a batch's reward."""
    patience: float = Field(4, gt=0)
    """Batches over which that allowance shrinks to nothing."""
    proof: float = Field(3, gt=0, le=1000)
    """Batches that a challenger must run to become champion, and a champion to be broadcast."""
    late_proof: float = Field(5, ge=0, le=1000)
    """Batches more that a challenger must run once 20 have failed, since a late win is likelier to be luck."""
    luck: float = Field(0.25, ge=0, le=100)
    """Standard errors that are taken off a winner's rate, for the luck that helped it win."""
    confidence: float = Field(0.75, ge=0, le=100)
    """Standard errors below its rate at which a genome is ranked."""
    memory: int = Field(60, ge=1, le=10**6)
    """Batches that a rate remembers, and the longest trial."""
    rest: float = Field(18, ge=0, le=10**6)
    """The most batches that the champion runs between challengers."""
    stagnation: float = Field(120, gt=0)
    """Failed challengers after which it rests that long."""
    restart_rate: Probability = 0.8
    """The share of challengers that are random genomes, while the champion is no better than those."""
    restart_lead: float = Field(1.3, gt=0)
    """The champion's lead over them, in their deviations, at which that share has halved."""
    switch_rate: Probability = 0.8
    """The share of random genomes that get a two-state switch, once 20 without have not been enough."""
    opposite_rate: Probability = 0.35
    """The odds that a failed mutation is followed by its opposite."""
    hearsay: float = Field(5, ge=0, le=1000)
    """Batches of evidence that a neighbour's claim is worth."""
    alarm: float = Field(18, gt=0)
    """The shortfall, in deviations of a batch's reward, that is taken for a changed world or body."""
    repairs: int = Field(150, ge=0, le=10**6)
    """Challengers after such a slump that may be repairs of the last good champion."""
    step_spread: float = Field(1, ge=1, le=100)
    """Robots race step sizes up to this factor either side of `variation.weight_sigma`; 1 turns that off."""


class Racing(Model):
    alpha: float = Field(0.95, gt=0, lt=1)
    """α of the Hoeffding bound."""
    percentile: float = Field(50, ge=0, le=100)
    """P of the minimal criterion."""
    weight: float = Field(1, gt=0, le=1)
    """W of the minimal criterion."""
    criterion: Literal["ratchet", "median"] = "ratchet"
    """`ratchet` is the paper's equation, which never falls; `median` is the plain percentile of its text."""


class Cloning(Model):
    rest: Cycles = 1000
    """P_c: cycles between a robot's clonings."""
    timeout: Cycles = 10
    """Cycles after which an unanswered handshake expires."""
