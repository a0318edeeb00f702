"""Learning curves with their confidence bands."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from aal.experiment.curves import band, end_of
from aal.records import Array
from aal.utils.files import atomic_path

Lines = Mapping[str, Sequence[tuple[Array, Array]]]
"""For each label, one curve of (spent, value) per trial."""

NAMES = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro F1",
    "micro_f1": "Micro F1",
    "found": "Share of the hits found",
    "file_accuracy": "Share of the file right",
}
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333")  # Okabe and Ito's
DASHES = ("-", "--", ":", "-.")
WIDTH = 4.0  # Inches. On a phone, letters of 10 points then come out about 12 pixels high.
LINE = 0.19  # Inches for a line of text.


def in_a_sentence(score: str) -> str:
    name = NAMES[score]
    return name if name.isupper() else name[0].lower() + name[1:]


def plot_curves(
    path: Path, panels: Mapping[str, Lines], unit: str, title: str, budgets: Mapping[str, float | None] | None = None
) -> None:
    """Draw one panel for each measure, one under another. Each label's line ends at its budget, if it has one."""
    labels = list(dict.fromkeys(label for lines in panels.values() for label in lines))
    drawn = [label for label in labels if any(lines.get(label) for lines in panels.values())]
    legend = [wrapped(label) for label in drawn] if len(labels) > 1 else []
    figure = narrow_figure(title, 2.8 * len(panels), legend)
    handles = {}
    for (axes,), (measure, lines) in zip(figure.subplots(len(panels), squeeze=False), panels.items(), strict=True):
        for label, curves in lines.items():
            dash, colour = divmod(labels.index(label), len(COLOURS))
            grid, mean, margin = band(curves, until=end_of(curves, (budgets or {}).get(label), measure in NAMES))
            (handles[label],) = axes.plot(grid, mean, DASHES[dash % len(DASHES)], color=COLOURS[colour])
            low, high = ((mean + side * margin).clip(*_possible(curves)) for side in (-1, 1))
            axes.fill_between(grid, low, high, color=COLOURS[colour], alpha=0.15, linewidth=0)
        axes.set(xlabel=f"{unit.capitalize()} spent", ylabel=NAMES.get(measure, measure))
        axes.margins(x=0)
        axes.locator_params(axis="x", nbins=5)
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    if legend:
        figure.legend([handles[label] for label in drawn], legend, loc="outside lower center", frameon=False)
    save(figure, path)


def _possible(curves: Sequence[tuple[Array, Array]]) -> tuple[float, float]:
    """Values that all lie from 0 to 1 are taken for shares."""
    values = np.concatenate([[], *(values for _, values in curves)])
    return -np.inf if (values < 0).any() else 0, np.inf if (values > 1).any() else 1


def narrow_figure(title: str, height: float, legend: Sequence[str] = ()) -> Figure:
    """Return a figure as wide as a phone, with `height` inches left beside its title and its legend's entries."""
    title = "\n".join(wrapped(line, 46) for line in title.splitlines())
    lines = sum(len(text.splitlines()) for text in (title, *legend))
    figure = Figure(figsize=(WIDTH, height + LINE * lines), layout="constrained")
    figure.suptitle(title, fontsize=10)
    return figure


def wrapped(text: str, width: int = 40) -> str:
    """Matplotlib would take what lies between two dollar signs for a formula."""
    return textwrap.fill(text, width).replace("$", r"\$")


def save(figure: Figure, path: Path) -> None:
    with atomic_path(path) as scratch:
        figure.savefig(scratch, dpi=180, bbox_inches="tight", pad_inches=0.04)  # A last tick's label may stick out.
