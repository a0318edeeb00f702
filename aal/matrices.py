"""What both the features and the models do to sparse matrices."""

from __future__ import annotations

import copy

from scipy.sparse import sparray

from aal.records import Array


def with_values(matrix: sparray, values: Array) -> sparray:
    changed = copy.copy(matrix)  # Shares the indices, which a new matrix would check and copy.
    changed.data = values
    return changed
