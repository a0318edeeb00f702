"""Bring a learner up to date with a workspace's answers."""

from __future__ import annotations

from collections.abc import Iterable

from aal.labelling.book import Question
from aal.labelling.workspace import Documents
from aal.learners.ledger import Ledger
from aal.learners.pool import PoolLearner
from aal.records import WHOLE, Answer


def replay(learner: PoolLearner, documents: Documents, classes: list[str], answered: Iterable[Question]) -> None:
    """Starting afresh each time makes an undo or a change no different from an answer."""
    ledger = Ledger(learner.pool, classes)
    for item, label in enumerate(documents.labels):
        if label is not None:
            ledger.set_label(ledger.entry(item), label)
    for question in answered:
        before = 0.0
        for query, seconds in question.too_short:
            ledger.record(query, Answer(None, seconds - before or None))
            before = seconds
        query, total = question.query, question.seconds
        if query.view == WHOLE:
            query = learner.pool.query(query.item)
        ledger.record(query, Answer(question.label, None if total is None else max(0.0, total - before)))
    learner.ledger = ledger
