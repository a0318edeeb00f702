"""Where a run's numbers go, besides its tables."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np

from aal.experiment.curves import band, end_of
from aal.experiment.metrics import ALL_SCORES
from aal.experiment.run_folder import flattened
from aal.experiment.simulation import Row, Trial
from aal.records import WHOLE

MOST_POINTS = 2_000
MOST_SIZES = 12
BUDGET = "budget_in_force"
"""A key of the settings that a logger gets: `budget`, or what stood in for it. None where a run has no limit."""


@runtime_checkable
class Logger(Protocol):
    def log_trial(self, folder: Path, trial: Trial) -> None: ...

    def log_run(self, folder: Path, trials: Sequence[Trial], settings: dict[str, Any]) -> None: ...


class NoLogger:
    def log_trial(self, folder: Path, trial: Trial) -> None:
        """Write nothing."""

    def log_run(self, folder: Path, trials: Sequence[Trial], settings: dict[str, Any]) -> None:
        """Write nothing."""


class TensorBoard:
    """Each trial is a sub-run, and the run's own folder holds their mean. A step is a second, or a label, spent."""

    def log_trial(self, folder: Path, trial: Trial) -> None:
        from torch.utils.tensorboard import SummaryWriter

        with SummaryWriter(str(folder / f"trial_{trial.number}")) as writer:
            for tag, (spent, values) in _series(trial).items():
                stride = -(-len(spent) // MOST_POINTS)
                for step, value in zip(spent[::stride], values[::stride], strict=True):
                    writer.add_scalar(tag, value, round(step))

    def log_run(self, folder: Path, trials: Sequence[Trial], settings: dict[str, Any]) -> None:
        from torch.utils.tensorboard import SummaryWriter
        from torch.utils.tensorboard.summary import hparams

        series = [_series(trial) for trial in trials]
        with SummaryWriter(str(folder)) as writer:
            for tag in dict.fromkeys(tag for tags in series for tag in tags):
                curves = [tags[tag] for tags in series if tag in tags]
                grid, mean, _ = band(curves, until=end_of(curves, settings.get(BUDGET), tag.startswith("score/")))
                for step, value in dict(zip(grid.round().astype(int).tolist(), mean, strict=True)).items():
                    writer.add_scalar(tag, value, step)
            writer.add_text("settings", f"```\n{json.dumps(settings, indent=2)}\n```")
            # add_hparams would open a second run for these. It would also write an experiment summary, and TensorBoard
            # takes its table's columns from the first such that it finds. With none, it looks at every run.
            _, start, end = hparams(_columns(settings), {})
            for summary in (start, end):
                writer._get_file_writer().add_summary(summary)


def _series(trial: Trial) -> dict[str, tuple[Any, Any]]:
    points: dict[str, list[tuple[float, float]]] = {}
    sizes = [size for size, _ in Counter(map(_size, trial.queries)).most_common(MOST_SIZES)]
    for row in trial.curve:
        values = {f"score/{name}": row[name] for name in (*ALL_SCORES, "classes_found")}
        if asked := row["queries"]:
            mix = Counter(map(_size, trial.queries[:asked]))
            values["answers/cant_tell_rate"] = 1 - row["labels"] / asked
            values |= {f"sizes/{size}": mix[size] / asked for size in sizes}
        for tag, value in values.items():
            if value is not None:
                points.setdefault(tag, []).append((row["spent"], value))
    for row in trial.diagnostics:
        for name in row.keys() - {"step", "spent"}:
            points.setdefault(f"strategy/{name}", []).append((row["spent"], row[name]))
    return {tag: (np.array(pairs)[:, 0], np.array(pairs)[:, 1]) for tag, pairs in points.items()}


def _size(query: Row) -> str:
    return WHOLE if query["view"] == WHOLE else f"{query['view']}_{query['size']}"


def _columns(settings: dict[str, Any]) -> dict[str, str | float]:
    """A null is an empty cell. As text among numbers, it would make TensorBoard's filters drop the other runs."""
    own = {key: value for key, value in settings.items() if key not in ("choices", "overrides", "request")}
    flat = {name: leaf for key, value in own.items() for name, leaf in flattened(value, key).items()}
    typed = {word.lstrip("+").partition("=")[0] for word in settings["overrides"]}
    for key in {f"{group}._target_" for group in settings["choices"]} - typed:
        flat.pop(key, None)  # The option's name says as much, and the table starts with only five columns.
    return {key: _cell(value) for key, value in (flat | settings["choices"]).items() if value is not None}


def _cell(value: Any) -> str | float:
    is_plain = isinstance(value, str | int | float) and not isinstance(value, bool)
    return value if is_plain else json.dumps(value, ensure_ascii=False)
