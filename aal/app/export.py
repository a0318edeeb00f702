"""Write a workspace's rows with their labels, where each came from, and the model's predictions."""

from __future__ import annotations

import shlex
from collections import Counter
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aal.annotations.event_log import EventLog
from aal.annotations.said import Annotation, Question
from aal.app.screening import Screening
from aal.errors import AalError
from aal.goals.share import Shares
from aal.io.columns import named_like
from aal.io.names import ABSENT, ID_NAME, ID_NAMES, UNKNOWN, UNSEEN
from aal.io.table import Table, plain
from aal.io.values import whole_paths
from aal.io.write import write_table
from aal.learners.deployment import deployed, examples_in
from aal.learners.estimator import PoolEstimator
from aal.learners.goal import Goal
from aal.learners.predictor import Predictor, prediction_columns
from aal.learners.saving import save_model
from aal.records import UNLABELLED, Items, Label
from aal.storage.saved_model import is_onnx
from aal.storage.workspace import Workspace

SOURCES = {"person": "from people", "file": "from the file", "model": "from the model", None: "empty"}
SUBSETS = {"labelled": "aal_label", "labeled": "aal_label", "flagged": "aal_flag"}
PURPOSES = {"check": "check", "sample": "check", "second": "second opinion"}


class Trained(NamedTuple):
    predictor: Predictor
    estimator: PoolEstimator

    def deployed(self, light: bool, workspace: str | None = None) -> Predictor:
        assert self.estimator.labels is not None
        return replace(deployed(self.predictor, self.estimator.pool, self.estimator.labels, light), workspace=workspace)

    def examples(self, path: Path) -> Items | None:
        return examples_in(self.estimator.pool) if is_onnx(path) else None

    def save(self, path: Path, light: bool, workspace: str) -> Predictor:
        save_model(model := self.deployed(light, workspace), path, self.examples(path))
        return model

    def guesses(self) -> dict[str, list]:
        """An unlabelled row for which another model suggested a label goes by that too."""
        pool, labels, is_encoded = self.estimator.pool, self.estimator.labels, None
        assert labels is not None
        if pool.encoding and pool.encoding.exported < len(pool.encoding.order):
            is_encoded = np.isin(
                pool.item_set.original, [*pool.encoding.order[: pool.encoding.exported], *labels.targets]
            )
        guesses = prediction_columns(self.predictor, pool.items, is_encoded)
        if labels.suggested is not None:
            is_labelled = np.isin(pool.item_set.original, list(labels.targets))
            rows = np.flatnonzero((labels.suggested.targets != UNLABELLED) & ~is_labelled)
            confidences, targets = self.estimator.probabilities(rows).max(dim=1)
            for row, target, confidence in zip(rows.tolist(), targets.tolist(), confidences.tolist(), strict=True):
                guesses["aal_prediction"][row] = self.predictor.classes[target]
                guesses["aal_confidence"][row] = round(confidence, 6)
        return guesses


class Written(NamedTuple):
    rows: int
    whose: str
    """How many labels have each source, in words."""
    notes: list[str]
    """On what the format could not hold."""


def export(
    workspace: Workspace,
    path: Path,
    guesses: dict[str, list] | None,
    goal: Goal | None,
    verbatim: bool = False,
    only: str | None = None,
) -> Written:
    table, log = workspace.source.table, workspace.log
    columns = added_columns(log, table, guesses, goal, workspace.is_study)
    if log.items.kind == "photo":
        columns |= whole_paths(table, table.find(next(iter(log.items.columns), 1)), list(log.items.values), path)
    if only is not None:
        is_kept = _are_wanted(chosen_by(log, only), columns)
        table, columns = table.only(is_kept), {name: list(compress(it, is_kept)) for name, it in columns.items()}
    pairs = zip(columns["aal_label"], columns["aal_source"], strict=True)
    counts = Counter(None if label is None else origin for label, origin in pairs)
    whose = ", ".join(f"{counts[origin]:,} {words}" for origin, words in SOURCES.items() if counts[origin])
    return Written(len(table.rows), f"In aal_label: {whose or 'none'}.", write_table(path, table, columns, verbatim))


def chosen_by(log: EventLog, only: str) -> tuple[str, Label | None]:
    """Return the column that --only asks to be filled, and the class that it must have, if any."""
    spelled: list[Label] = [name for name in log.classes if name == only] or [
        it for it in log.classes if plain(str(it)) == plain(only)
    ]
    if spelled or plain(only) in SUBSETS:
        return ("aal_label", spelled[0]) if spelled else (SUBSETS[plain(only)], None)
    raise AalError(f"--only takes labelled, flagged or one of the classes: {', '.join(map(str, log.classes))}.")


def _are_wanted(chosen: tuple[str, Label | None], columns: dict[str, list]) -> list[bool]:
    """A paper is written once."""
    (column, name), blank = chosen, [None] * len(columns["aal_label"])
    return [
        cell is not None and leader is None and name in (None, *(cell if isinstance(cell, list) else [cell]))
        for cell, leader in zip(columns.get(column, blank), columns.get("aal_duplicate_of", blank), strict=True)
    ]


