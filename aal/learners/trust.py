"""How much each source of evidence is worth, going by the answers."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from aal.learners.voices import Voice, chorus
from aal.records import Array

APT_SHARES, APT_PRIOR = np.array([1e-6, 0.5, 0.9, 0.99]), np.array([0.15, 0.05, 0.2, 0.6])
"""Of a project's class names, none may be apt, or some, or all."""
APTNESS = np.array([0.4, 0.65, 0.85])  # The share of a class's items that an apt name may point to.
INAPTNESS = 0.08  # A wrong name points to a few too, since classes are related.
BIAS_SPREAD = 0.5
NOISE_PRIOR = 1, 9  # As if so many answers had been seen that were at random, and so many that were not.
STEPS = 25


def trust_in_names(scores: Array, targets: Array) -> Array:
    """Return for each class the chance that its name points to its items, given the names' scores of labelled ones.

    The names share a prior, so a few that fail cast doubt on the rest, while two swapped ones lose only their own say.
    """
    classes = scores.shape[1]
    lift = classes * softmax(2 * scores, axis=1)[np.arange(len(targets)), targets]
    ratios = (APTNESS[:, None] * (lift - 1) + 1) / (INAPTNESS * (lift - 1) + 1)
    evidence = np.array([np.bincount(targets, np.log(ratio), classes) for ratio in ratios])
    apt = np.log(APT_SHARES)[:, None, None] + evidence
    either = np.logaddexp(apt, np.log(1 - APT_SHARES)[:, None, None])
    return np.tensordot(softmax(np.log(APT_PRIOR)[:, None] + either.sum(axis=2)), np.exp(apt - either), 2)


def weighed(voices: Sequence[Voice], targets: Array, expected: Array, doubt: Array | float) -> tuple[Voice, Array]:
    """Return the sum of the voices that best foretells the answers, and their weights, none of which is negative.

    The weights' prior is normal, with mean `expected` and spread `doubt`. Each class gets a bias too, since voices take
    the classes to be of one size. A share of the answers is taken to be at random, so wrong ones cost little.
    """
    scores = np.array([voice.held_out for voice in voices], dtype=np.float64)
    count, classes, rows = len(voices), scores.shape[2], np.arange(scores.shape[1])
    if not len(rows):
        return chorus(voices, expected), expected
    targets, (careless, careful) = targets[-len(rows) :], NOISE_PRIOR

    def loss(unknowns: Array) -> tuple[float, Array]:
        weights, bias, noise = unknowns[:count], unknowns[count:-1], unknowns[-1]
        probabilities = softmax(np.tensordot(weights, scores, 1) + bias, axis=1)
        given = probabilities[rows, targets]
        likelihood = (1 - noise) * given + noise / classes
        probabilities[rows, targets] -= 1
        errors = probabilities * ((1 - noise) * given / likelihood)[:, None]
        surprise = np.append((weights - expected) / doubt, bias / BIAS_SPREAD)
        value = -np.log(likelihood).sum() + surprise @ surprise / 2
        value -= careless * np.log(noise) + careful * np.log(1 - noise)
        by_weight = np.tensordot(scores, errors, 2) + surprise[:count] / doubt
        by_bias = errors.sum(axis=0) + surprise[count:] / BIAS_SPREAD
        by_noise = ((given - 1 / classes) / likelihood).sum() - careless / noise + careful / (1 - noise)
        return value, np.concatenate([by_weight, by_bias, [by_noise]])

    start = np.concatenate([expected / 2, np.zeros(classes), [0.1]])
    bounds = [(0, None)] * count + [(None, None)] * classes + [(0.01, 0.5)]
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxfun": STEPS}).x
    # Voices that the answers cannot yet tell from chance must still rank the items.
    weights = found[:count] + 0.01 * expected
    return chorus(voices, weights).rescaled(1.0, found[count:-1]), weights
