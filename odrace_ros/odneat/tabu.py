"""The tabu list: failed and evicted genomes, whose likes are not taken in from other robots."""

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.lanes import lowest_bit
from odrace_ros.compiled.records import Record, copy_record, record
from odrace_ros.odneat.genome import GENOME, distance
from odrace_ros.settings.evolution import MAX_TABU

# Time is counted in `received` genomes. An entry holds while that is below its `lapses`. `entered` orders them by age.
TABU = record(
    received="i8", entries="i8", lapses=("i8", MAX_TABU), entered=("i8", MAX_TABU), genomes=(GENOME, MAX_TABU)
)


@inlined
def holds(tabu: Record, entry: int) -> bool:
    return tabu.received < tabu.lapses[entry]


@compiled
def forbid(tabu: Record, genome: Record, odneat: Record) -> None:
    """Take the place of a lapsed entry, or else of the oldest."""
    if odneat.tabu_size == 0:
        return
    place = 0
    for entry in range(odneat.tabu_size):
        if not holds(tabu, entry):
            place = entry
            break
        if tabu.entered[entry] < tabu.entered[place]:
            place = entry
    tabu.entries += 1
    tabu.entered[place], tabu.lapses[place] = tabu.entries, tabu.received + odneat.tabu_memory
    copy_record(tabu.genomes[place], genome)


@compiled
def entries_like(tabu: Record, genome: Record, odneat: Record) -> int:
    """As a set of bits."""
    alike = 0
    for entry in range(odneat.tabu_size):
        if holds(tabu, entry) and distance(genome, tabu.genomes[entry], odneat) < odneat.tabu_distance:
            alike |= 1 << entry
    return alike


@inlined
def screen(tabu: Record, alike: int, odneat: Record) -> bool:
    """Count a received genome and renew the entries like it. Returns whether it passes."""
    passes = True
    while alike:
        entry = lowest_bit(alike)
        alike &= alike - 1
        if holds(tabu, entry):
            tabu.lapses[entry] = tabu.received + 1 + odneat.tabu_memory
            passes = False
    tabu.received += 1
    return passes
