"""A table's own columns, on one scale."""

from __future__ import annotations

from typing import ClassVar, Self

import numpy as np

from aal.protocols import State
from aal.records import Array, Items, Kind

LARGEST_VALUE = 1e150  # Its square is still finite.
LARGEST_SCORE = 1e6  # Keeps a wild value from overflowing a model that works in float32.


class Numeric:
    """Each column less its mean, over its standard deviation. A missing value becomes the mean.

    >>> Numeric().fit(np.array([[1.0, 5.0], [3.0, 5.0], [np.nan, 5.0]])).tolist()
    [[-1.0, 0.0], [1.0, 0.0], [0.0, 0.0]]
    """

    reads: ClassVar[tuple[Kind, ...]] = ("table",)

    def __init__(self) -> None:
        self.mean: Array = np.zeros(1)
        self.scale: Array = np.ones(1)

    def fit(self, items: Items) -> Array:
        table = np.clip(items, -LARGEST_VALUE, LARGEST_VALUE)
        present = np.maximum((~np.isnan(table)).sum(axis=0), 1)
        self.mean = np.nansum(table, axis=0) / present
        deviation = np.sqrt(np.nansum((table - self.mean) ** 2, axis=0) / present)
        # Rounding leaves a constant column with a tiny deviation, which must not become its scale.
        self.scale = np.where(deviation > 1e-12 * np.abs(self.mean), deviation, 1.0)
        return self.transform(items)

    def transform(self, items: Items) -> Array:
        reach = LARGEST_SCORE * self.scale
        scores = (np.clip(items, self.mean - reach, self.mean + reach) - self.mean) / self.scale
        return np.where(np.isnan(scores), 0.0, scores).astype(np.float32)

    def state(self) -> State:
        return {"mean": self.mean, "scale": self.scale}

    @classmethod
    def from_state(cls, state: State) -> Self:
        features = cls()
        features.mean, features.scale = state["mean"], state["scale"]
        return features
