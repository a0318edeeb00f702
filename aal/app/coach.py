"""Keep a learner that knows all of a workspace's rows, and run its reviews in the background."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Container
from typing import Any

import numpy as np

from aal.annotations.event_log import EventLog
from aal.annotations.events import Asked
from aal.app.summary import scalars, summary
from aal.errors import AalError
from aal.features.pool import Pool
from aal.items.base import ItemSet
from aal.learners.clone import Clone
from aal.learners.deployment import deployed
from aal.learners.goal import Goal, Standing
from aal.learners.interview import Interview
from aal.learners.pool import PoolLearner
from aal.learners.predictor import Predictor
from aal.learners.team import Team
from aal.storage.workspace import Workspace
from aal.utils.files import private_folder
from aal.utils.worker import Worker

PATIENCE = 10.0
SETTLING_SECONDS = 0.1  # The calls that follow a question go first.


class Meanwhile(Interview):
    """Asks about random items while the features are fitted afresh, so that a large pool keeps nobody waiting."""

    def __init__(self, log: EventLog, team: Team) -> None:
        super().__init__(log)
        self.team = team

    def close(self) -> None:
        """It has no work between questions."""

    def _next(self, wanted: int, annotator: str) -> Asked | None:
        unasked, _ = self.log.labels.unlabelled(self.team.held(self.log))
        rng = np.random.default_rng(len(self.log.entries))
        return Asked(self.log.items.query(rng.choice(unasked)), "chosen") if len(unasked) else None


class Coach:
    """Except for `wait` and `close`, its methods are called in the workspace's turn."""

    def __init__(
        self,
        workspace: Workspace,
        team: Team,
        goal: Goal,
        pool_of: Callable[[ItemSet], Pool],
        learner_on: Callable[[Pool], PoolLearner],
        tensorboard: bool,
    ) -> None:
        self.workspace, self.log, self.team, self.goal = workspace, workspace.log, team, goal
        self._pool_of, self._learner_on, self._tensorboard = pool_of, learner_on, tensorboard
        self._learner = learner_on(pool_of(self.log.items))
        self._standing: tuple[int, Standing] | None = None
        self._predictor: tuple[object, Predictor] | None = None
        self._writer: Any = None
        self._is_current, self._outdated_at = threading.Event(), 0.0
        self._is_current.set()
        self._grower = Worker(self._grow, "Reading the new rows")
        self._reviewer = Worker(self._review, "Reviewing", yields=True)
        self._chooser = Worker(self._choose_ahead, "Choosing the next question")
        self._reviewer.wake()

    @property
    def learner(self) -> PoolLearner | None:
        """None from when rows are added until it knows them."""
        return self._learner if len(self._learner.pool) == len(self.log.items) else None

    @property
    def interview(self) -> Interview:
        return self.learner or Meanwhile(self.log, self.team)

    def standing(self) -> Standing:
        if self._standing is None or self._standing[0] != len(self.log.entries):
            self._standing = len(self.log.entries), self.goal.standing(self.log)
        return self._standing[1]

    @property
    def described(self) -> Container[str]:
        """The classes that the features' settings name."""
        return self._learner.pool.descriptions

    def clone(self) -> Clone:
        """Called out of turn, as is `predictor`."""
        self.wait(PATIENCE)
        with self.workspace.turn():
            if (learner := self.learner) is None:
                raise AalError("The model is still reading the new rows. Try again in a minute.")
            return learner.clone()

    def predictor(self) -> Predictor:
        clone = self.clone()
        if self._predictor is None or self._predictor[0] != (clone.original.pool, clone.labels):
            model = deployed(clone.fitted(calibrated=True), clone.original.pool, clone.labels)
            self._predictor = (clone.original.pool, clone.labels), model
        return self._predictor[1]

    def notice_rows(self) -> None:
        if self.learner is None:
            if self._is_current.is_set():
                self._outdated_at = time.monotonic()
            self._is_current.clear()
            self._grower.wake()

    def notice_labels(self) -> None:
        self._reviewer.wake()

    def notice_question(self) -> None:
        self._chooser.wake()

    def wait(self, seconds: float) -> None:
        """Give the learner so long from the arrival of new rows to get to know them."""
        self._is_current.wait(self._outdated_at + seconds - time.monotonic())

    def close(self) -> None:
        for worker in (self._grower, self._chooser, self._reviewer):
            worker.stop()
        self._learner.close()
        if self._writer is not None:
            self._writer.close()

    def _grow(self) -> None:
        if self.learner is None:
            self._learner.close()
            pool = self._pool_of(self.log.items)
            with self.workspace.turn():
                if len(pool) == len(self.log.items):
                    self._learner = self._learner_on(pool)
                    self._is_current.set()
                self.notice_rows()
            self._reviewer.wake()

    def _choose_ahead(self) -> None:
        time.sleep(SETTLING_SECONDS)
        with self.workspace.turn():
            if (learner := self.learner) and not self._chooser.stopping:
                learner.choose_ahead()

    def _review(self) -> None:
        with self.workspace.turn():
            learner = self.learner
            review = learner.goal.review(learner, asking=False) if learner else None
            about = self.log.grown, self.log.regrouped
        if review is not None:
            reviewed = review()
            with self.workspace.turn():
                if not self._reviewer.stopping and about == (self.log.grown, self.log.regrouped):
                    self.interview.record(reviewed)
        if self._tensorboard and self.log.answered:
            self._write()

    def _write(self) -> None:
        from torch.utils.tensorboard import SummaryWriter

        with self.workspace.turn():
            facts = summary(self.workspace, self.standing())
        self._writer = self._writer or SummaryWriter(
            private_folder(self.workspace.folder / "tensorboard"), flush_secs=10
        )
        for tag, value in scalars(facts).items():
            self._writer.add_scalar(tag, value, round(facts["seconds"]))
