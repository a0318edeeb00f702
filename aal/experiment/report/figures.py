"""A comparison's figures."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from aal.experiment.plots import COLOURS, Lines, plot_curves
from aal.experiment.report.arms import Arm, Comparison
from aal.experiment.report.tables import questions, size_shares
from aal.files import atomic_path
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
            for score in comparison.scores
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
    if fits := [fit for arm in arms for fit in arm.runs[0].summary["oracle"][:1] if "target" in fit]:
        paths.append(folder / f"sizes{suffix}.png")
        _draw_sizes(paths[-1], fits[0], questions(comparison).exact)
    return paths


def _draw_sizes(path: Path, fit: dict[str, Any], rows: list[dict[str, Any]]) -> None:
    """Figures 1 and 4 of "Anytime Active Learning"."""
    figure = Figure(figsize=(13.2, max(3.4, 1 + 0.25 * len(rows))), layout="constrained")
    rates, mix = figure.subplots(1, 2)
    rates.plot(fit["sizes"], fit["target"], "o--", color=COLOURS[1], label="People")
    rates.plot(fit["sizes"], fit["cant_tell"], "o-", color=COLOURS[0], label="The simulated annotator")
    rates.set(xlabel="First words shown", ylabel="Share of “can’t tell”", ylim=(0, None))
    rates.legend(frameon=False)
    left = np.zeros(len(rows))
    for band, colour in zip(size_shares(np.zeros(1)), COLOURS, strict=False):
        shares = [row[band] for row in rows]
        mix.barh([row["Run"] for row in rows], shares, left=left, color=colour, label=band)
        left += shares
    mix.set(xlabel="Share of the questions", xlim=(0, 1))
    mix.invert_yaxis()
    mix.legend(title="Words", frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    with atomic_path(path) as scratch:
        figure.savefig(scratch, dpi=110)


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
