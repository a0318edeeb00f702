"""How far items are from those that are labelled."""

from __future__ import annotations

import numpy as np

from aal.protocols import Matrix
from aal.records import Array


def nearest_distance(rows: Matrix, others: Matrix) -> Array:
    """Return each row's Euclidean distance to the nearest of the others, or 1 if there are none."""
    if not others.shape[0]:
        return np.ones(rows.shape[0])
    products = rows @ others.T
    products = products if isinstance(products, np.ndarray) else products.toarray()
    squares = (rows * rows).sum(axis=1)[:, None] + (others * others).sum(axis=1) - 2 * products
    return np.sqrt(np.maximum(squares.min(axis=1), 0))
