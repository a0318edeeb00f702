"""Copies of the student that are fitted on parts of the labels, to see how well it has learned them."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
import torch
from torch import Tensor

from aal.annotations.labels import TrainingLabels
from aal.annotations.tag_labels import ABSENT, cells_of
from aal.features.pool import Pool
from aal.learners.predictor import Predictor
from aal.learners.training_sets import sample_of
from aal.models.calibration import Temperature
from aal.models.stacking import StackingClassifier
from aal.models.training_set import one_hot
from aal.records import UNLABELLED, Array, Tags

FEWEST_HELD_OUT = 5
SPREAD = 1.5  # Of the temperature of a model that has had none fitted.


class Estimator(Protocol):
    pool: Pool

    def clone(self) -> Self: ...

    def learn(self, labels: TrainingLabels) -> None: ...

    def probabilities(self, items: Array) -> Tensor: ...

    def predictor(self, labels: TrainingLabels, calibrated: bool) -> Predictor: ...

    def judge(self, labels: TrainingLabels) -> StackingClassifier: ...


@dataclass(frozen=True)
class Clone:
    original: Estimator
    """It is never fitted here, so it may go on learning in another thread."""
    labels: TrainingLabels

    def fitted(self, without: Collection[int] = (), calibrated: bool = False) -> Predictor:
        """Return the model as it would be without the labels of some items."""
        hidden = set(without)
        targets = {item: target for item, target in self.labels.targets.items() if item not in hidden}
        return self.original.clone().predictor(replace(self.labels, targets=targets), calibrated)

    def never_having_seen(self, items: Array) -> Predictor:
        """Return a model to which these labelled items are as new as any outside the pool."""
        if (suggested := self.labels.suggested) is not None:
            suggested = replace(suggested, targets=suggested.targets.copy())
            suggested.targets[items] = UNLABELLED
        return Clone(self.original, replace(self.labels, suggested=suggested)).fitted(items.tolist())

    def sample(self, size: int) -> Array:
        """Return random items that can be predicted as the model would predict new ones."""
        return sample_of(self.original.pool, self.labels)[:size]

    def completing(self, items: Array) -> Array:
        """Return the probabilities by which to label unlabelled items of the pool."""
        if self.labels.suggested is not None:
            (estimator := self.original.clone()).learn(self.labels)
            return estimator.probabilities(items).numpy()
        probabilities = self.predict(self.fitted(calibrated=True), items)
        if (tag_sets := self.labels.tag_sets) is None:
            return probabilities
        # What people have said of some of an item's tags stands.
        targets = [self.labels.targets.get(item, -1) for item in items.tolist()]
        cells = cells_of([*tag_sets, Tags()], self.labels.classes)[targets]
        return np.where(cells >= ABSENT, cells, probabilities)

    def temperature(self) -> Temperature:
        """Hold out the last quarter of each class. Folds would be too harsh, since later questions were chosen to fill
        the gaps between earlier ones.
        """
        items, targets = np.array(list(self.labels.targets.items()), np.int64).reshape(-1, 2).T
        classes, temperature = [np.flatnonzero(targets == it) for it in np.unique(targets)], Temperature(SPREAD, 0)
        last = [place for places in classes for place in places[len(places) - (len(places) + 2) // 4 :]]
        if len(last) >= FEWEST_HELD_OUT and len(classes) > 1:
            found = torch.from_numpy(self.predict(self.never_having_seen(items[last]), items[last])).float()
            wanted = one_hot(torch.from_numpy(targets[last]), found.shape[1])
            temperature.fit(found.clamp(min=1e-12).log(), wanted, len(targets))
        return temperature

    def decide(self, predictor: Predictor, items: Array) -> Array:
        return predictor.decisions(self.predict(predictor, items))

    def predict(self, predictor: Predictor, items: Array) -> Array:
        """An item that the encoder has not read goes by its words."""
        pool, labels = self.original.pool, self.labels
        if len(parts := pool.in_parts(items)) > 1:
            return np.concatenate([self.predict(predictor, part) for part in parts])
        encoded = [*sample_of(pool, labels), *labels.targets] if labels.encoded else []
        probabilities, is_encoded = np.empty((len(items), len(labels.classes))), np.isin(items, encoded)
        for model, rows in ((predictor, is_encoded), (predictor.words_only(), ~is_encoded)):
            if rows.any():
                probabilities[rows] = model.from_features(pool.under(model.features, items[rows]))
        return probabilities
