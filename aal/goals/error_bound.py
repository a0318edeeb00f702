"""How many of a fixed set of labels are wrong, from checks in random order, however often the count is looked at.

For each count that might be the true one, a gambler bets before every check that mistakes are rarer than that. If the
count is true or too low, the chance that the stake ever grows to 1/α is at most α (Ville's inequality). A label that is
drawn with a greater weight loses the gambler less, in proportion.
"""

from __future__ import annotations

import math
from bisect import bisect_left

import numpy as np
from scipy.special import logsumexp

from aal.records import Array

BETS = np.array([0.15, 0.45, 0.7])[:, None]  # The stake is split between mistakes being so many times as common.
RECENT = 20  # An older win would count too, but then one lucky spell would outlast all that speaks against it.
TIMES = np.geomspace(1e-5, 10, 200)
MOST_GROUPS = 40


def most_wrong(wrong: Array, weights: Array, left: Array, found_later: Array, undrawn: int, alpha: float) -> int:
    """Return the most that can be wrong of the labels that are still `undrawn`.

    Args:
        wrong: For each check, whether it found a mistake.
        weights: The weight with which it was drawn. No label's is below 1.
        left: The total weight of those that it was drawn from.
        found_later: The mistakes among those that have been found since, by this check, a later one or any other way.
        undrawn: How many are left now.
        alpha: The chance that the bound may fail.

    >>> count = np.arange(200)
    >>> most_wrong(count < 0, np.ones(200), 1_000 - count, np.zeros(200), 800, 0.05)
    19
    """

    def is_too_many(count: int) -> bool:
        chance = np.minimum((count + found_later) / left, 1 - 1e-12)
        winnings = 1 + (1 - BETS) * (chance - wrong / weights) / (1 - chance)
        stakes = logsumexp(np.log(winnings).cumsum(axis=1), axis=0) - math.log(len(BETS))
        return bool(stakes[-RECENT:].max(initial=0) >= -math.log(alpha))

    return bisect_left(range(1, undrawn + 1), True, key=is_too_many)


def checks_needed(doubts: Array, weights: Array, allowed: int, alpha: float) -> int:
    """Return about how many labels must be checked, and so mended, to show that at most `allowed` are still wrong.

    `doubts` are their chances of being wrong, sorted. It follows the gambler's expected winnings, where each label is
    drawn after an exponential time whose rate is its weight.
    """
    if len(doubts) <= allowed:
        return 0
    starts = np.unique(np.linspace(0, len(doubts), MOST_GROUPS, endpoint=False).astype(np.int64))
    sizes = np.diff(starts, append=len(doubts))
    wrong, rates = np.add.reduceat(doubts, starts), np.add.reduceat(weights, starts) / sizes
    drawn = -np.expm1(-TIMES[:, None] * rates)
    exposure = (allowed + 1) * TIMES + (drawn / rates - TIMES[:, None] * (1 - drawn)) @ wrong
    logarithms = (1 - BETS) * exposure + (wrong * np.log1p(-(1 - BETS) / rates)) @ drawn.T
    is_enough = logsumexp(logarithms, axis=0) >= math.log(len(BETS) / alpha)
    return min(math.ceil(drawn[is_enough.argmax() if is_enough.any() else -1] @ sizes), len(doubts) - allowed)
