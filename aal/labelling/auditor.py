"""Score the checks and write to TensorBoard, in the background."""

from __future__ import annotations

import threading
from typing import Any

import numpy as np

from aal.labelling.book import Question
from aal.labelling.replay import replay
from aal.labelling.summary import scalars, summary
from aal.labelling.worker import Worker
from aal.labelling.workspace import Workspace
from aal.learners.pool import PoolLearner
from aal.records import take

SAMPLE = 200


class Auditor:
    """Each check is predicted by the model that `export` would have written just before the check was answered."""

    def __init__(
        self, workspace: Workspace, learner: PoolLearner, guard: threading.Condition, tensorboard: bool
    ) -> None:
        self.workspace, self.learner, self.guard, self.tensorboard = workspace, learner, guard, tensorboard
        self.sample = np.random.default_rng(1).permutation(len(learner.pool))[:SAMPLE]
        self._writer: Any = None
        self.worker = Worker(self._catch_up, "Scoring the checks")
        self.worker.wake()

    def changed(self) -> None:
        self.worker.wake()

    def close(self) -> None:
        self.worker.stop()
        if self._writer is not None:
            self._writer.close()

    def _catch_up(self) -> None:
        book = self.workspace.book
        with self.guard:
            classes, answered = list(book.classes), list(book.answered.values())
        for position, question in enumerate(answered):
            if question.purpose == "check" and question.query.item not in book.scores and not self.worker.stopping:
                self._score(question.query.item, classes, answered[:position])
        if self.tensorboard and answered:
            self._log()

    def _score(self, item: int, classes: list[str], earlier: list[Question]) -> None:
        replay(self.learner, self.workspace.documents, classes, (q for q in earlier if q.query.item != item))
        predicted = []
        if classes:
            items = take(self.learner.pool.items, np.append(self.sample, item))
            predicted = self.learner.predict_proba(items).argmax(axis=1).tolist()
        prediction, labels = classes[predicted.pop()] if classes else None, len(self.learner.ledger.targets)
        with self.guard:
            self.workspace.record("score", "", item=item, prediction=prediction, labels=labels, sample=predicted)

    def _log(self) -> None:
        from torch.utils.tensorboard import SummaryWriter

        with self.guard:
            facts = summary(self.workspace)
        self._writer = self._writer or SummaryWriter(str(self.workspace.folder / "tensorboard"), flush_secs=10)
        for tag, value in scalars(facts).items():
            self._writer.add_scalar(tag, value, round(facts["seconds"]))
