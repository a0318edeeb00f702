"""Learning curves with their confidence bands."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from aal.experiment.curves import band
from aal.files import atomic_path
from aal.records import Array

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


def plot_curves(path: Path, panels: Mapping[str, Lines], unit: str, title: str) -> None:
    """Draw one panel for each measure, side by side."""
    labels = list(dict.fromkeys(label for lines in panels.values() for label in lines))
    legend_columns = max(1, min(len(labels), 45 * len(panels) // (6 + max(map(len, labels), default=0))))
    height = 3.7 + (0.22 * -(-len(labels) // legend_columns) if len(labels) > 1 else 0)
    figure = Figure(figsize=(max(6.0, 4.4 * len(panels)), height), layout="constrained")
    handles = {}
    for axes, (measure, lines) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True):
        for label, curves in lines.items():
            dash, colour = divmod(labels.index(label), len(COLOURS))
            grid, mean, margin = band(curves)
            (handles[label],) = axes.plot(grid, mean, DASHES[dash % len(DASHES)], color=COLOURS[colour])
            low, high = ((mean + side * margin).clip(0, 1 if measure in NAMES else None) for side in (-1, 1))
            axes.fill_between(grid, low, high, color=COLOURS[colour], alpha=0.15, linewidth=0)
        axes.set(xlabel=f"{unit.capitalize()} spent", ylabel=NAMES.get(measure, measure))
        axes.margins(x=0)
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    if len(labels) > 1:
        names = [label.replace("$", r"\$") for label in handles]
        figure.legend(handles.values(), names, loc="outside lower center", ncols=legend_columns, frameon=False)
    width = int(13 * figure.get_figwidth())
    figure.suptitle("\n".join(textwrap.fill(line, width) for line in title.splitlines()), fontsize=10, parse_math=False)
    with atomic_path(path) as scratch:
        figure.savefig(scratch, dpi=110)