def added_columns(
    log: EventLog, table: Table, guesses: dict[str, list] | None, goal: Goal | None, is_study: bool = False
) -> dict[str, list]:
    """The model's labels go into aal_label only once the goal vouches for them."""
    given = _given_labels(log, is_study)
    verdicts, sources, annotators = ([row[place] for row in given] for place in range(3))
    labels, blank = list(map(log.label_in, verdicts)), [None] * len(verdicts)
    fills_in = goal is not None and goal.fills_in and goal.is_reached(log)
    guesses = guesses or {"aal_prediction": blank.copy(), "aal_confidence": blank.copy()}
    for row, (label, confidence) in ({} if goal is None else goal.completion(log)).items():
        guesses["aal_prediction"][row], guesses["aal_confidence"][row] = label, round(confidence, 6)
    is_open = (~log.labels.is_complete & log.items.askable)[log.items.original]
    for row, guess in enumerate(guesses["aal_prediction"]):
        if guess is not None and fills_in and is_open[row]:
            labels[row], sources[row] = log.task.completed(verdicts[row], guess, log.classes), "model"
            verdicts[row] = None
        elif guess is not None and labels[row] is None:
            sources[row] = "model"
    columns = {"aal_label": labels, **guesses, "aal_source": sources, "aal_annotator": annotators}
    columns |= _replies(log) if log.scheme.suggestions.replies else {}
    columns |= {} if goal is None else goal.columns(log)
    if not is_study and (screening := Screening.of(table, log, goal)):
        columns |= screening.columns(columns)
    return columns | _open_tags(log, table, verdicts) | _notes(log)


def export_votes(workspace: Workspace, path: Path, verbatim: bool = False) -> int:
    """Return how many it wrote."""
    log, own = workspace.log, workspace.source.table
    every = range(len(own.columns))
    ids = (named_like(own, ID_NAMES, every) or [it for it in every if ID_NAME.search(own.columns[it])])[:1]
    rows = [
        [
            *(said.item, said.annotator, log.label_in(said.label)),
            *(said.seconds if isinstance(said, Question) else None, _kind(said)),
            *(own.rows[said.item][column] for column in ids),
        ]
        for said in log.said.in_force()
        if said.kind != "file"
    ]
    columns = ["row", "annotator", "label", "seconds", "kind", *(own.columns[column] for column in ids)]
    write_table(path, Table(path.name, columns, rows, [], style=own.style), {}, verbatim)
    return len(rows)


def export_shares(workspace: Workspace, path: Path, goal: Goal) -> str:
    """Return how far they can be trusted, and the method."""
    if not isinstance(goal, Shares):
        again = f"aal label --workspace {shlex.quote(str(workspace.folder))} goal=share"
        raise AalError(f"Shares with intervals take random questions. Your labels will count. Go on with: {again}")
    standing, names = goal.standing(workspace.log), ["group", "class", "share", "low", "high"]
    rows = [
        [round(it, 6) if isinstance(it, float) else it for it in row.values()] for row in standing.figures["shares"]
    ]
    write_table(path, Table("shares", names, rows, [], style=replace(workspace.source.table.style, formats={})), {})
    return "\n".join([standing.message, *standing.warnings, f"Method: {goal.method(workspace.log)}"])


def _kind(said: Annotation) -> str:
    return PURPOSES.get(said.purpose, "answer") if isinstance(said, Question) else said.kind


def _given_labels(log: EventLog, is_study: bool) -> list[tuple]:
    """Return each row's label, its source and who gave it. A copy of a row has those of the row that was labelled."""
    if is_study:  # There the file's labels are the answer key, and stay in their own column.
        answers = {q.item: (q.label, "person", q.annotator) for q in log.answered.values() if q.label is not None}
        return [answers.get(row, (None, None, None)) for row in range(len(log.items))]
    own = {said.item: said.label for said in log.said if said.kind == "file"}
    given: list[tuple] = []
    for row, (item, label) in enumerate(zip(log.items.original.tolist(), log.labels.of_each_item(), strict=True)):
        if label is None:
            given.append((None, None, None))
        elif people := log.labels.votes.behind(item, label):
            given.append((label, "person", "; ".join(people)))
        else:
            given.append((own.get(row, label), "file", None))
    return given


def _open_tags(log: EventLog, table: Table, verdicts: list) -> dict[str, list]:
    """A list of tags cannot tell one that is absent from one that nobody has looked for, nor name an unused one."""
    if not log.task.multi_label:
        return {}
    unused = [name for name, count in zip(log.classes, log.labels.counts(), strict=True) if not count]
    columns = {
        ABSENT: [tags and ([name for name in unused if name in tags.absent] or None) for tags in verdicts],
        UNKNOWN: [tags and ([name for name in log.classes if name not in tags.mentioned] or None) for tags in verdicts],
        UNSEEN: [tags and ([name for name in log.classes if name in tags.unseen] or None) for tags in verdicts],
    }
    return {name: cells for name, cells in columns.items() if any(cells) or table.has(name)}


def _replies(log: EventLog) -> dict[str, list]:
    suggestions, items = log.scheme.suggestions, log.items.original.tolist()
    replies = list(map(suggestions.replies.get, items))
    return {
        "aal_suggestion": [reply and suggestions.meanings[reply.code] for reply in replies],
        "aal_suggested_by": [reply and reply.model for reply in replies],
    }


def _notes(log: EventLog) -> dict[str, list]:
    notes, items = log.notes, log.items.original.tolist()
    flagged, texts = {items[item] for item in notes.flagged}, dict[int, list[str]]()
    for item, own in notes.texts.items():
        texts.setdefault(items[item], []).extend(map(": ".join, own.items()))
    columns = {
        "aal_flag": ["flagged" if item in flagged else None for item in items],
        "aal_note": ["\n".join(texts.get(item, ())) or None for item in items],
    }
    return {name: cells for name, cells in columns.items() if any(cells)}
