"""What each arm spends to reach a target, as a share of what a baseline spends, on each data set and over them all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from aal.experiment.report.arms import Arm, Comparison
from aal.experiment.report.sheet import Sheet
from aal.experiment.report.statistics import spent_to_reach
from aal.records import Array

RESAMPLES, POINTS = 1_000, 201
METHOD = (
    "It is read off the mean curves, after a monotone fit, and the 95% interval is from resampling the trials. Under 1 "
    "is a saving. Where a run never gets there, its whole budget is counted, and the ratio is marked >."
)


@dataclass(frozen=True)
class Ratio:
    value: float
    resampled: Array
    is_reached: bool

    @property
    def interval(self) -> Array:
        return np.quantile(self.resampled, [0.025, 0.975])

    def __str__(self) -> str:
        interval = " ({:.2f} to {:.2f})".format(*self.interval) if np.ptp(self.resampled) > 1e-9 else ""
        return f"{'' if self.is_reached else '>'}{self.value:.2f}{interval}"


def ratios(comparison: Comparison, metric: str, baseline: Arm, wanted: float | None) -> dict[str, Ratio]:
    """Return them by arm. There are none if the baseline is at the target from the start.

    The target is where the baseline ends, unless another is `wanted`.
    """
    found = {}
    for arm in (arm for arm in comparison.arms if arm is not baseline):
        rng = np.random.default_rng(0)
        grid, curves = _resampled(baseline, metric, rng)
        is_paired = arm.curves.keys() == baseline.curves.keys()
        own_grid, own_curves = _resampled(arm, metric, np.random.default_rng(0) if is_paired else rng)
        targets = curves[:, -1] if wanted is None else np.full(len(curves), wanted)
        theirs, own = _spent(grid, curves, targets), _spent(own_grid, own_curves, targets)
        if not theirs[0] > 0:
            return {}
        shares = np.nan_to_num(own, nan=own_grid[-1]).clip(grid[1]) / np.nan_to_num(theirs, nan=grid[-1]).clip(grid[1])
        found[arm.label] = Ratio(float(shares[0]), shares[1:], bool(np.isfinite(own[0])))
    return found


def overview(by_data: Sequence[tuple[Comparison, dict[str, Ratio]]], baseline: str, target: str) -> Sheet:
    """Data sets whose costs have the same unit get a geometric mean."""
    rows = {f"{comparison.title}: {comparison.unit}": found for comparison, found in by_data}
    names = list(dict.fromkeys(name for found in rows.values() for name in found))
    for unit in dict.fromkeys(comparison.unit for comparison, _ in by_data):
        if len(alike := [found for comparison, found in by_data if comparison.unit == unit and found]) > 1:
            everywhere = (name for name in names if all(name in found for found in alike))
            means = {name: _geometric_mean([found[name] for found in alike]) for name in everywhere}
            rows[f"Geometric mean of {len(alike)}: {unit}"] = means
    shown = [{"Data": data, **{name: str(found.get(name, "")) for name in names}} for data, found in rows.items()]
    exact = [
        {"data": data, "run": name, "ratio": it.value, "low": it.interval[0], "high": it.interval[1]}
        | {"reached": it.is_reached}
        for data, found in rows.items()
        for name, it in found.items()
    ]
    gaps = f" A row is empty where {baseline} is there before any answer, or never." * (not all(rows.values()))
    return Sheet(
        f"Spent, as a share of what {baseline} spends", f"The target is {target}. {METHOD}{gaps}", shown, exact
    )


def _geometric_mean(found: list[Ratio]) -> Ratio:
    rng = np.random.default_rng(0)  # Each data set's trials are independent of the others'.
    resampled = np.mean([np.log(rng.permutation(it.resampled)) for it in found], axis=0)
    value = np.mean([np.log(it.value) for it in found])
    return Ratio(float(np.exp(value)), np.exp(resampled), all(it.is_reached for it in found))


def _resampled(arm: Arm, metric: str, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return a grid, and on it the trials' mean curve, followed by those of resamples."""
    trials = [arm.curves[key] for key in sorted(arm.curves)]
    grid = np.linspace(0, max(arm.finals("spent")), POINTS)
    curves = np.array([np.interp(grid, curve["spent"], np.nan_to_num(curve[metric])) for curve in trials])
    counts = rng.multinomial(len(curves), np.full(len(curves), 1 / len(curves)), RESAMPLES)
    return grid, np.vstack([np.ones(len(curves)), counts]) @ curves / len(curves)


def _spent(grid: Array, curves: Array, targets: Array) -> Array:
    rising = (isotonic_regression(curve).x for curve in curves)
    return np.array([spent_to_reach(grid, curve, target - 1e-9) for curve, target in zip(rising, targets, strict=True)])
