"""Which levels of which factors are compared."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from odrace_ros.errors import InputError, unknown
from odrace_ros.study.index import Compare, Level

Levels = Mapping[str, Sequence[Level]]


def levels_of(cells: Sequence[Mapping[str, Level]]) -> dict[str, list[Level]]:
    """Each factor's levels, in the order in which they first come."""
    levels = {factor: list(dict.fromkeys(cell[factor] for cell in cells)) for factor in cells[0]}
    if len(levels.get("arm", [])) > 1 and len(levels["variant"]) > 1:
        arms_with_variants = {(cell["arm"], cell["variant"]) for cell in cells}
        if len(arms_with_variants) == len(levels["arm"]):  # The arms set it, so it cannot be held while they differ.
            del levels["variant"]
    return levels


def compared_factors(compare: Compare, levels: Levels) -> list[str]:
    """Raises InputError if the choice names a factor or a level that the runs do not have."""
    for factor in compare.by:
        if factor not in levels:
            raise InputError(unknown("factor to compare by:", factor, levels))
    varying = [factor for factor in levels if len(levels[factor]) > 1 and factor != "task"]
    usual: list[str] = [factor for factor in ("variant", "arm") if factor in varying]
    factors = list(dict.fromkeys(compare.by)) or usual or varying[:1] or ["variant"]
    names = [{str(level) for level in levels[factor]} for factor in factors]
    for chosen in compare.pairs if compare.against is None else [(compare.against,)]:
        for name in set(chosen).difference(*names):
            raise InputError(unknown(f"{' or '.join(factors)} to compare:", name, set().union(*names)))
        if len(set(chosen)) < len(chosen) or not any(own.issuperset(chosen) for own in names):
            raise InputError(f"cannot compare {' with '.join(chosen)}: a pair is two levels of one factor")
    return factors


def chosen_pairs(compare: Compare, levels: Sequence[Level]) -> list[tuple[Level, Level]]:
    named = {str(level): level for level in levels}
    if compare.against is not None:
        pairs = [(name, compare.against) for name in named if name != compare.against]
    else:
        pairs = compare.pairs or [(later, earlier) for earlier, later in combinations(named, 2)]
    distinct = {frozenset(pair): pair for pair in pairs}.values()
    return [(named[first], named[second]) for first, second in distinct if first in named and second in named]
