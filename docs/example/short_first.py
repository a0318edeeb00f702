"""A strategy of your own. This runs it beside two built-in ones, all with the same model and features:

aal -m --config-dir docs/example experiment=one_student strategy=short_first,uncertainty,random
"""

from dataclasses import dataclass

import numpy as np

from aal.records import Query
from aal.strategies.pool.state import PoolState


@dataclass
class ShortFirst:
    """Asks about whole documents, by doubt per word: of two that are as doubtful, the shorter is quicker to read."""

    rng: np.random.Generator  # aal passes this in, seeded for the trial.
    candidates: int = 100  # Set in strategy/short_first.yaml, or typed: strategy.candidates=500

    def select(self, state: PoolState, count: int) -> list[Query]:
        """Return the next `count` questions, best first."""
        items = state.subsample(max(self.candidates, count), self.rng)  # Some that nobody has been asked about.
        doubt = 1 - state.probabilities(items).numpy().max(axis=1)
        best = np.argsort(-doubt / (1 + state.pool.words[items]))[:count]
        return [state.pool.query(item) for item in items[best]]
