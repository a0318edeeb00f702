"""Score the checks and write to TensorBoard, in the background."""

from __future__ import annotations

import threading
from typing import Any

import numpy as np

from aal.labelling.summary import scalars, summary
from aal.labelling.workspace import Score, Workspace
from aal.learners.labels import Labels, Question
from aal.learners.student import Student
from aal.records import take
from aal.worker import Worker

SAMPLE = 200


class CheckScorer:
    """Each check is predicted by the model that `export` would have written just before the check was answered."""

    def __init__(self, workspace: Workspace, student: Student, lock: threading.Lock, tensorboard: bool) -> None:
        self.workspace, self.student, self.lock, self.tensorboard = workspace, student, lock, tensorboard
        pool = student.pool
        order = np.random.default_rng(1).permutation(len(pool)) if pool.encoding is None else pool.encoding.order
        self.sample = order[:SAMPLE]
        self._writer: Any = None
        self.worker = Worker(self._catch_up, "Scoring the checks")
        self.worker.wake()

    def answers_changed(self) -> None:
        self.worker.wake()

    def close(self) -> None:
        self.worker.stop()
        if self._writer is not None:
            self._writer.close()

    def _catch_up(self) -> None:
        with self.lock:
            answered = list(self.workspace.log.answered.values())
        for question in answered:
            is_new = question.purpose == "check" and question.query.item not in self.workspace.scores
            if is_new and not self.worker.stopping:
                self._score(question)
        if self.tensorboard and answered:
            self._log()

    def _score(self, check: Question) -> None:
        log, item = self.workspace.log, check.query.item
        with self.lock:
            classes, descriptions, said = list(log.classes), dict(log.descriptions), log.said_before(check.id)
        # Someone else may have answered about the item while this question lay open.
        said = [it for it in said if not isinstance(it, Question) or it.query.item != item]
        labels = Labels(log.items, classes, descriptions, said)
        prediction, predicted = None, []
        if classes:
            model, values = self.student.predictor(labels), log.items.values
            prediction = str(model.predict(take(values, np.array([item])))[0])
            predicted = model.without_encoding(take(values, self.sample)).argmax(axis=1).tolist()
        with self.lock:
            self.workspace.record_score(item, Score(prediction, len(labels.targets), predicted))

    def _log(self) -> None:
        from torch.utils.tensorboard import SummaryWriter

        with self.lock:
            facts = summary(self.workspace)
        self._writer = self._writer or SummaryWriter(str(self.workspace.folder / "tensorboard"), flush_secs=10)
        for tag, value in scalars(facts).items():
            self._writer.add_scalar(tag, value, round(facts["seconds"]))
