"""What both the features and the models do to sparse matrices."""

from __future__ import annotations

import copy

import numpy as np
from scipy.sparse import sparray


def with_values(matrix: sparray, values: np.ndarray) -> sparray:
    changed = copy.copy(matrix)  # Shares the indices, which a new matrix would check and copy.
    changed.data = values
    return changed
