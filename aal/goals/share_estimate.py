"""Each class's share of some rows, from a model's guesses and the answers on rows drawn with known chances.

Every draw gives an estimate of its own (Des Raj 1956): the labels that were known before it, plus the guesses for all
the other rows, plus the drawn row's error over its chance (Angelopoulos et al. 2023; Zrnic and Candès 2024). Guesses
and chances are fixed before the draw, so each estimate is unbiased however wrong they are, and the estimates are
uncorrelated. The share is their weighted mean.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from aal.records import Array

UNSEEN_MISTAKES = 3.0  # The interval leans as if so many of the model's surest guesses had been wrong, each way.


@dataclass(frozen=True)
class Draws:
    """In the order in which they were drawn, without replacement."""

    chances: Array
    """With which each row was drawn from those that were left."""
    least: Array
    """The least chance that any of those had."""
    left: Array
    """How many those were."""
    guesses: Array
    """For the drawn row, of shape (draws, classes)."""
    totals: Array
    """The sum of the guesses for all that were left, of the same shape."""

    @property
    def weights(self) -> Array:
        """With equal chances and no model, these make the estimate the sample's mean."""
        weights = 1 / np.maximum(self.left * (self.left - 1.0), 1e-9)
        return weights / weights.sum()

    @property
    def probabilities(self) -> Array:
        """Each answer counts for one over this many rows, as with a probability of being in the sample."""
        return 1 / (self.weights / self.chances + 1 - self.weights.cumsum())


def estimate(draws: Draws, answers: Array, known: Array, confidence: float) -> Array:
    """Return each class's count and the ends of its interval, of shape (3, classes).

    Args:
        draws: At least two.
        answers: 1 where a drawn row has a class, and otherwise 0, of shape (draws, classes).
        known: The same shape: at each draw, the counts among the rows that had a label without being drawn.
        confidence: The chance that an interval holds its count.

    >>> left, answers = 1_000 - np.arange(100), (np.arange(100) % 5 == 0)[:, None] * 1.0
    >>> estimate(Draws(1 / left, 1 / left, left, 0 * answers, 0 * answers), answers, 0 * answers, 0.95).round().tolist()
    [[200.0], [131.0], [289.0]]
    """
    weights, count = draws.weights, len(answers)
    each = known + answers.cumsum(axis=0) - answers + draws.totals + (answers - draws.guesses) / draws.chances[:, None]
    mean = weights @ each
    effects = weights[:, None] * (each - mean)
    variance, skew = (effects**2).sum(axis=0) * count / (count - 1), (effects**3).sum(axis=0)
    # As in Wilson's interval, the variance is that at the interval's end. It grows by `slopes` for each row.
    surprise, t = float(weights @ (weights * (1 / draws.least - 1))), stdtrit(count - 1, (1 + confidence) / 2)
    unseen = UNSEEN_MISTAKES * surprise**2
    slopes = (np.stack([-skew, skew]) + unseen * surprise) / (variance + unseen + 1e-12)
    shifts = t**2 * slopes / 2
    below, above = shifts + np.sqrt(t**2 * variance + shifts**2)
    return np.stack([mean, mean - below, mean + above])
