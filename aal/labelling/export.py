"""Write a workspace's rows with their labels, where each came from, and the model's predictions."""

from __future__ import annotations

from pathlib import Path

from aal.data.files.write import write_table
from aal.goals.find import Find
from aal.goals.finish import Finish
from aal.labelling.workspace import Workspace
from aal.learners.goal import Goal
from aal.learners.predictor import Predictor, prediction_columns


def export(workspace: Workspace, predictor: Predictor | None, path: Path, goal: Goal | None = None) -> int:
    """Return how many rows have a person's label."""
    source, log = workspace.source, workspace.log
    labels, sources, annotators = map(list, zip(*_given_labels(workspace), strict=True))
    labelled, blank = len(labels) - labels.count(None), [None] * len(labels)
    guesses: dict[str, list] = {"aal_prediction": blank.copy(), "aal_confidence": blank.copy()}
    if predictor is not None:
        guesses = prediction_columns(predictor, source.items.values, encodes=False)
    for row, (label, confidence) in ({} if goal is None else goal.completion(log)).items():
        guesses["aal_prediction"][row], guesses["aal_confidence"][row] = label, confidence
    for row, guess in enumerate(guesses["aal_prediction"]):
        if labels[row] is None and guess is not None:
            labels[row], sources[row] = guess if isinstance(goal, Finish) else None, "model"
    columns = {"aal_label": labels, **guesses, "aal_source": sources, "aal_annotator": annotators}
    if isinstance(goal, Find):
        places = {item: place for place, item in enumerate(goal.read_in_order(log), start=1)}
        columns["aal_order"] = [places.get(row) for row in range(len(labels))]
    write_table(path, source.table, columns)
    return labelled


def _given_labels(workspace: Workspace) -> list[tuple]:
    """Return each row's label, its source and who gave it. A copy of a row has those of the row that was labelled."""
    source, log = workspace.source, workspace.log
    if workspace.is_study:  # There the file's labels are the answer key, and stay in their own column.
        answers = {q.query.item: (q.label, "person", q.annotator) for q in log.answered.values() if q.label is not None}
        return [answers.get(row, (None, None, None)) for row in range(len(source.labels))]
    original = source.items.original.tolist()
    who = {original[q.query.item]: q.annotator for q in log.answered.values() if q.label is not None}
    given: list[tuple] = []
    for item, own, shared in zip(original, source.labels, log.labels.of_each_item(), strict=True):
        if own is None and item in who:
            given.append((shared, "person", who[item]))
        else:
            given.append((own or shared, None if shared is None else "file", None))
    return given
