"""A comparison's figures."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from aal.experiment.metrics import SCORES
from aal.experiment.plots import Lines, plot_curves
from aal.experiment.report.arms import Arm, Comparison
from aal.records import Array

STRATEGY_NUMBERS = {
    "beta": "β, the weight of exploitation",
    "reward": "Reward",
    "query_rate": "Share of rows asked about",
}


def draw(comparison: Comparison, folder: Path, suffix: str) -> list[Path]:
    """Draw the learning curves, and whichever other figures the runs have the numbers for."""
    arms = comparison.arms
    figures: dict[str, dict[str, Lines]] = {
        "curves": {
            score: {arm.label: [(curve["spent"], curve[score]) for curve in arm.curves.values()] for arm in arms}
            for score in SCORES
        },
        "questions": _questions(arms) if comparison.unit == "seconds" else {},
        "strategy": {
            title: lines for name, title in STRATEGY_NUMBERS.items() if (lines := _strategy_number(arms, name))
        },
    }
    paths = []
    for name, panels in figures.items():
        if panels:
            paths.append(folder / f"{name}{suffix}.png")
            plot_curves(paths[-1], panels, comparison.unit, f"{comparison.title}\nMean and 95% interval")
    return paths


def _questions(arms: list[Arm]) -> dict[str, Lines]:
    cant_tell, words = {}, {}
    for arm in arms:
        asked = [curve for curve in arm.curves.values() if curve["queries"][-1]]
        trials = [trial for run in arm.runs for trial in run.table("queries.csv", ("seconds", "size"))]
        cant_tell[arm.label] = [_cant_tell(curve) for curve in asked]
        words[arm.label] = [(t["seconds"].cumsum(), _running_mean(t["size"])) for t in trials if len(t["size"])]
    return {"Share of “can’t tell” so far": cant_tell, "Mean words shown so far": words}


def _cant_tell(curve: dict[str, Array]) -> tuple[Array, Array]:
    asked = curve["queries"] > 0
    return curve["spent"][asked], 1 - curve["labels"][asked] / curve["queries"][asked]


def _running_mean(values: Array) -> Array:
    return values.cumsum() / np.arange(1, len(values) + 1)


def _strategy_number(arms: list[Arm], name: str) -> Lines:
    lines = {}
    for arm in arms:
        runs = [run for run in arm.runs if name in run.columns("diagnostics.csv")]
        if trials := [trial for run in runs for trial in run.table("diagnostics.csv", ("spent", name))]:
            lines[arm.label] = [(trial["spent"], trial[name]) for trial in trials]
    return lines
