"""Write a workspace's rows with their labels and predictions."""

from __future__ import annotations

from pathlib import Path

from aal.data.files.write import write_table
from aal.labelling.workspace import Workspace
from aal.learners.predictor import Predictor, prediction_columns


def export(workspace: Workspace, predictor: Predictor | None, path: Path) -> int:
    """Return how many rows have a person's label."""
    source, log = workspace.source, workspace.log
    if workspace.is_study:  # There the file's labels are the answer key, and stay in their own column.
        answers = {question.query.item: question.label for question in log.answered.values()}
        labels = [answers.get(item) for item in range(len(source.labels))]
    else:
        labels = [own or shared for own, shared in zip(source.labels, log.labels.of_each_item(), strict=True)]
    blank = [None] * len(labels)
    predictions: dict[str, list] = {"aal_prediction": blank, "aal_confidence": blank}
    if predictor is not None:
        predictions = prediction_columns(predictor, source.items.values, encodes=False)
    write_table(path, source.table, {"aal_label": labels, **predictions})
    return len(labels) - labels.count(None)
