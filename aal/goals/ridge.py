"""Ridge regression, as scikit-learn's `sparse_cg` solves it. Its checks and copies took two thirds of a refit."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from aal.records import Array

TOLERANCE = 1e-3


def ridge(rows: csr_array, targets: Array, row_weights: Array, penalty: float) -> Array:
    """Return the columns' weights. The intercept is free, and is left out since it changes no ranking."""
    shares, roots = (row_weights / row_weights.sum()).astype(np.float32), np.sqrt(row_weights, dtype=np.float32)
    transposed = rows.T

    def weights_from(dual: Array) -> Array:
        pulls = roots * dual
        return transposed @ (pulls - shares * pulls.sum())

    def times(dual: Array) -> Array:
        scores = rows @ weights_from(dual)
        return roots * (scores - shares @ scores) + penalty * dual

    system = LinearOperator((len(targets), len(targets)), times, dtype=np.float32)
    return weights_from(cg(system, roots * (targets - shares @ targets), rtol=TOLERANCE)[0])
