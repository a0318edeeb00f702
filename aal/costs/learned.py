"""Learn how long an annotator takes, while they work."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from aal.costs.fixed import ReadingCost
from aal.records import Array

USUAL_WORD = 5.6  # Characters, with the space after it.
PRIOR_SPREAD = np.array([10.0, 0.12, 0.01, 0.05])
NOISE = 0.4  # The spread of an answer's time, as a share of the time expected, until the answers show their own.
TAILS = 4  # Student's degrees of freedom.
STEPS = 10
SHORTEST = 0.2


def effort(text: str, words: int) -> list[float]:
    """Return what a question's time depends on: itself, its words, their extra length, and its digits."""
    start = text[:2_000]
    return [1.0, words, len(text) - USUAL_WORD * words, sum(map(str.isdigit, start)) * len(text) / max(1, len(start))]


class LearnedCost:
    """A linear model that starts from the usual reading speed. Its errors have heavy tails, so that a coffee break
    counts for almost nothing.
    """

    def __init__(self) -> None:
        usual = ReadingCost()
        self.prior = self.weights = np.array([usual.per_question, usual.per_word, 0.0, 0.0])
        self.covariance = np.diag(PRIOR_SPREAD**2)

    def fit(self, efforts: Sequence[list[float]], seconds: Sequence[float]) -> None:
        self.weights = self.prior
        rows, times = np.array(efforts).reshape(-1, len(self.prior)), np.array(seconds)
        for _ in range(STEPS if len(times) else 0):
            expected = self.expected(rows)
            spread = expected * np.median(np.append(np.abs(times / expected - 1), [NOISE] * 5)).clip(min=NOISE / 4)
            precision = (TAILS + 1) / (TAILS + ((times - expected) / spread) ** 2) / spread**2
            curvature = rows.T * precision @ rows + np.diag(PRIOR_SPREAD**-2)
            self.covariance = np.linalg.inv(curvature)
            self.weights = self.covariance @ (rows.T @ (precision * times) + self.prior / PRIOR_SPREAD**2)
            self.weights[:2] = self.weights[:2].clip(min=0)

    def expected(self, efforts: Sequence[list[float]] | Array, rng: np.random.Generator | None = None) -> Array:
        """With `rng`, under weights that are drawn from their posterior."""
        weights = self.weights if rng is None else rng.multivariate_normal(self.weights, self.covariance, method="eigh")
        return np.maximum(np.asarray(efforts) @ weights, SHORTEST)
