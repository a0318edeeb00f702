"""Numbers as categories, for naive Bayes."""

from __future__ import annotations

from typing import ClassVar, Self

import numpy as np

from aal.features.numeric import dense
from aal.protocols import State
from aal.records import Array, Items, Kind
from aal.utils import checks

MISSING = -1
FEWEST_WITH_TAILS = 4


class Bins:
    """Each column's quantile bin, or MISSING. A value beyond those fitted goes in the outermost bin.

    Args:
        bins: The most bins that a column gets.
        tails: Whether the outermost two of at least four bins are kept for values beyond the middle 80% by more than
            its width. Quantiles alone hide how far out a value lies.

    >>> bins = Bins(bins=2)
    >>> bins.fit(np.array([[1.0], [2.0], [3.0], [4.0]])).tolist()
    [[0], [0], [1], [1]]
    >>> bins.transform(np.array([[1e9], [np.nan]])).tolist()
    [[1], [-1]]
    """

    reads: ClassVar[tuple[Kind, ...]] = ("table",)

    def __init__(self, bins: int = 10, tails: bool = False) -> None:
        self.bins = checks.whole_number("features.bins", bins, least=2)
        self.tails = checks.flag("features.tails", tails) and self.bins >= FEWEST_WITH_TAILS
        self.edges: Array = np.zeros((1, bins - 1))

    def fit(self, items: Items) -> Array:
        self.edges = np.array([self._edges_of(column[~np.isnan(column)]) for column in dense(items).T])
        return self.transform(items)

    def transform(self, items: Items) -> Array:
        table = dense(items)
        bins = (table[:, :, None] > self.edges).sum(axis=2)
        bins[np.isnan(table)] = MISSING
        return bins

    def state(self) -> State:
        return {"edges": self.edges}

    @classmethod
    def from_state(cls, state: State) -> Self:
        features = cls(state["edges"].shape[1] + 1)
        features.edges = state["edges"]
        return features

    def _edges_of(self, values: Array) -> Array:
        if not len(values):
            return np.full(self.bins - 1, np.inf)
        low, high = np.quantile(values, [0.1, 0.9])
        fences = [2 * low - high, 2 * high - low] if self.tails and high > low else []
        quantiles = self.bins - len(fences)
        edges = np.quantile(values, np.arange(1, quantiles) / quantiles, method="lower")
        # A value that fills several quantiles gets a bin to itself, apart from rarer values on both sides.
        repeated = np.append(edges[:-1] == edges[1:], False)
        edges = np.unique(np.where(repeated, np.nextafter(edges, -np.inf), edges))
        edges = np.union1d(edges[edges >= values.min()], np.array(fences, edges.dtype))
        return np.append(edges, np.full(self.bins - 1 - len(edges), np.inf))
