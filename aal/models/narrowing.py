"""A few hundred documents use a small part of the vocabulary, and a solver need not pass over the rest."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from aal.records import Array


class Narrowing:
    """Numbers the columns in use by their first appearance. Rows that it had last time cost only a comparison.

    >>> rows, used = Narrowing()(csr_array([[0, 0, 0, 5], [0, 6, 0, 7]]))
    >>> rows.toarray().tolist(), used.tolist()
    ([[5, 0], [7, 6]], [3, 1])
    """

    def __init__(self) -> None:
        self._forget(width=0)

    def _forget(self, width: int) -> None:
        self._numbers, self._used = np.full(width, -1, np.int32), np.zeros(0, np.intp)
        self._wide, self._narrow = np.zeros((2, 0), np.int32)

    def __call__(self, rows: csr_array) -> tuple[csr_array, Array]:
        """Return the rows without their empty columns, and which columns those are."""
        if rows.shape[1] != len(self._numbers) or not np.array_equal(rows.indices[: len(self._wide)], self._wide):
            self._forget(rows.shape[1])
        added = rows.indices[len(self._wide) :]
        unnumbered = added[self._numbers[added] < 0]
        new = unnumbered[np.sort(np.unique(unnumbered, return_index=True)[1])]
        self._numbers[new] = len(self._used) + np.arange(len(new))
        self._used, self._wide = np.concatenate([self._used, new]), rows.indices.copy()
        self._narrow = np.concatenate([self._narrow, self._numbers[added]])
        shape = rows.shape[0], len(self._used)
        return csr_array((rows.data, self._narrow, rows.indptr), shape, copy=True), self._used
