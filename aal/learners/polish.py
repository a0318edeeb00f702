"""Slower models that are used to predict, but not to choose questions."""

from __future__ import annotations

from aal.protocols import Classifier, Featurizer
from aal.strategies.pool.state import PoolState


class NoPolish:
    def __call__(self, state: PoolState) -> tuple[Featurizer, Classifier]:
        return state.pool.features, state.student
