"""A comparison's tables: what each arm reached, and which differences are significant."""

from __future__ import annotations

from itertools import combinations, pairwise
from typing import Any

import numpy as np

from aal.experiment.curves import mean_and_margin, plus_minus, summarised
from aal.experiment.metrics import RECALL
from aal.experiment.plots import NAMES, in_a_sentence
from aal.experiment.report.arms import Arm, Comparison, TrialKey
from aal.experiment.report.people import people_behind
from aal.experiment.report.sheet import Sheet
from aal.experiment.report.statistics import area, holm, paired_p
from aal.experiment.report.target import Target, spending, spread
from aal.experiment.run_folder import FINAL
from aal.records import Array

SIZE_BANDS = (10, 25, 50, 75, 100)
INTERVALS = "Means with 95% t intervals. One that would pass a possible value is cut there, and given by its ends."


def results(comparison: Comparison, metric: str, target: Target) -> Sheet:
    shown, exact = [], []
    for arm in comparison.arms:
        spent = spending(arm, metric, target)
        measures = {name: arm.finals(name) for name in (*comparison.scores, "labels", "spent")}
        measures["area"] = list(_areas(comparison, arm, metric).values())
        measures["to_target"] = spent.tolist()
        measures["computing_seconds"] = [seconds for run in arm.runs for seconds in run.summary["computing_seconds"]]
        row: dict[str, Any] = {"run": arm.name, "trials": len(arm.curves), "metric": metric, "target": target.score}
        for name, values in measures.items():
            row[name], row[f"{name}_margin"] = mean_and_margin(values)
        row["trials_reaching_target"] = int(np.isfinite(spent).sum())
        exact.append(row | {f"to_target_{name}": value for name, value in spread(spent).items()})
        columns = dict.fromkeys((metric, "area", *comparison.scores))
        scores = {NAMES.get(name, "Area"): _cell(comparison, name, measures[name]) for name in columns}
        shown.append({"Run": arm.label, **scores, "Labels": f"{row['labels']:.0f}", "Trials": str(len(arm.curves))})
    span = f"{_horizon(comparison):,.0f} {comparison.unit}"
    caption = f"Scores are at the end of a trial. Area is the mean {in_a_sentence(metric)} over the first {span}."
    return Sheet("Results", f"{caption} {INTERVALS}", shown, exact)


def outcomes(comparison: Comparison) -> Sheet:
    """What is measured at the end alone, with a row for each measure, since there may be many classes."""
    finals = {arm.label: [run.summary["final"] for run in arm.runs] for arm in comparison.arms}
    measures = dict.fromkeys(key for runs in finals.values() for final in runs for key in final if key not in FINAL)
    shown, exact = [], []
    for measure in measures:
        values = {arm: [value for final in runs for value in final.get(measure, ())] for arm, runs in finals.items()}
        is_recall = measure.startswith(RECALL)
        name = f"Recall of {measure.removeprefix(RECALL)}" if is_recall else measure.replace("_", " ").capitalize()
        shown.append({"Measure": name, **{arm: _cell(comparison, measure, values[arm]) for arm in values}})
        for arm in values:
            mean, margin = mean_and_margin(values[arm])
            exact.append({"run": arm, "measure": measure, "mean": mean, "margin": margin})
    return Sheet("Other measures at the end", INTERVALS, shown, exact)


def questions(comparison: Comparison) -> Sheet:
    """Table 2 and Figure 4 of "Anytime Active Learning". It has the runs whose oracle can abstain."""
    people = {arm.label: people_behind(arm.oracle_fit, arm.dataset) for arm in comparison.arms if arm.oracle_fit}
    exact: list[dict[str, Any]] = []
    for arm in comparison.arms:
        sizes = np.concatenate([trial["size"] for run in arm.runs for trial in run.table("queries.csv", ["size"])])
        if (fit := arm.oracle_fit) and len(sizes):
            order = np.argsort(fit["sizes"])
            expected = np.interp(sizes, np.array(fit["sizes"])[order], np.array(fit["target"])[order]).mean()
            row = {"Run": arm.label, "Can’t tell": 1 - sum(arm.finals("labels")) / sum(arm.finals("queries"))}
            row |= {group.name: expected if group == people[arm.label] else np.nan for group in people.values()}
            exact.append(row | size_shares(sizes))
    shown = [{key: value if key == "Run" else _percent(value) for key, value in row.items()} for row in exact]
    caption = [
        "Shares of the questions. First, how many got “can’t tell”, and how many people would answer so at the same "
        "sizes, taking the rate of the longest size for longer ones. Then, how many showed each number of words.",
        *dict.fromkeys(group.source for group in people.values()),
    ]
    return Sheet("Questions and answers", " ".join(caption), shown, exact)


