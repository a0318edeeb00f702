"""Whether more labels would still change the model."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from aal.records import Array

FEWEST_LABELS, FEWEST_OF_A_CLASS = 80, 8
MOST_CHANGE, MOST_OF_A_CLASS = 0.09, 0.15
LEAST_GAIN = 0.02  # Less is within the noise between two fits.


def changes(before: Array, now: Array, classes: int) -> Array:
    """Return, for each class, how much the items put in it differ between two models: one minus their F1.

    A class that neither model finds has not settled.

    >>> changes(np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1]), 3).round(2).tolist()
    [0.33, 0.2, 1.0]
    """
    before, now = (it[:, None] == np.arange(classes) if it.ndim == 1 else it for it in (before, now))
    return 1 - 2 * (before & now).sum(axis=0) / np.maximum(before.sum(axis=0) + now.sum(axis=0), 1)


def gain_at_most(changed: Sequence[float]) -> float:
    """Return what twice the labels are unlikely to add to the macro F1, in whole points.

    The next doubling changes less than the last, and some of its changes go from right to wrong.

    >>> gain_at_most([0.05, 0.09]), gain_at_most([0.0, 0.01])
    (0.04, 0.02)
    """
    return max(LEAST_GAIN, math.ceil(100 * float(np.mean(changed)) / 2) / 100)


def has_settled(labels: Array, changed: Array) -> bool:
    """Both have an entry for each class. `changed` is what the later half of the labels did."""
    has_enough = labels.sum() >= FEWEST_LABELS and labels.min() >= FEWEST_OF_A_CLASS
    return bool(has_enough and changed.mean() <= MOST_CHANGE and changed.max() <= MOST_OF_A_CLASS)
