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
