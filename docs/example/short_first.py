from dataclasses import dataclass

import numpy as np

from aal.records import Query
from aal.strategies.pool.state import PoolState


@dataclass
class ShortFirst:
    """Asks about whole documents, by doubt per word."""

    rng: np.random.Generator
    candidates: int = 100

    def select(self, state: PoolState, count: int) -> list[Query]:
        items = state.subsample(max(self.candidates, count), self.rng)
        doubt = 1 - state.probabilities(items).numpy().max(axis=1)
        best = np.argsort(-doubt / (1 + state.pool.words[items]))[:count]
        return [state.pool.query(item) for item in items[best]]
