"""Tests and intervals that take one run as one sample."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from odrace_ros.compiled.records import Array

CONFIDENCE = 0.95
ALPHA = 0.05


def mann_whitney(first: Array, second: Array) -> dict[str, float]:
    """Two-tailed. `a12` is Vargha and Delaney's effect size: the odds that a run of `first` is the higher of two."""
    u, p = stats.mannwhitneyu(first, second, alternative="two-sided")
    return {
        "n_first": len(first),
        "n_second": len(second),
        "median_first": float(np.median(first)),
        "median_second": float(np.median(second)),
        "u": float(u),
        "a12": float(u) / (len(first) * len(second)),
        "p": 1.0 if np.isnan(p) else float(p),  # All values tie.
    }


def holm(p_values: Sequence[float]) -> Array:
    """The p-values of one family of tests, adjusted by Holm's step-down method."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def with_interval(table: pd.DataFrame) -> pd.DataFrame:
    """From the columns `n`, `mean` and `sd`: Student's interval for the mean. One run has none."""
    reach = stats.t.ppf((1 + CONFIDENCE) / 2, table["n"] - 1) * table["sd"] / np.sqrt(table["n"])
    return table.assign(low=table["mean"] - reach, high=table["mean"] + reach)
