"""Run the goal's reviews and write to TensorBoard, in the background."""

from __future__ import annotations

import threading
from typing import Any

from aal.labelling.summary import scalars, summary
from aal.labelling.workspace import Workspace
from aal.learners.pool import PoolLearner
from aal.worker import Worker


class Reviewer:
    def __init__(self, workspace: Workspace, learner: PoolLearner, lock: threading.Lock, tensorboard: bool) -> None:
        self.workspace, self.learner, self.lock, self.tensorboard = workspace, learner, lock, tensorboard
        self._writer: Any = None
        self.worker = Worker(self._catch_up, "Reviewing the model")
        self.worker.wake()

    def answers_changed(self) -> None:
        self.worker.wake()

    def close(self) -> None:
        self.worker.stop()
        if self._writer is not None:
            self._writer.close()

    def _catch_up(self) -> None:
        with self.lock:
            review = self.learner.goal.review(self.learner, asking=False)
        if review is not None:
            reviewed = review()
            with self.lock:
                if not self.worker.stopping:
                    self.learner.record(reviewed)
        if self.tensorboard and self.workspace.log.answered:
            self._log()

    def _log(self) -> None:
        from torch.utils.tensorboard import SummaryWriter

        with self.lock:
            facts = summary(self.workspace, self.learner.standing())
        self._writer = self._writer or SummaryWriter(str(self.workspace.folder / "tensorboard"), flush_secs=10)
        for tag, value in scalars(facts).items():
            self._writer.add_scalar(tag, value, round(facts["seconds"]))
