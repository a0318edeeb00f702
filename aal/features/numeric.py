"""A table's own columns, on one scale."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from aal.protocols import State
from aal.records import Array, Items, Kind
from aal.utils import limits

LARGEST_VALUE = 1e150  # Its square is still finite.
TAIL, FENCE = 0.05, 3  # A value is wild beyond this many times the range of all but the tails.
LARGEST_SCORE = 1e6  # Keeps a wild value from overflowing a model that works in float32.


class Numeric:
    """Each column less its mean, over its standard deviation. A missing value becomes the mean.

    A wild value, such as 999999 for "unknown", is first pulled in, or it would squeeze all the others together.
    A sparse matrix stays sparse: its columns are only shrunk, where they reach past 1.

    >>> Numeric().fit(np.array([[1.0, 5.0], [3.0, 5.0], [np.nan, 5.0]])).tolist()
    [[-1.0, 0.0], [1.0, 0.0], [0.0, 0.0]]
    """

    reads: ClassVar[tuple[Kind, ...]] = ("table",)

    def __init__(self) -> None:
        self.mean: Array = np.zeros(1)
        self.scale: Array = np.ones(1)
        self.lowest, self.highest = self.scale * -LARGEST_SCORE, self.scale * LARGEST_SCORE
        """The scores at which each column is cut off."""
        self.is_sparse = False

    def fit(self, items: Items) -> Any:
        if isinstance(items, csr_array):
            self.mean, self.scale = np.zeros(items.shape[1]), np.maximum(abs(items).max(axis=0).toarray().ravel(), 1)
            self.is_sparse = True
            return self.transform(items)
        table = np.clip(items, -LARGEST_VALUE, LARGEST_VALUE).astype(np.float64)
        lowest, highest = np.array([_fences(column[~np.isnan(column)]) for column in table.T]).reshape(-1, 2).T
        table = table.clip(lowest, highest)
        present = np.maximum((~np.isnan(table)).sum(axis=0), 1)
        self.mean = np.nansum(table, axis=0) / present
        deviation = np.sqrt(np.nansum((table - self.mean) ** 2, axis=0) / present)
        # Rounding leaves a constant column with a tiny deviation, which must not become its scale.
        self.scale = np.where(deviation > 1e-12 * np.abs(self.mean), deviation, 1.0)
        self.lowest, self.highest = (
            ((fence - self.mean) / self.scale).clip(-LARGEST_SCORE, LARGEST_SCORE) for fence in (lowest, highest)
        )
        return self.transform(items)

    def transform(self, items: Items) -> Any:
        if self.is_sparse:
            rows = csr_array(items)
            scores = np.nan_to_num(rows.data / self.scale[rows.indices]).clip(-LARGEST_SCORE, LARGEST_SCORE)
            places = (part.astype(np.int32) for part in (rows.indices, rows.indptr))
            return csr_array((scores.astype(np.float32), *places), rows.shape)
        items = dense(items)
        within = items.clip(self.mean + self.lowest * self.scale, self.mean + self.highest * self.scale)
        scores = (within - self.mean) / self.scale
        return np.where(np.isnan(scores), 0.0, scores).astype(np.float32)

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        features = cls()
        for name in vars(features):
            setattr(features, name, state[name])
        return features


def _fences(values: Array) -> tuple[float, float]:
    """Return the values beyond which one is wild. A column that is nearly constant has none, since any may matter."""
    low, high = np.quantile(values, [TAIL, 1 - TAIL], method="nearest") if len(values) else (0.0, 0.0)
    reach = FENCE * (high - low) if high > low else LARGEST_VALUE
    return low - reach, high + reach


def dense(items: Items) -> Array:
    if not isinstance(items, csr_array):
        return np.asarray(items)
    limits.NUMBERS.check("The matrix, with its zeros filled in for these features,", items.shape[0] * items.shape[1])
    return items.toarray()
