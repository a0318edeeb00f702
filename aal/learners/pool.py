"""The learner that chooses among a fixed set of items."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Iterable
from os import PathLike
from typing import Any

from aal.capabilities import restored, snapshot_of
from aal.events import Answered, Asked, Changed, Event, Taught
from aal.features.pool import Pool
from aal.learners.checkpoint import Origin, write_checkpoint
from aal.learners.event_log import EventLog
from aal.learners.interview import Interview
from aal.learners.predictor import Predictor
from aal.learners.random_checks import RandomChecks
from aal.learners.student import Polish
from aal.learners.training import Training
from aal.protocols import State
from aal.records import Array, Label, Query
from aal.strategies.pool.state import PoolState, PoolStrategy

__all__ = ["Polish", "PoolLearner"]


class PoolLearner(Interview):
    """Made by `aal.pool_learner`. A script, the labelling page and a simulation all drive it by `ask` and `tell`."""

    def __init__(
        self,
        log: EventLog,
        training: Training,
        strategy: PoolStrategy,
        origin: Origin,
        classes: Iterable[Label] = (),
        batch_size: int = 1,
        checks: RandomChecks | None = None,
        hold_seconds: float = math.inf,
    ) -> None:
        """After `hold_seconds`, an item that someone left open may go to someone else."""
        super().__init__(log)
        self.training, self.strategy, self.origin, self.batch_size = training, strategy, origin, batch_size
        self.checks, self.hold_seconds = checks or RandomChecks(log.items), hold_seconds
        self._batch: deque[Query] = deque()
        """What the strategy has chosen, and nobody has been asked yet."""
        self.add_classes(classes)
        if not log.classes:
            self.add_classes(training.student.described)
        training.student.check_descriptions(self.classes)
        training.expect(log.labels)

    @property
    def pool(self) -> Pool:
        return self.training.student.pool

    def predict(self, items: Iterable[Any]) -> list[Label]:
        return self.predictor().predict(items)

    def predict_proba(self, items: Iterable[Any]) -> Array:
        """Return probabilities with columns in the order of `classes`."""
        return self.predictor().predict_proba(items)

    def save(self, path: str | PathLike[str], light: bool = False) -> None:
        """Save the model, for `aal.load_model` and `python -m aal predict`. A light one has no encoder."""
        self.predictor().save(path, light)

    def checkpoint(self, path: str | PathLike[str]) -> None:
        """Save the whole learner, with its items, for `aal.resume`."""
        content = {
            "items": {"values": self.log.items.values, "columns": self.log.items.columns},
            "events": [vars(entry) for entry in self.log.entries],
            "batch": [vars(query) for query in self._batch],
            "student": self.training.student.snapshot(),
            "strategy": snapshot_of(self.strategy),
        }
        write_checkpoint(path, self.origin, "pool", content)

    def restore(self, checkpoint: State) -> None:
        """Take over what a checkpoint holds beyond its events."""
        self._batch = deque(Query(**query) for query in checkpoint["batch"])
        self.training.student.restore(checkpoint["student"])
        restored(self.strategy, checkpoint["strategy"])
        self.origin.generators.restore(checkpoint["generators"])

    def predictor(self) -> Predictor:
        return self.training.student.predictor(self.log.labels)

    def state(self, leave_out: Iterable[int] = ()) -> PoolState:
        labels = self.log.labels
        return self.training.student_for(labels).state(labels, leave_out)

    def record(self, event: Event, annotator: str = "") -> None:
        super().record(event, annotator)
        match event:
            case Asked(shown):
                self._drop(shown.item)
                self._read_ahead()
            case Taught(item, label) if label is not None:
                self._drop(item)
            case Answered(number) | Changed(number):
                self._drop(self.log.answered[number].query.item)
        if isinstance(event, Answered) and not self._batch:
            self.training.expect(self.log.labels)

    def close(self) -> None:
        self.training.close()

    def _next(self, wanted: int) -> Asked | None:
        now = time.time()
        held = {q.query.item for q in self.log.open.values() if now - q.opened < self.hold_seconds}
        if self.checks.is_due(self.log) and (check := self.checks.next(self.log, held)):
            return check
        if not self._batch:
            taken = held.union(self.checks.reserve)
            chosen = self.strategy.select(self.state(taken), max(self.batch_size, wanted))
            self._batch.extend(query for query in chosen if query.item not in taken)
        # It stays in the batch until its event is stored, so that a full disk does not change what is asked.
        return Asked(self._batch[0], "chosen") if self._batch else self.checks.next(self.log, held)

    def _read_ahead(self) -> None:
        if (rows := self.pool.lazy_rows) is not None:
            labels, shown = self.log.labels, [question.query.item for question in self.log.open.values()]
            unasked, _ = labels.unlabelled([*self.checks.reserve, *shown])
            self.training.read_ahead(rows.within_reach(unasked, len(labels.history) + len(shown)))

    def _drop(self, item: int) -> None:
        self._batch = deque(query for query in self._batch if query.item != item)
