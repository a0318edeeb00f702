"""Choose a score to reach, and say what each arm spent to get there."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aal.experiment.curves import mean_and_margin
from aal.experiment.plots import in_a_sentence
from aal.experiment.report.arms import Arm, Comparison
from aal.experiment.report.sheet import Sheet
from aal.experiment.report.statistics import spent_to_reach
from aal.records import Array

CLEARLY = 0.01


@dataclass(frozen=True)
class Target:
    score: float
    """NaN if there is none."""
    reason: str


def choose_target(comparison: Comparison, metric: str, wanted: float | None, baseline: Arm | None = None) -> Target:
    """By default, take where the baseline ends, or else the weakest arm of those that beat chance."""
    level = chance(comparison, metric)
    guessing = f"Guessing scores {level:.3g}."
    if wanted is not None:
        return Target(wanted, f"The target is no better than chance. {guessing}" if 0 < level >= wanted else "")
    if baseline is not None:
        return Target(_end(baseline, metric), f"The target is the mean score at which {baseline.label} ends.")
    better = [arm for arm in comparison.arms if _end(arm, metric) >= level + CLEARLY]
    if not better:
        return Target(np.nan, f"No run ends clearly above chance, so there is no target. {guessing}")
    weakest = min(better, key=lambda arm: _end(arm, metric))
    among = "" if len(better) == len(comparison.arms) else " of those that beat chance"
    reason = f"The target is the mean score at which the weakest run{among} ends, {weakest.label}."
    return Target(_end(weakest, metric), f"{reason} {guessing}" if level else reason)


def _end(arm: Arm, metric: str) -> float:
    return mean_and_margin(arm.finals(metric))[0]


def chance(comparison: Comparison, metric: str) -> float:
    """A run that did not record it is taken to have classes of equal size."""
    if metric == "found":
        return 0.0  # Reading at random finds every hit too, only later.
    summaries = [run.summary for arm in comparison.arms for run in arm.runs]
    recorded = [summary["chance"][metric] for summary in summaries if metric in summary.get("chance", {})]
    return max(recorded, default=0.5 if metric == "auc" else 1 / len(summaries[0]["data"]["classes"]))


def spending(arm: Arm, metric: str, target: Target) -> Array:
    """Return what each trial had spent on reaching the target; NaN for one that never did."""
    least = target.score - 1e-9
    return np.array([spent_to_reach(curve["spent"], curve[metric], least) for curve in arm.curves.values()])


def spread(spent: Array) -> dict[str, float]:
    """A trial that never got there ranks as the slowest, since leaving it out would flatter its arm.

    >>> spread(np.array([30.0, np.nan, 10.0]))
    {'median': 30.0, 'fastest': 10.0, 'slowest': nan}
    """
    ranked = np.nan_to_num(spent, nan=np.inf)
    found = {"median": np.median(ranked), "fastest": ranked.min(), "slowest": ranked.max()}
    return {name: float(value) if np.isfinite(value) else np.nan for name, value in found.items()}


def to_target(comparison: Comparison, metric: str, target: Target) -> Sheet:
    if np.isnan(target.score):
        return Sheet(f"{comparison.unit.capitalize()} to a target", target.reason, [], [])
    shown = []
    for arm in comparison.arms:
        spent = spending(arm, metric, target)
        cells = {name.capitalize(): _cell(value) for name, value in spread(spent).items()}
        shown.append({"Run": arm.label, "Reached": f"{np.isfinite(spent).sum()} of {len(spent)}", **cells})
    caption = f"{target.reason} A trial that never reaches the target counts as the slowest.".strip()
    title = f"{comparison.unit.capitalize()} until {in_a_sentence(metric)} reaches {target.score:.3f}"
    return Sheet(title, caption, shown, [])


def _cell(spent: float) -> str:
    if np.isnan(spent):
        return "not reached"
    return f"{max(spent, 1):,.0f}" if spent else "at the start"
