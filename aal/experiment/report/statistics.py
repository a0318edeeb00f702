"""What a report computes from learning curves."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.stats import ttest_rel

from aal.records import Array


def area(spent: Array, scores: Array, until: float) -> float:
    """Return the mean score from 0 to `until`. A curve that ends sooner keeps its last score.

    >>> area(np.array([0, 10]), np.array([0.5, 1.0]), until=20)
    0.875
    """
    if until <= 0:
        return float(scores[-1])
    grid = np.union1d(spent[spent < until], [0, until])
    return float(np.trapezoid(np.interp(grid, spent, scores), grid) / until)


def spent_to_reach(spent: Array, scores: Array, target: float) -> float:
    """Return where the curve, as straight lines between its points, first reaches the target; NaN if it never does.

    >>> spent_to_reach(np.array([0, 10, 20]), np.array([0.5, 1.0, 0.6]), target=0.75)
    5.0
    """
    if not (scores >= target).any():
        return np.nan
    first = int(np.argmax(scores >= target))
    span = slice(max(0, first - 1), first + 1)
    return float(np.interp(target, np.nan_to_num(scores[span]), spent[span]))


def paired_p(first: Array, second: Array) -> float:
    """Return the two-sided p of a paired t-test; NaN for fewer than two pairs."""
    differences = first - second
    if len(differences) < 2:
        return np.nan
    if np.ptp(differences) < 1e-12:  # SciPy gives NaN here, or warns.
        return float(abs(differences[0]) < 1e-12)
    return float(ttest_rel(first, second).pvalue)


def holm(p_values: Sequence[float]) -> Array:
    """Adjust for making all of these tests (Holm 1979), which SciPy does not offer. NaN is no test.

    >>> holm([0.01, 0.04, 0.03]).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    adjusted = np.array(p_values, dtype=float)
    order = np.argsort(adjusted)[: int((~np.isnan(adjusted)).sum())]
    adjusted[order] = np.maximum.accumulate(adjusted[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
