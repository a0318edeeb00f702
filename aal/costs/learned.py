"""Learn how long an annotator takes, while they work."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np

from aal.protocols import State
from aal.records import Array, Query
from aal.utils import checks

USUAL_WORD = 5.6  # Characters, with the space after it.
PRIOR_SPREAD = np.array([10.0, 0.12, 0.01, 0.05])
NOISE = 0.4  # The spread of an answer's time, as a share of the time expected, until the answers show their own.
TAILS = 4  # Student's degrees of freedom.
STEPS = 10
SHORTEST = 0.2


class LearnedCost:
    """A linear model that starts from a reading speed. Its errors have heavy tails, so that a coffee break counts for
    almost nothing. A simulation charges the speed that it starts from.

    Args:
        per_question: The seconds that any question is first expected to take.
        per_word: The seconds that each word is first expected to add.
    """

    unit: ClassVar[str] = "seconds"
    reads = ("text",)

    def __init__(self, per_question: float = 5.0, per_word: float = 0.123) -> None:
        speed = checks.positive("cost.per_question", per_question), checks.number("cost.per_word", per_word)
        self.prior = self.weights = np.array([*speed, 0.0, 0.0])
        self.covariance = np.diag(PRIOR_SPREAD**2)

    def expected(self, sizes: Array) -> Array:
        """Return the seconds for ordinary prose of each size."""
        return np.maximum(self.weights[0] + self.weights[1] * sizes, SHORTEST)

    def seconds_for(self, queries: Sequence[Query]) -> Array:
        return self._at(_efforts(queries))

    def fit_times(self, queries: Sequence[Query], seconds: Sequence[float]) -> None:
        self.weights = self.prior
        rows, times = _efforts(queries), np.array(seconds)
        for _ in range(STEPS if len(times) else 0):
            expected = self._at(rows)
            spread = expected * np.median(np.append(np.abs(times / expected - 1), [NOISE] * 5)).clip(min=NOISE / 4)
            precision = (TAILS + 1) / (TAILS + ((times - expected) / spread) ** 2) / spread**2
            curvature = rows.T * precision @ rows + np.diag(PRIOR_SPREAD**-2)
            self.covariance = np.linalg.inv(curvature)
            self.weights = self.covariance @ (rows.T @ (precision * times) + self.prior / PRIOR_SPREAD**2)
            self.weights[:2] = self.weights[:2].clip(min=0)

    def drawn(self, rng: np.random.Generator) -> Self:
        other = copy.copy(self)
        other.weights = rng.multivariate_normal(self.weights, self.covariance, method="eigh")
        return other

    def diagnostics(self) -> dict[str, float]:
        return {"seconds_per_question": float(self.weights[0]), "seconds_per_word": float(self.weights[1])}

    def snapshot(self) -> State:
        return {"weights": self.weights, "covariance": self.covariance}

    def restore(self, snapshot: State) -> None:
        self.weights, self.covariance = snapshot["weights"], snapshot["covariance"]

    def _at(self, efforts: Array) -> Array:
        return np.maximum(efforts @ self.weights, SHORTEST)


def _efforts(queries: Sequence[Query]) -> Array:
    """Return what each question's time depends on: itself, its words, their extra length, and its digits."""
    rows = [(1.0, query.size, len(query.text) - USUAL_WORD * query.size, _digits(query.text)) for query in queries]
    return np.array(rows).reshape(-1, len(PRIOR_SPREAD))


def _digits(text: str) -> float:
    start = text[:2_000]
    return sum(map(str.isdigit, start)) * len(text) / max(1, len(start))
