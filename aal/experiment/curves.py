"""Means and intervals over trials."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from aal.records import Array

COUNTS = ("queries", "labels", "spent", "classes_found", "answers_at_stop", "checks")


def mean_and_margin(values: Sequence[float | None] | Array) -> tuple[float, float]:
    """Return the mean of the defined values, and half of its 95% t interval. Either is NaN if they are too few."""
    known = np.array(values, dtype=float)
    known = known[~np.isnan(known)]
    if len(known) < 2:
        return (float(known[0]) if len(known) else np.nan), np.nan
    return float(known.mean()), float(stdtrit(len(known) - 1, 0.975) * known.std(ddof=1) / np.sqrt(len(known)))


def digits_of(measure: str) -> int:
    """Counts need fewer than shares."""
    return 1 if measure in COUNTS else 3


def plus_minus(
    values: Sequence[float | None] | Array, digits: int = 3, least: float = -np.inf, most: float = np.inf
) -> str:
    """An interval that would pass a possible value is cut there, and written by its ends.

    >>> plus_minus([0.5, 0.52]), plus_minus([0.9, 0.92], most=1)
    ('0.510 ± 0.127', '0.910 (0.783 to 1.000)')
    """
    mean, margin = mean_and_margin(values)
    if np.isnan(margin):
        return "undefined" if np.isnan(mean) else f"{mean:.{digits}f}"
    if least - 1e-9 <= mean - margin and mean + margin <= most + 1e-9:
        return f"{mean:.{digits}f} ± {margin:.{digits}f}"
    return f"{mean:.{digits}f} ({max(least, mean - margin):.{digits}f} to {min(most, mean + margin):.{digits}f})"


def summarised(measure: str, values: Sequence[float | None] | Array, classes: int) -> str:
    """Return the mean and the interval of a count or a share, and how many trials have it unless all do."""
    most = classes if measure == "classes_found" else np.inf if measure in COUNTS else 1
    known = int((~np.isnan(np.array(values, dtype=float))).sum())
    share = f" in {known} of {len(values)} trials" if 0 < known < len(values) else ""
    return plus_minus(values, digits_of(measure), 0, most) + share


def end_of(curves: Sequence[tuple[Array, Array]], budget: float | None, is_score: bool) -> float | None:
    """A model keeps its score while the budget lies unspent. Numbers about the questions end with the last one."""
    if budget is None or is_score:
        return budget
    return min(budget, max((spent[-1] for spent, _ in curves if len(spent)), default=0))


def band(
    curves: Sequence[tuple[Array, Array]], points: int = 101, until: float | None = None
) -> tuple[Array, Array, Array]:
    """Return a grid, and the mean and margin of curves of (spent, score) on it. A short curve keeps its last score.

    The grid ends at `until`, or else with the longest curve.
    """
    curves = [(spent, values) for spent, values in curves if len(spent)]
    grid = np.linspace(0, until or max((spent[-1] for spent, _ in curves), default=0), points)
    values = np.array([np.interp(grid, spent, values) for spent, values in curves]).reshape(-1, points)
    mean, margin = np.array([mean_and_margin(column) for column in values.T]).T
    return grid, mean, margin
