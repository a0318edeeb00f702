"""A comparison's figures. Each has one panel, so that a narrow screen can show them one under another."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from aal.experiment.plots import COLOURS, NAMES, Lines, narrow_figure, plot_curves, save, wrapped
from aal.experiment.report.arms import Arm, Comparison
from aal.experiment.report.people import people_behind
from aal.experiment.report.tables import questions, size_shares
from aal.records import Array

STRATEGY_NUMBERS = {
    "beta": "β, the weight of exploitation",
    "reward": "Reward",
    "query_rate": "Share of rows asked about",
}


@dataclass(frozen=True)
class Picture:
    path: Path
    description: str


def draw(comparison: Comparison, metric: str, folder: Path, suffix: str) -> list[Picture]:
    """Draw the learning curves, first the metric's, and whichever other figures the runs have the numbers for."""
    arms = comparison.arms
    scores = dict.fromkeys([metric, *comparison.scores])
    numbers = {name: (title, _strategy_number(arms, name)) for name, title in STRATEGY_NUMBERS.items()}
    kinds: dict[str, dict[str, tuple[str, Lines]]] = {
        "curves": {score: (score, _scores(arms, score)) for score in scores},
        "questions": _questions(arms) if comparison.unit == "seconds" else {},
        "strategy": {name: (title, lines) for name, (title, lines) in numbers.items() if lines},
    }
    budgets = {arm.label: arm.settings["budget"] for arm in arms}
    title = f"{comparison.title}\nMean and 95% interval"
    pictures = []
    for kind, panels in kinds.items():
        for number, (name, (measure, lines)) in enumerate(panels.items()):
            path = folder / (f"{kind}{suffix}_{name}.png" if number else f"{kind}{suffix}.png")
            plot_curves(path, {measure: lines}, comparison.unit, title, budgets)
            pictures.append(Picture(path, f"{NAMES.get(measure, measure)}, by {comparison.unit} spent"))
    if rows := questions(comparison).exact:
        pictures.append(_draw_rates(folder / f"sizes{suffix}.png", arms))
        pictures.append(_draw_sizes(folder / f"sizes{suffix}_shown.png", rows))
    return pictures


def _draw_rates(path: Path, arms: list[Arm]) -> Picture:
    """Figure 1 of "Anytime Active Learning", with a line for each different annotator."""
    simulated: dict[tuple[tuple[int, float], ...], list[str]] = {}
    people = {}
    for arm in arms:
        if fit := arm.oracle_fit:
            simulated.setdefault(_by_size(fit, "cant_tell"), []).append(arm.label)
            people[_by_size(fit, "target")] = people_behind(fit, arm.dataset)
    names = [f"Simulated, in {run}" + f" and {len(more)} more" * bool(more) for run, *more in simulated.values()]
    names = ["The simulated annotator"] if len(simulated) == 1 else names
    names = [wrapped(name) for name in (*names, *(group.name for group in people.values()))]
    sources = " ".join(dict.fromkeys(group.source for group in people.values()))
    figure = narrow_figure(sources, height=2.8, legend=names)
    axes = figure.subplots()
    for number, points in enumerate([*simulated, *people]):
        style = "o-" if number < len(simulated) else "s--"
        axes.plot(*zip(*points, strict=True), style, color=COLOURS[number % len(COLOURS)])
    axes.set(xlabel="First words shown", ylabel="Share of “can’t tell”", ylim=(0, None))
    figure.legend(axes.get_lines(), names, loc="outside lower center", frameon=False)
    save(figure, path)
    return Picture(path, "Share of “can’t tell”, by words shown")


def _by_size(fit: dict[str, Any], rates: str) -> tuple[tuple[int, float], ...]:
    return tuple(sorted(zip(fit["sizes"], fit[rates], strict=True)))


def _draw_sizes(path: Path, rows: list[dict[str, Any]]) -> Picture:
    """Figure 4 of "Anytime Active Learning"."""
    names = [wrapped(row["Run"], 18) for row in rows]
    tallest = max(len(name.splitlines()) for name in names)
    description = "Share of the questions, by words shown"
    figure = narrow_figure(description, height=1.5 + len(rows) * (0.15 + 0.17 * tallest))
    axes, left = figure.subplots(), np.zeros(len(rows))
    for band, colour in zip(size_shares(np.zeros(1)), COLOURS, strict=False):
        shares = [row[band] for row in rows]
        axes.barh(range(len(rows)), shares, left=left, color=colour, label=band, tick_label=names)
        left += shares
    axes.set(xlabel="Share of the questions", xlim=(0, 1))
    axes.invert_yaxis()
    figure.legend(title="Words", frameon=False, loc="outside lower center", ncols=3)
    save(figure, path)
    return Picture(path, description)


def _scores(arms: list[Arm], score: str) -> Lines:
    return {arm.label: [(curve["spent"], curve[score]) for curve in arm.curves.values()] for arm in arms}


def _questions(arms: list[Arm]) -> dict[str, tuple[str, Lines]]:
    cant_tell, words = {}, {}
    for arm in arms:
        asked = [curve for curve in arm.curves.values() if curve["queries"][-1]]
        trials = [trial for run in arm.runs for trial in run.table("queries.csv", ("seconds", "size"))]
        cant_tell[arm.label] = [_cant_tell(curve) for curve in asked]
        words[arm.label] = [(t["seconds"].cumsum(), _running_mean(t["size"])) for t in trials if len(t["size"])]
    return {"cant_tell": ("Share of “can’t tell” so far", cant_tell), "words": ("Mean words shown so far", words)}


def _cant_tell(curve: dict[str, Array]) -> tuple[Array, Array]:
    asked = curve["queries"] > 0
    return curve["spent"][asked], 1 - curve["labels"][asked] / curve["queries"][asked]


def _running_mean(values: Array) -> Array:
    return values.cumsum() / np.arange(1, len(values) + 1)


def _strategy_number(arms: list[Arm], name: str) -> Lines:
    """Arms without the number stay in, with no curves, so that each arm has one colour in every figure."""
    lines = {}
    for arm in arms:
        runs = [run for run in arm.runs if name in run.columns("diagnostics.csv")]
        trials = [trial for run in runs for trial in run.table("diagnostics.csv", ("spent", name))]
        lines[arm.label] = [(trial["spent"], trial[name]) for trial in trials]
    return lines if any(lines.values()) else {}
