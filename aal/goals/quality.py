"""Accuracy, precision and recall from random checks, of which some were likelier to be drawn than others."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aal.records import Array

Z = 1.959964  # For 95% intervals.


class Share(NamedTuple):
    value: float
    low: float
    high: float
    checks: int


def share_of(right: Array, weights: Array) -> Share | None:
    """Return a weighted share, with an interval that is Agresti and Coull's when the weights are equal.

    >>> [round(value, 2) for value in share_of(np.arange(10) < 8, np.ones(10))]
    [0.8, 0.48, 0.95, 10]
    """
    if not len(right):
        return None
    # Their made-up checks, half right and half wrong, keep the interval honest near 0 and 1.
    made_up, usual = Z**2 / 2, weights.mean()
    total = weights.sum() + 2 * made_up * usual
    centre = (weights @ right + made_up * usual) / total
    squares = weights**2 @ (right - centre) ** 2 + made_up * usual**2 * (centre**2 + (1 - centre) ** 2)
    margin = Z * math.sqrt(squares) / total
    value = float(weights @ right / weights.sum())
    return Share(value, max(0.0, float(centre - margin)), min(1.0, float(centre + margin)), len(right))


@dataclass(frozen=True)
class Checks:
    """Classes go by their index."""

    truth: Array
    predicted: Array
    weights: Array
    """How many items each check stands for: one over its chance of being drawn."""

    def accuracy(self) -> Share | None:
        return share_of(self.truth == self.predicted, self.weights)

    def of_each(self, classes: int) -> Array:
        """Return how many of the checks have each class."""
        return np.bincount(self.truth, minlength=classes)

    def recall(self, target: int) -> Share | None:
        return self._right_among(self.truth == target)

    def precision(self, target: int) -> Share | None:
        return self._right_among(self.predicted == target)

    def confusions(self, most: int) -> list[tuple[tuple[int, int], int]]:
        """Return the commonest mistakes, as the true class and the predicted one, each with its count."""
        wrong = self.truth != self.predicted
        return Counter(zip(self.truth[wrong].tolist(), self.predicted[wrong].tolist(), strict=True)).most_common(most)

    def _right_among(self, some: Array) -> Share | None:
        return share_of((self.truth == self.predicted)[some], self.weights[some])


class TagChecks(Checks):
    """`truth` and `predicted` have a column for each tag. A negative truth is unknown, and counts for nothing."""

    def accuracy(self) -> Share | None:
        """Return the micro F1. It follows from the share that is right of the tags that either side gives."""
        share = self._right_among((self.truth == 1) | self.predicted)
        if share is None:
            return None
        value, low, high = (2 * end / (1 + end) for end in (share.value, share.low, share.high))
        return Share(value, low, high, len(self.truth))

    def of_each(self, classes: int) -> Array:
        return (self.truth == 1).sum(axis=0)

    def recall(self, target: int) -> Share | None:
        return self._right_among((self.truth == 1) & (np.arange(self.truth.shape[1]) == target))

    def precision(self, target: int) -> Share | None:
        return self._right_among(self.predicted & (np.arange(self.truth.shape[1]) == target))

    def confusions(self, most: int) -> list[tuple[tuple[int, int], int]]:
        return []

    def _right_among(self, some: Array) -> Share | None:
        items, tags = np.nonzero(some & (self.truth >= 0))
        return share_of((self.truth == self.predicted)[items, tags], self.weights[items])


def checks_of(truth: Array, predicted: Array, weights: Array) -> Checks:
    if truth.ndim == 1:
        return Checks(truth, predicted.astype(np.int64), weights)
    return TagChecks(truth, predicted.astype(bool).reshape(truth.shape), weights)
