"""Means and intervals over trials."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from aal.records import Array


def mean_and_margin(values: Sequence[float | None] | Array) -> tuple[float, float]:
    """Return the mean of the defined values, and half of its 95% t interval. Either is NaN if they are too few."""
    known = np.array(values, dtype=float)
    known = known[~np.isnan(known)]
    if len(known) < 2:
        return (float(known[0]) if len(known) else np.nan), np.nan
    return float(known.mean()), float(stdtrit(len(known) - 1, 0.975) * known.std(ddof=1) / np.sqrt(len(known)))


def digits_of(measure: str) -> int:
    """Counts need fewer than shares."""
    return 1 if measure in ("queries", "labels", "spent", "classes_found", "answers_at_stop", "checks") else 3


def plus_minus(values: Sequence[float | None] | Array, digits: int = 3) -> str:
    mean, margin = mean_and_margin(values)
    if np.isnan(mean):
        return "undefined"
    return f"{mean:.{digits}f}" + ("" if np.isnan(margin) else f" ± {margin:.{digits}f}")


def band(curves: Sequence[tuple[Array, Array]], points: int = 101) -> tuple[Array, Array, Array]:
    """Return a grid, and the mean and margin of curves of (spent, score) on it. A short curve keeps its last score."""
    curves = [(spent, values) for spent, values in curves if len(spent)]
    grid = np.linspace(0, max((spent[-1] for spent, _ in curves), default=0), points)
    values = np.array([np.interp(grid, spent, values) for spent, values in curves]).reshape(-1, points)
    mean, margin = np.array([mean_and_margin(column) for column in values.T]).T
    return grid, mean, margin