def _percent(share: float) -> str:
    return "" if np.isnan(share) else f"{share:.0%}"


def size_shares(sizes: Array) -> dict[str, float]:
    counts = np.bincount(np.searchsorted(SIZE_BANDS, sizes), minlength=len(SIZE_BANDS) + 1)
    names = [*(f"{low + 1}–{high}" for low, high in pairwise((0, *SIZE_BANDS))), f"over {SIZE_BANDS[-1]}"]
    return dict(zip(names, (counts / len(sizes)).tolist(), strict=True))


def tests(comparison: Comparison, metric: str, baseline: Arm | None) -> Sheet:
    finals = [dict(zip(arm.curves, arm.finals(metric), strict=True)) for arm in comparison.arms]
    areas = [_areas(comparison, arm, metric) for arm in comparison.arms]
    exact: list[dict[str, Any]] = []
    gaps = []
    numbered = sorted(enumerate(comparison.arms), key=lambda it: it[1] is baseline)
    for (one, first), (other, second) in combinations(numbered, 2):
        if baseline is not None and second is not baseline:
            continue
        for measure, values in ((f"final {NAMES[metric]}", finals), ("area", areas)):
            shared = [key for key in first.curves if key in second.curves]
            pairs = np.array([(values[one][key], values[other][key]) for key in shared]).reshape(-1, 2)
            pairs = pairs[~np.isnan(pairs).any(axis=1)]
            gaps.append(pairs[:, 0] - pairs[:, 1])
            difference, margin = mean_and_margin(gaps[-1])
            names = {"first": first.label, "second": second.label, "measure": measure, "pairs": len(pairs)}
            exact.append({**names, "difference": difference, "margin": margin, "p": paired_p(*pairs.T)})
    for row, adjusted in zip(exact, holm([row["p"] for row in exact]), strict=True):
        row["p_holm"] = float(adjusted)
    caption = (
        "Paired t-tests over the trials that share a seed, with Holm's correction for all the tests in this table. "
        "A run is ahead where the corrected p is below 0.05."
    )
    return Sheet("Which differences are significant", caption, list(map(_readable, exact, gaps)), exact)


def _readable(test: dict[str, Any], gaps: Array) -> dict[str, str]:
    names = {key.capitalize(): str(test[key]) for key in ("first", "second", "measure")}
    if np.isnan(test["p"]):
        return {**names, "Ahead": "too few pairs", "First less second": "", "Corrected p": "", "Pairs": str(len(gaps))}
    return {
        **names,
        "Ahead": "neither" if test["p_holm"] >= 0.05 else "first" if test["difference"] > 0 else "second",
        "First less second": "+" * (test["difference"] >= 0) + plus_minus(gaps, least=-1, most=1),
        "Corrected p": f"{test['p_holm']:.2g}",
        "Pairs": str(len(gaps)),
    }


def _cell(comparison: Comparison, measure: str, values: list[float]) -> str:
    return summarised(measure, values, len(comparison.arms[0].runs[0].summary["data"]["classes"]))


def _areas(comparison: Comparison, arm: Arm, metric: str) -> dict[TrialKey, float]:
    until = _horizon(comparison)
    return {key: area(curve["spent"], curve[metric], until) for key, curve in arm.curves.items()}


def _horizon(comparison: Comparison) -> float:
    """The smallest budget, so that every area covers the same span."""
    return min(arm.runs[0].summary["budget"] or max(arm.finals("spent")) for arm in comparison.arms)
