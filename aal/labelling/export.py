"""Write a workspace's rows with their labels and predictions."""

from __future__ import annotations

from pathlib import Path

from aal.data.files.write import write_table
from aal.labelling.book import Book
from aal.labelling.replay import replay
from aal.labelling.workspace import Documents
from aal.learners.pool import PoolLearner
from aal.learners.predictor import prediction_columns


def export(documents: Documents, book: Book, learner: PoolLearner, path: Path) -> int:
    """Leave the learner trained on every answer, and return how many rows have a person's label."""
    replay(learner, documents, book.classes, book.answered.values())
    if book.settings["mode"] == "study":  # There the file's labels are the answer key, and stay in their own column.
        answers = {question.query.item: question.label for question in book.answered.values()}
        labels = [answers.get(item) for item in range(len(documents.labels))]
    else:
        labels = [own or shared for own, shared in zip(documents.labels, learner.labels, strict=True)]
    blank = [None] * len(labels)
    predictions: dict[str, list] = {"aal_prediction": blank, "aal_confidence": blank}
    if learner.ledger.targets:
        predictions = prediction_columns(learner.predictor(), documents.items)
    write_table(path, documents.table, {"aal_label": labels, **predictions})
    return len(labels) - labels.count(None)
