"""What the other labels say of each labelled item."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import torch

from aal.features.pool import Pool
from aal.learners.panel import LABELS_BY
from aal.models.kernel import KernelClassifier
from aal.models.mix import scores_of
from aal.records import ENCODER, WORDS, Array

LOOSE_FIT = 0.5  # As C. Some of the labels are wrong, so none is fitted closely.


class Judge:
    """A kernel model for each reading, whatever the student is, since one fit leaves out every item in turn."""

    def __init__(self, pool: Pool, targets: Mapping[int, int], classes: int, encoded: bool) -> None:
        self.pool, self.items = pool, np.fromiter(targets, np.int64)
        self.models = {reading: KernelClassifier(LOOSE_FIT) for reading in ([WORDS, ENCODER] if encoded else [WORDS])}
        given, readings = torch.tensor(list(targets.values())), pool.readings(self.items, self.models)
        self.held_out = _mixed(
            {name: model.fit_leaving_out(readings[name], given, classes) for name, model in self.models.items()}
        )
        """Of shape (items, classes): the logarithms of each item's probabilities, without its own label."""

    def scores(self, items: Array, is_encoded: Array) -> Array:
        """As `held_out`, for any items. One that the encoder has not read goes by its words."""
        places = np.full(len(self.pool), -1)
        places[self.items] = np.arange(len(self.items))
        scores, is_new = self.held_out[places[items]], places[items] < 0
        for wanted, rows in ((list(self.models), is_new & is_encoded), ([WORDS], is_new & ~is_encoded)):
            if rows.any():
                readings = self.pool.readings(items[rows], wanted)
                scores[rows] = _mixed({name: self.models[name].predict_proba(readings[name]) for name in wanted})
        return scores


def _mixed(probabilities: Mapping[str, torch.Tensor]) -> Array:
    weights = [LABELS_BY[reading] for reading in probabilities]
    return np.average([scores_of(part) for part in probabilities.values()], axis=0, weights=weights)
