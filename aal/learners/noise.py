"""How many labels are wrong, from how they fall among a model's held-out probabilities.

A label is taken to be the true class, except for a share of slips that give any other. That share is fitted together
with the sharpness of the model, since a model that is often wrong explains disagreement as well as slips do.
"""

from __future__ import annotations

from itertools import product

import numpy as np
from scipy.special import log_softmax, softmax

from aal.records import UNLABELLED, Array

SHARPNESS = np.geomspace(0.25, 8, 16)
SUGGESTION_WEIGHTS = np.arange(7.0)
SLIPS = np.geomspace(0.002, 0.4, 24)  # Evenly likely beforehand, so it takes evidence to believe in many.
MOST = 2_000_000  # Scores that the fit goes by.


def odds_against(scores: Array, given: Array, suggested: Array | None = None) -> Array:
    """Return, for each item and class, the logarithm of the odds that such a label would be wrong.

    `scores` are logarithms of probabilities, of shape (items, classes). `suggested` has another model's labels.
    """
    others, rows = scores.shape[1] - 1, slice(MOST // scores.shape[1])
    hints = (np.full(len(given), UNLABELLED) if suggested is None else suggested)[:, None] == np.arange(others + 1)
    models = np.array(list(product(SHARPNESS, SUGGESTION_WEIGHTS if hints.any() else [0])))
    fits = []
    for sharpness, weight in models:
        right = np.take_along_axis(
            softmax(sharpness * scores[rows] + weight * hints[rows], axis=1), given[rows, None], 1
        )
        fits.append(np.log(right * (1 - SLIPS) + (1 - right) * SLIPS / others).sum(axis=0))
    belief = softmax(fits)
    (sharpness, weight), slips = belief.sum(axis=1) @ models, np.exp(belief.sum(axis=0) @ np.log(SLIPS))
    right = log_softmax(sharpness * scores + weight * hints, axis=1).clip(max=-1e-12)
    return np.log(-np.expm1(right)) - right + np.log(slips / others / (1 - slips))
