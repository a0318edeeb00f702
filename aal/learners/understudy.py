"""A second student, which is fitted on parts of a lesson to see how well the first has learned it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from aal.annotations.labels import Lesson
from aal.annotations.tag_labels import ABSENT, cells_of
from aal.learners.blend import Blend
from aal.learners.predictor import Predictor
from aal.records import Array, Tags

if TYPE_CHECKING:
    from aal.learners.student import Student


@dataclass(frozen=True)
class Understudy:
    student: Student
    """It is never fitted here, so it may go on learning in another thread."""
    lesson: Lesson

    def never_having_seen(self, items: Array) -> Predictor:
        """Return a model to which these labelled items are as new as any outside the pool."""
        return Understudy(self.student, replace(self.lesson, unseen=tuple(items.tolist()))).fitted(items.tolist())

    def sample(self, size: int) -> Array:
        """Return random items that can be predicted as the model would predict new ones."""
        pool, lesson = self.student.pool, self.lesson
        if lesson.encoded and pool.encoding:
            return pool.encoding.order[: min(size, lesson.encoded)]
        return pool.sample(len(lesson.targets))[:size]

    def fitted(self, without: Iterable[int] = (), calibrated: bool = False) -> Predictor:
        """Return the model as it would be without the labels of some items."""
        hidden = set(without)
        targets = {item: target for item, target in self.lesson.targets.items() if item not in hidden}
        return self.student.untaught().predictor_for(replace(self.lesson, targets=targets), calibrated)

    def completing(self, items: Array) -> Array:
        """Return the probabilities by which to label unlabelled items of the pool."""
        if self.lesson.suggested is not None:
            return Blend(self.student.pool, self.lesson).probabilities(items).numpy()
        # Smoothing stands for mistakes that no label has shown. Here checks will show them.
        model = self.fitted(calibrated=True)
        probabilities = self.predict(replace(model, calibration=model.calibration._replace(smoothing=0.0)), items)
        if (tag_sets := self.lesson.tag_sets) is None:
            return probabilities
        # What people have said of some of an item's tags stands.
        targets = [self.lesson.targets.get(item, -1) for item in items.tolist()]
        cells = cells_of([*tag_sets, Tags()], self.lesson.classes)[targets]
        return np.where(cells >= ABSENT, cells, probabilities)

    def decide(self, predictor: Predictor, items: Array) -> Array:
        return predictor.decisions(self.predict(predictor, items))

    def predict(self, predictor: Predictor, items: Array) -> Array:
        """An item that the encoder has not read goes by its words."""
        pool, lesson = self.student.pool, self.lesson
        if len(parts := pool.in_parts(items)) > 1:
            return np.concatenate([self.predict(predictor, part) for part in parts])
        encoded = [*pool.encoding.order[: lesson.encoded], *lesson.targets] if lesson.encoded and pool.encoding else []
        probabilities, is_encoded = np.empty((len(items), len(lesson.classes))), np.isin(items, encoded)
        for model, rows in ((predictor, is_encoded), (predictor.words_only(), ~is_encoded)):
            if rows.any():
                probabilities[rows] = model.from_features(pool.under(model.features, items[rows]))
        return probabilities
