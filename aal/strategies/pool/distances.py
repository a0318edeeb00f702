"""How far items are from each other."""

from __future__ import annotations

import numpy as np

from aal.protocols import Matrix
from aal.records import Array


def products(rows: Matrix, others: Matrix) -> Array:
    found = rows @ others.T
    return found if isinstance(found, np.ndarray) else found.toarray()


def squared_distances(rows: Matrix, others: Matrix) -> Array:
    """scikit-learn's euclidean_distances takes three times as long on a question's candidates."""
    squares = (rows * rows).sum(axis=1)[:, None] + (others * others).sum(axis=1)
    return np.maximum(squares - 2 * products(rows, others), 0)


def nearest_distance(rows: Matrix, others: Matrix) -> Array:
    """Return each row's Euclidean distance to the nearest of the others, or 1 if there are none."""
    return np.sqrt(squared_distances(rows, others).min(axis=1)) if others.shape[0] else np.ones(rows.shape[0])


class Coverage:
    """How well the items asked about stand for some candidates. Likeness is 1 for a copy and 0 for a stranger."""

    def __init__(self, candidates: Matrix, asked: Matrix) -> None:
        among = squared_distances(candidates, candidates)
        usual = max(float(among.mean()), 1e-12)
        self.likeness = np.maximum(1 - among / usual, 0)
        self.covered = np.zeros(len(among))
        if asked.shape[0]:
            self.covered = np.maximum(1 - squared_distances(candidates, asked).min(axis=1) / usual, 0)

    def gains(self) -> Array:
        """Return how much asking about each candidate would add to the cover of them all."""
        return np.maximum(self.likeness - self.covered, 0).sum(axis=1)

    def add(self, candidate: int) -> None:
        self.covered = np.maximum(self.covered, self.likeness[candidate])
