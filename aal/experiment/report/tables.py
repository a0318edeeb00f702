"""A comparison's tables: what each arm reached, and which differences are significant."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from aal.experiment.curves import digits_of, mean_and_margin, plus_minus
from aal.experiment.metrics import RECALL
from aal.experiment.plots import NAMES
from aal.experiment.report.arms import Arm, Comparison, TrialKey
from aal.experiment.report.statistics import area, holm, paired_p, spent_to_reach
from aal.experiment.run_folder import FINAL
from aal.records import Array

SIZE_BANDS = (10, 25, 50, 75, 100)


@dataclass(frozen=True)
class Sheet:
    caption: str
    shown: list[dict[str, str]]
    """Rounded, for people."""
    exact: list[dict[str, Any]]


def results(comparison: Comparison, metric: str, target: float | None) -> Sheet:
    """Without a target, take the score at which the weakest arm ends."""
    if target is None:
        target = np.floor(100 * min(mean_and_margin(_finals(arm, metric))[0] for arm in comparison.arms)) / 100
    reach_title = f"{comparison.unit.capitalize()} to {NAMES[metric]} {target:g}"
    shown, exact = [], []
    for arm in comparison.arms:
        measures = {name: _finals(arm, name) for name in (*comparison.scores, "labels", "spent")}
        measures["area"] = list(_areas(comparison, arm, metric).values())
        measures["to_target"] = [spent_to_reach(c["spent"], c[metric], target) for c in arm.curves.values()]
        measures["computing_seconds"] = [seconds for run in arm.runs for seconds in run.summary["computing_seconds"]]
        reached = int((~np.isnan(measures["to_target"])).sum())
        row: dict[str, Any] = {"run": arm.label, "trials": len(arm.curves), "metric": metric, "target": target}
        for name, values in measures.items():
            row[name], row[f"{name}_margin"] = mean_and_margin(values)
        exact.append({**row, "trials_reaching_target": reached})
        share = "" if reached == len(arm.curves) else f" ({reached} of {len(arm.curves)})"
        shown.append(
            {
                "Run": arm.label,
                "Trials": str(len(arm.curves)),
                **{NAMES[name]: plus_minus(measures[name]) for name in comparison.scores},
                "Labels": f"{row['labels']:.0f}",
                "Area": plus_minus(measures["area"]),
                reach_title: plus_minus(measures["to_target"], 0) + share if reached else "not reached",
            }
        )
    caption = (
        f"Means with 95% t intervals. Area is the mean {NAMES[metric]} over the first {_horizon(comparison):,.0f} "
        f"{comparison.unit}. The last column is over the trials that got there."
    )
    return Sheet(caption, shown, exact)


def outcomes(comparison: Comparison) -> Sheet:
    """What is measured at the end alone, with a row for each measure, since there may be many classes."""
    finals = {arm.label: [run.summary["final"] for run in arm.runs] for arm in comparison.arms}
    measures = dict.fromkeys(key for runs in finals.values() for final in runs for key in final if key not in FINAL)
    shown, exact = [], []
    for measure in measures:
        values = {arm: [value for final in runs for value in final.get(measure, ())] for arm, runs in finals.items()}
        is_recall = measure.startswith(RECALL)
        name = f"Recall of {measure.removeprefix(RECALL)}" if is_recall else measure.replace("_", " ").capitalize()
        shown.append({"At the end": name, **{arm: plus_minus(values[arm], digits_of(measure)) for arm in values}})
        for arm in values:
            mean, margin = mean_and_margin(values[arm])
            exact.append({"run": arm, "measure": measure, "mean": mean, "margin": margin})
    return Sheet("Means with 95% t intervals, over the trials that have the measure.", shown, exact)


def questions(comparison: Comparison) -> Sheet:
    """Table 2 and Figure 4 of "Anytime Active Learning". It has the runs whose oracle can abstain."""
    exact: list[dict[str, Any]] = []
    for arm in comparison.arms:
        sizes = np.concatenate([trial["size"] for run in arm.runs for trial in run.table("queries.csv", ["size"])])
        if (fits := arm.runs[0].summary["oracle"]) and "target" in fits[0] and len(sizes):
            asked, labels = sum(_finals(arm, "queries")), sum(_finals(arm, "labels"))
            order = np.argsort(fits[0]["sizes"])
            people = np.interp(sizes, np.array(fits[0]["sizes"])[order], np.array(fits[0]["target"])[order])
            row = {"Can’t tell": 1 - labels / asked, "People at these sizes": float(people.mean())}
            exact.append({"Run": arm.label, **row, **size_shares(sizes)})
    shown = [{key: value if key == "Run" else f"{value:.0%}" for key, value in row.items()} for row in exact]
    return Sheet("Shares of the questions, by their answer and by the words shown.", shown, exact)


def size_shares(sizes: Array) -> dict[str, float]:
    counts = np.bincount(np.searchsorted(SIZE_BANDS, sizes), minlength=len(SIZE_BANDS) + 1)
    names = [*(f"{low + 1}–{high}" for low, high in pairwise((0, *SIZE_BANDS))), f"over {SIZE_BANDS[-1]}"]
    return dict(zip(names, (counts / len(sizes)).tolist(), strict=True))


def tests(comparison: Comparison, metric: str) -> Sheet:
    finals = [dict(zip(arm.curves, _finals(arm, metric), strict=True)) for arm in comparison.arms]
    areas = [_areas(comparison, arm, metric) for arm in comparison.arms]
    exact: list[dict[str, Any]] = []
    for (one, first), (other, second) in combinations(enumerate(comparison.arms), 2):
        for measure, values in ((f"final {NAMES[metric]}", finals), ("area", areas)):
            shared = [key for key in first.curves if key in second.curves]
            pairs = np.array([(values[one][key], values[other][key]) for key in shared]).reshape(-1, 2)
            pairs = pairs[~np.isnan(pairs).any(axis=1)]
            difference, margin = mean_and_margin(pairs[:, 0] - pairs[:, 1])
            names = {"first": first.label, "second": second.label, "measure": measure, "pairs": len(pairs)}
            exact.append({**names, "difference": difference, "margin": margin, "p": paired_p(*pairs.T)})
    for row, adjusted in zip(exact, holm([row["p"] for row in exact]), strict=True):
        row["p_holm"] = float(adjusted)
    caption = (
        "Paired t-tests over the trials that share a seed, with Holm's correction for all the tests in this table."
    )
    return Sheet(caption, [_readable(row) for row in exact], exact)


def _readable(test: dict[str, Any]) -> dict[str, str]:
    names = {key.capitalize(): str(test[key]) for key in ("first", "second", "measure", "pairs")}
    if np.isnan(test["p"]):
        return {**names, "First less second": "", "Corrected p": "", "Ahead": "too few pairs"}
    return {
        **names,
        "First less second": f"{test['difference']:+.3f} ± {test['margin']:.3f}",
        "Corrected p": f"{test['p_holm']:.2g}",
        "Ahead": "neither" if test["p_holm"] >= 0.05 else "first" if test["difference"] > 0 else "second",
    }


def _finals(arm: Arm, name: str) -> list[float]:
    return [float(curve[name][-1]) for curve in arm.curves.values()]


def _areas(comparison: Comparison, arm: Arm, metric: str) -> dict[TrialKey, float]:
    until = _horizon(comparison)
    return {key: area(curve["spent"], curve[metric], until) for key, curve in arm.curves.items()}


def _horizon(comparison: Comparison) -> float:
    """The smallest budget, so that every area covers the same span."""
    return min(arm.runs[0].summary["budget"] or max(_finals(arm, "spent")) for arm in comparison.arms)
