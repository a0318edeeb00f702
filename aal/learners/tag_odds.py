"""From scores of tags to probabilities, and from those to a threshold for each tag."""

from __future__ import annotations

import math

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from aal.records import Array

WEIGHT, WEIGHT_SPREAD, OWN_WEIGHT_SPREAD = 0.3, 0.3, 0.2
BIAS_SPREAD, OWN_BIAS_SPREAD = 2.0, 1.0
STEPS = 40
MOST_PREDICTED = 2  # Times the items that are expected to have the tag.


def fitted_odds(scores: Array, has_it: Array, weights: Array) -> tuple[Array, Array]:
    """Return a weight for each voice and tag, and a bias for each tag, by logistic regression on held-out scores.

    `scores` has shape (voices, items, tags). What the tags share is learned from them all, so that a rare one can
    lean on it.
    """
    voices, _, tags = scores.shape
    expected = np.append(np.full(voices, WEIGHT), -math.log(tags))[:, None]
    shared_spread = np.append(np.full(voices, WEIGHT_SPREAD), BIAS_SPREAD)[:, None]
    own_spread = np.append(np.full(voices, OWN_WEIGHT_SPREAD), OWN_BIAS_SPREAD)[:, None]
    inputs = np.concatenate([scores, np.ones_like(scores[:1])])

    def unpacked(surprises: Array) -> Array:
        table = surprises.reshape(voices + 1, tags + 1)
        return expected + shared_spread * table[:, :1] + own_spread * table[:, 1:]

    def loss(surprises: Array) -> tuple[float, Array]:
        odds = np.einsum("vt,vnt->nt", unpacked(surprises), inputs)
        slope = np.einsum("vnt,nt->vt", inputs, weights * (expit(odds) - has_it))
        gradient = np.hstack([shared_spread * slope.sum(axis=1, keepdims=True), own_spread * slope])
        misfit = (weights * (np.logaddexp(0, odds) - has_it * odds)).sum()
        return misfit + surprises @ surprises / 2, gradient.ravel() + surprises

    start = np.zeros((voices + 1) * (tags + 1))
    found = unpacked(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x)
    return found[:-1], found[-1]


def best_thresholds(probabilities: Array) -> Array:
    """Return for each tag the probability above which to give it: half of the F1 that can be expected on this sample
    of the pool (Lipton et al. 2014). A tag that the model knows nothing of would then go to every item, hence a cap.

    >>> best_thresholds(np.array([[0.9, 0.1], [0.1, 0.1], [0.0, 0.1], [0.0, 0.1]])).round(2).tolist()
    [0.45, 0.1]
    """
    ranked = -np.sort(-probabilities, axis=0)
    expected = ranked.sum(axis=0)
    f1 = 2 * ranked.cumsum(axis=0) / (np.arange(1, len(ranked) + 1)[:, None] + expected)
    most = np.ceil(MOST_PREDICTED * expected).astype(np.int64).clip(max=len(ranked))
    first_left_out = np.vstack([ranked, np.zeros(len(expected))])[most, np.arange(len(expected))]
    return np.maximum(f1.max(axis=0) / 2, first_left_out + 1e-6)
