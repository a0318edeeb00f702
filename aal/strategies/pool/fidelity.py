"""Find the view that best stands for whole documents, from the unlabelled pool."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from aal.protocols import Matrix, View
from aal.records import Array
from aal.strategies.pool.state import PoolState

PROBE_DOCUMENTS, PROBE_WORDS = 400, 25


class Fidelity:
    """The correlation between what the student makes of a view's snippets and of the whole documents.

    It is taken over many documents. Choosing each document's most telling window would only confirm the student.
    """

    def __init__(self, state: PoolState, views: Sequence[View], items: Array) -> None:
        self.wholes = state.pool.rows[items]
        self.snippets = [state.pool.snippets(items, view, [PROBE_WORDS])[0] for view in views]

    def __call__(self, state: PoolState) -> Array:
        whole = _reading(state, self.wholes)
        return np.array([whole @ _reading(state, snippets) for snippets in self.snippets])


def _reading(state: PoolState, rows: Matrix) -> Array:
    scores = np.log(state.student.predict_proba(rows).numpy() + 1e-4)
    scores -= scores.mean(axis=1, keepdims=True)
    scores -= scores.mean(axis=0)
    return scores.ravel() / max(float(np.linalg.norm(scores)), 1e-9)
