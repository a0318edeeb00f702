"""The equations of "Feedback-Driven Multiclass Active Learning for Data Streams" (Cheng et al. 2013).

Arrays have rows on their last axis, and classes on the one before.
"""

from __future__ import annotations

import math
from collections.abc import Collection
from statistics import geometric_mean

import numpy as np
from scipy.special import expit

from aal.records import Array

LEAST_REWARD = 0.4  # The paper saw rewards from this to 1. Midway between them, equation 8 leaves β as it is.


def disagreement(votes: Array) -> Array:
    """Equations 3 and 4: the mean of the two widest spreads of a class's probability over the committee."""
    spread = np.maximum.reduce(votes) - np.minimum.reduce(votes)
    spread.sort(axis=0)
    return (spread[-1] + spread[-2]) / 2 if len(spread) > 1 else spread[0]


def vote_entropy(votes: Array) -> Array:
    """The entropy of the members' likeliest classes, as a share of the greatest possible."""
    members, classes, _ = votes.shape
    shares = (votes.argmax(axis=1)[:, None] == np.arange(classes)[:, None]).mean(axis=0)
    return -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=0) / math.log(max(2, min(members, classes)))


def likelihood(log_likelihood: Array) -> Array:
    """Equation 6 as printed. It is near 0 for every row, and highest for the rows that are best known."""
    return np.exp(np.maximum.reduce(log_likelihood))


def novelty(log_likelihood: Array, present: Array) -> Array:
    """1 less the best class's likelihood, as a geometric mean over the values present. It is high for most rows."""
    return -np.expm1(np.maximum.reduce(log_likelihood) / np.maximum(present, 1))


def against_typical(likelihoods: Array, in_use: Array) -> Array:
    """Divide each p(value | class) by that of a typical value of its class and feature, which is exp(-entropy)."""
    return likelihoods * np.exp(-(likelihoods * np.log(likelihoods) * in_use).sum(axis=-1, keepdims=True))


def surprise(log_typicality: Array, log_counts: Array) -> Array:
    """Equation 6 on a scale where a half means something: 1 / (1 + the number of labelled rows that are like this one).

    A class counts in full for a row that is as likely as its typical one, and in proportion for any other.
    """
    return expit(-np.logaddexp.reduce(log_typicality + log_counts))


def mix(beta: float, exploitation: Array, exploration: Array) -> Array:
    """Equation 7."""
    return beta * exploitation + (1 - beta) * exploration


def next_beta(beta: float, reward: float, learning_rate: float, epsilon: float) -> float:
    """Equation 8."""
    return max(min(beta * learning_rate * math.exp(reward), 1 - epsilon), epsilon)


def symmetric_kl(before: Array, after: Array) -> float:
    """Equations 9 and 10, summed over the classes and the features."""
    return float(((after - before) * np.log(after / before)).sum() / 2)


def rescaled(change: float, least: float, most: float) -> float:
    """Equation 11. The first change is both the least and the most, and counts as the most."""
    return (change - least) / (most - least) if most > least else 1.0


def relative(change: float, earlier: Collection[float]) -> float:
    """Equation 11 against the usual recent change, in place of the extremes, and on the range that the paper reports.

    >>> round(relative(1.0, []), 2), round(relative(6.0, [1.0, 4.0]), 2)
    (0.7, 0.85)
    """
    usual = geometric_mean(earlier or [change])
    return LEAST_REWARD + (1 - LEAST_REWARD) * change / (change + usual)
