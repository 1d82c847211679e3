"""Any set of results as tidy tables, with the statistics."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from odrace_ros.errors import InputError, unknown
from odrace_ros.study.choice import chosen_pairs, compared_factors, levels_of
from odrace_ros.study.index import Compare
from odrace_ros.study.measures import MEASURES, measure, transfers_of
from odrace_ros.study.samples import Found, find_samples
from odrace_ros.study.statistics import holm, mann_whitney, with_interval
from odrace_ros.validation import validate

MAX_PAIRS = 5000
TEST_COLUMNS = ["n_first", "n_second", "median_first", "median_second", "u", "a12", "p", "p_holm"]


def load(*paths: str | Path) -> "Tables":
    """Read runs, studies, or folders that hold any of these."""
    return Tables(find_samples([Path(path) for path in paths]))


class Tables:
    """Each table has a column for each of `factors`. A cell is the runs that agree in all of them."""

    def __init__(self, found: Found) -> None:
        self.notes, self.results = found.notes, [sample.result for sample in found.samples]
        self.title = "; ".join(dict.fromkeys(study.title for study in found.studies))
        self.choice = found.studies[0].compare if len(found.studies) == 1 else Compare()
        self.levels = levels_of(found.cells)
        self.factors = list(self.levels)
        self._curves, finals = zip(*map(measure, self.results), strict=True)
        rows = [
            sample.factors
            | {"seed": sample.result.settings.seed, **final}
            | {"digest": sample.result.summary.get("digest"), "folder": str(sample.result.folder)}
            for sample, final in zip(found.samples, finals, strict=True)
        ]
        self.runs = pd.DataFrame(rows).rename_axis("run")
        """A row for each run, with its final measures. The index is its place in `results`."""
        self.measures = [name for name in MEASURES if self.runs[name].notna().any()]

    @cached_property
    def curves(self) -> pd.DataFrame:
        """A row for each run and each of up to 100 hours along it."""
        curves = pd.concat(map(pd.DataFrame, self._curves), keys=self.runs.index).droplevel(1)
        return self.runs[[*self.factors, "seed"]].join(curves).reset_index()

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each measure and cell: `n`, `mean`, `sd`, its 95% interval `low` to `high`, and the quartiles."""
        cells = self.runs.groupby(self.factors, sort=False)
        return self._by_measure(cells, quartiles={"q1": 0.25, "median": 0.5, "q3": 0.75})

    @cached_property
    def bands(self) -> pd.DataFrame:
        """As `summary` without the quartiles, for each `hour` of the curves."""
        return self._by_measure(self.curves.groupby([*self.factors, "hour"], sort=False), quartiles={})

    def _by_measure(self, groups: Any, quartiles: dict[str, float]) -> pd.DataFrame:
        tables = {
            name: with_interval(groups[name].agg(n="count", mean="mean", sd="std")).assign(
                **{column: groups[name].quantile(share) for column, share in quartiles.items()}
            )
            for name in self.measures
        }
        table = pd.concat(tables, names=["measure"]).reset_index()
        return table[table["n"] > 0].reset_index(drop=True)

    def transfers(self, runs: Sequence[int] | None = None) -> pd.DataFrame:
        """A row for each run, sender and receiver: genomes that came by `broadcast`, and those `cloned`."""
        chosen = list(self.runs.index if runs is None else runs)
        passed = pd.concat([transfers_of(self.results[run]) for run in chosen], keys=chosen, names=["run", None])
        return self.runs[[*self.factors, "seed"]].join(passed.droplevel(1), how="inner").reset_index()

    def choose(self, by: str | Sequence[str] = (), against: Any = None, pairs: Sequence[Any] = ()) -> Compare:
        """The study's own choice of comparisons, unless one is given."""
        if not (by or pairs or against is not None):
            return self.choice
        return validate(Compare, {"by": by or self.choice.by, "against": against, "pairs": pairs})

    def compare(
        self, *measures: str, by: str | Sequence[str] = (), against: Any = None, pairs: Sequence[Any] = ()
    ) -> pd.DataFrame:
        """Mann-Whitney tests of level `first` against `second` of the factor `by`, with all other factors held.

        Holm's correction is over the pairs that share the measure, `by` and the held factors.
        """
        for name in set(measures) - MEASURES.keys():
            raise InputError(unknown("measure", name, MEASURES))
        choice = self.choose(by, against, pairs)
        families = []
        for factor in compared_factors(choice, self.levels):
            held = [other for other in self.factors if other != factor]
            for key, runs in self.runs.groupby(held, sort=False) if held else [((), self.runs)]:
                cells = dict(iter(runs.groupby(factor, sort=False)))
                chosen = chosen_pairs(choice, [level for level in self.levels[factor] if level in cells])
                families.append((dict(zip(held, key, strict=True)) | {"by": factor}, cells, chosen))
        if (count := sum(len(chosen) for *_, chosen in families)) > MAX_PAIRS:
            raise InputError(f"{count:,} pairs to compare; the limit is {MAX_PAIRS:,}. Choose some with --against")
        rows = [
            {"measure": name} | place | test
            for name in measures or self.measures
            for place, cells, chosen in families
            for test in _family(name, cells, chosen)
        ]
        return pd.DataFrame(rows, columns=["measure", *self.factors, "by", "first", "second", *TEST_COLUMNS])


def _family(name: str, cells: dict[Any, pd.DataFrame], pairs: Sequence[tuple[Any, Any]]) -> list[dict[str, Any]]:
    values = {level: runs[name].dropna().to_numpy() for level, runs in cells.items()}
    tests = [
        {"first": first, "second": second} | mann_whitney(values[first], values[second])
        for first, second in pairs
        if len(values[first]) and len(values[second])
    ]
    return [test | {"p_holm": p} for test, p in zip(tests, holm([test["p"] for test in tests]), strict=True)]
