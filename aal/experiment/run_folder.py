"""Write and read the files of a run."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from aal.errors import AalError
from aal.experiment.metrics import ALL_SCORES, LATER_SCORES, SCORES
from aal.experiment.simulation import Row, Trial
from aal.io.formulas import inert
from aal.records import WHOLE, Array
from aal.storage import migrations
from aal.storage.codec import check_format
from aal.utils.files import atomic_path, write_text

FORMAT = 2
FINAL = (*ALL_SCORES, "queries", "labels", "spent", "classes_found")
CURVE = ("trial", "spent", "queries", "labels", *SCORES, "classes_found", *LATER_SCORES)
QUERIES = ("trial", "step", "item", "size", "answer", "seconds", "view")


def write_run(folder: Path, trials: Sequence[Trial], facts: dict[str, Any]) -> None:
    """The summary goes last, so that it never counts a trial that the tables lack."""
    write_csv(folder / "curve.csv", CURVE, ({"trial": t.number, **row} for t in trials for row in t.curve))
    write_csv(folder / "queries.csv", QUERIES, ({"trial": t.number, **row} for t in trials for row in t.queries))
    if diagnostics := [{"trial": trial.number, **row} for trial in trials for row in trial.diagnostics]:
        write_csv(folder / "diagnostics.csv", list({name: 0 for row in diagnostics for name in row}), diagnostics)
    final = {key: [trial.curve[-1][key] for trial in trials] for key in FINAL}
    final |= {key: [trial.outcome[key] for trial in trials] for key in trials[0].outcome}
    baselines = {key: [trial.baselines[key] for trial in trials] for key in trials[0].baselines}
    computing = [round(trial.computing, 4) for trial in trials]
    summary = {"format": FORMAT, "final": final, "baselines": baselines, "computing_seconds": computing, **facts}
    write_text(folder / "summary.json", json.dumps(summary, indent=1, allow_nan=False, ensure_ascii=False))


def clear_run(folder: Path) -> None:
    """Remove an earlier run's results, so that they cannot be taken for the new one's."""
    names = ("summary.json", "curve.csv", "queries.csv", "diagnostics.csv", "curve.png", "model.aal")
    for path in [
        *(folder / name for name in names),
        *folder.glob("events.out.*"),
        *folder.glob("trial_*/events.out.*"),
    ]:
        path.unlink(missing_ok=True)


@dataclass(frozen=True)
class Run:
    folder: Path
    summary: dict[str, Any]

    @classmethod
    def read(cls, folder: Path) -> Run:
        path = folder / "summary.json"
        try:
            summary = json.loads(path.read_text(encoding="utf-8"))
            found = int(summary["format"])
            if found <= FORMAT and (missing := {"final", "settings", "data", "unit"} - set(summary)):
                raise ValueError(f"it lacks {', '.join(sorted(missing))}")
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise AalError(f"{path} is damaged, or is not from a run ({error}). Remove it, or run it again.") from error
        check_format(path, found, FORMAT)
        return cls(folder, migrations.run_summary(summary))

    def columns(self, name: str) -> list[str]:
        """Return the columns of one of the CSV files; none if the run has no such file."""
        if not (self.folder / name).is_file():
            return []
        with (self.folder / name).open(newline="", encoding="utf-8") as file:
            return next(csv.reader(file), [])

    def showed_only_whole_items(self) -> bool:
        if "view" not in self.columns("queries.csv"):
            return False
        with (self.folder / "queries.csv").open(newline="", encoding="utf-8") as file:
            return all(row["view"] == WHOLE for row in csv.DictReader(file))

    def table(self, name: str, columns: Sequence[str]) -> list[dict[str, Array]]:
        """Return numeric columns of one of the CSV files, for each finished trial. An empty cell is NaN."""
        path = self.folder / name
        try:
            with path.open(newline="", encoding="utf-8") as file:
                cells = (dict.fromkeys(LATER_SCORES, "") | row for row in csv.DictReader(file))
                rows = [[float(row[key] or "nan") for key in ("trial", *columns)] for row in cells]
        except (OSError, ValueError, KeyError, csv.Error) as error:
            raise AalError(f"{path} is missing or damaged ({error}). Remove its folder, or run it again.") from error
        values = np.array(rows).reshape(-1, 1 + len(columns))
        trials = range(len(self.summary["final"]["spent"]))
        return [dict(zip(columns, values[values[:, 0] == trial, 1:].T, strict=True)) for trial in trials]


def flattened(value: Any, path: str) -> dict[str, Any]:
    """Return nested settings by their dotted keys.

    >>> flattened({"C": 1, "estimator": {"depth": 3}}, "model")
    {'model.C': 1, 'model.estimator.depth': 3}
    """
    if not isinstance(value, dict):
        return {path: value}
    return {name: leaf for key, part in value.items() for name, leaf in flattened(part, f"{path}.{key}").items()}


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    with atomic_path(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        for row in chain([dict(zip(columns, columns, strict=True))], rows):
            writer.writerow({name: inert(cell) if isinstance(cell, str) else cell for name, cell in row.items()})
