"""The model that is being taught, with the pool's features."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Protocol, Self, runtime_checkable

import numpy as np
import torch

from aal.cache import fingerprint
from aal.capabilities import DescribesClasses, restored, snapshot_of
from aal.errors import AalError
from aal.features.pool import Pool, stack
from aal.learners.labels import Labels, Lesson
from aal.learners.predictor import Predictor
from aal.protocols import Classifier, Predicts, State, Transforms
from aal.records import Array, Label
from aal.strategies.pool.state import PoolState

PROBE_ROWS = 32


@runtime_checkable
class Polish(Protocol):
    def __call__(self, state: PoolState) -> tuple[Transforms, Predicts]:
        """Return the model to predict with. It may be slow, since it is not used to choose questions."""


class Student:
    def __init__(self, pool: Pool, model: Classifier, polish: Polish) -> None:
        self.pool, self.model, self.polish = pool, model, polish
        self.described: dict[str, Array] = (
            pool.features.described if isinstance(pool.features, DescribesClasses) else {}
        )
        self.lesson: Lesson | None = None
        """What the model was last fitted on."""
        self._predictor: Predictor | None = None

    def check_descriptions(self, classes: list[Label]) -> None:
        if unknown := [name for name in self.described if name not in map(str, classes)]:
            raise AalError(f"features.descriptions names {unknown[0]!r}, which is not one of the classes {classes}.")

    def learn(self, lesson: Lesson) -> None:
        if lesson == self.lesson:
            return
        features = self.pool.rows[np.fromiter(lesson.targets, dtype=np.int64)]
        targets = list(lesson.targets.values())
        if self.described:
            features = stack([features, np.array(list(self.described.values()))])
            targets += [list(map(str, lesson.classes)).index(name) for name in self.described]
        self.lesson = self._predictor = None  # A fit that is interrupted leaves the model half-way.
        self.model.fit(features, torch.tensor(targets, dtype=torch.long), max(1, len(lesson.classes)))
        self.lesson = lesson

    def state(self, labels: Labels, leave_out: Iterable[int] = ()) -> PoolState:
        """Return what a strategy may know. The targets are those of the last fit, and the rest is as of now."""
        assert self.lesson is not None
        classes, targets = max(1, len(self.lesson.classes)), self.lesson.targets
        return PoolState(self.pool, self.model, classes, targets, labels.history, *labels.unlabelled(leave_out))

    def predictor(self, labels: Labels) -> Predictor:
        self.learn(labels.lesson())
        if self._predictor is None:
            items, (features, model) = self.pool.item_set, self.polish(self.state(labels))
            self._predictor = Predictor(features, model, list(labels.classes), items.kind, items.columns, items.width)
        return self._predictor

    def copy(self) -> Self:
        """Return a student that can learn while this one is in use."""
        other = copy.copy(self)
        other.model, other._predictor = copy.deepcopy(self.model), None
        return other

    def snapshot(self) -> State:
        lesson = None if self.lesson is None else vars(self.lesson)
        return {"model": snapshot_of(self.model), "lesson": lesson, "features": self._probe(self.lesson)}

    def restore(self, snapshot: State) -> None:
        """The features were fitted afresh. Another machine's may differ, and then the model must be too."""
        if restored(self.model, snapshot["model"]) and (stored := snapshot["lesson"]):
            lesson = Lesson(tuple(stored["classes"]), stored["targets"])
            self.lesson = lesson if self._probe(lesson) == snapshot["features"] else None

    def _probe(self, lesson: Lesson | None) -> str:
        rows = self.pool.rows[np.array(list(lesson.targets if lesson else ())[:PROBE_ROWS], dtype=np.int64)]
        return fingerprint(rows.shape, np.asarray(rows.sum(axis=0)))
