"""How much a piece of text says about the classes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from aal.features.pool import Pool
from aal.features.tfidf import unit_length
from aal.features.views import Passage
from aal.protocols import View
from aal.records import TERMS, WORDS, Array

if TYPE_CHECKING:
    from aal.strategies.pool.state import PoolState

DOCUMENTS = 2_000
SMOOTHING = 10  # The documents' worth of no evidence that each term starts with.
LEAST_LIKENESS = 0.1
BEYOND_CHANCE = 2  # Times what a term in random documents would get.


@dataclass
class Relevance:
    """A term's weight is how far its documents' classes are from the pool's, as a Kullback-Leibler divergence.

    Evidence for any class counts alike. That for the student's own guess would get more answers, but they would repeat
    its mistakes.
    """

    pool: Pool
    weights: Array
    """By term. An average word of the pool has 1. It is empty while nothing is known."""
    _last: tuple[list[str], Array] = field(default_factory=lambda: ([], np.zeros(0)))

    @classmethod
    def of(cls, state: PoolState) -> Self:
        pool, estimator = state.pool, state.estimator
        if pool.terms is None or pool.item_set.kind != "text" or estimator is None:
            return cls(pool, np.zeros(0))
        items = (pool.sample(len(state.history)) if estimator.encoded is None else estimator.encoded)[:DOCUMENTS]
        present, chances = (pool.terms[items] > 0).astype(np.float32), state.probabilities(items).numpy()
        shares, documents = chances.mean(axis=0) + 1e-9, np.asarray(present.sum(axis=0))
        given = (present.T @ chances + SMOOTHING * shares) / (documents[:, None] + SMOOTHING)
        by_chance = (chances.var(axis=0) / shares).sum() * documents / (documents + SMOOTHING) ** 2
        weights = (((given - shares) * np.log(given / shares)).sum(axis=1) - BEYOND_CHANCE * by_chance).clip(min=0)
        usual = weights @ documents / max(1, pool.words[items].sum())
        return cls(pool, (weights / usual if usual > 1e-9 else weights[:0]).astype(np.float32))

    @property
    def fits(self) -> bool:
        """Whether the weights are for this pool's terms, which a checkpoint from another machine's may not be."""
        return len(self.weights) in (0, self.pool.term_count)

    def informed(self, view: View) -> View:
        return replace(view, relevance=self._of_parts) if isinstance(view, Passage) and len(self.weights) else view

    def in_words(self, texts: Sequence[str]) -> Array:
        """Return how many average words say as much as each text."""
        return (self.pool.terms_of(texts) > 0) @ self.weights

    def _of_parts(self, parts: list[str]) -> Array:
        """An aside may be full of telling words, so a part must also be like its document."""
        if parts != self._last[0]:
            views = self.pool.feature_views(False).transform([*parts, "".join(parts)])
            worth = (views[TERMS][:-1] > 0) @ self.weights
            if isinstance(rows := views[WORDS], np.ndarray):
                worth *= (unit_length(rows[:-1]) @ unit_length(rows[-1:])[0]).clip(min=0) + LEAST_LIKENESS
            self._last = parts, worth
        return self._last[1]
