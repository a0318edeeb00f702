"""How many of a fixed set of labels are wrong, from checks in random order, however often the count is looked at.

For each count that might be the true one, a gambler bets before every check that mistakes are rarer than that. If the
count is true or too low, the chance that the stake ever grows to 1/α is at most α (Ville's inequality).
"""

from __future__ import annotations

import math
from bisect import bisect_left

import numpy as np
from scipy.special import gammaln, logsumexp, xlog1py, xlogy

from aal.records import Array

BETS = np.array([0.15, 0.45, 0.7])[:, None]  # The stake is split between mistakes being so many times as common.
SPLITTING_COST = 0.7  # About what that takes off the logarithm of the best bet's winnings.
RECENT = 20  # An older win would count too, but then one lucky spell would outlast all that speaks against it.
SHARES = np.geomspace(1e-5, 1, 600)


def most_wrong(wrong: Array, size: int, alpha: float) -> int:
    """Return the most that can be wrong of `size` labels, given whether each check so far found a mistake.

    >>> most_wrong(np.zeros(0, dtype=bool), 1_000, 0.05), most_wrong(np.zeros(200, dtype=bool), 1_000, 0.05)
    (1000, 19)
    """
    found, left = np.cumsum(wrong) - wrong, size - np.arange(len(wrong))

    def is_too_many(count: int) -> bool:
        chance = np.minimum((count - found) / left, 1 - 1e-12)
        winnings = np.where(wrong, BETS, (1 - BETS * chance) / (1 - chance))
        stakes = logsumexp(np.log(winnings).cumsum(axis=1), axis=0) - math.log(len(BETS))
        return bool(stakes[-RECENT:].max(initial=0) >= -math.log(alpha))

    least = int(wrong.sum())
    return least + bisect_left(range(least + 1, least + size - len(wrong) + 1), True, key=is_too_many)


def share_to_check(expected: Array, allowed: Array, alpha: float) -> Array:
    """Return about what share of the labels must be checked, and so mended, to show that at most `allowed` are wrong.

    `expected` is how many are wrong in truth. Both have an entry for each case.
    """
    truth = np.maximum(expected, 1e-9)[:, None]
    found = SHARES * truth
    too_many = allowed[:, None] + 1 + found
    evidence = _log_binomial(found, truth) - _log_binomial(found, np.maximum(too_many, truth))
    is_enough = evidence >= SPLITTING_COST - math.log(alpha)
    return np.where(is_enough.any(axis=1), SHARES[is_enough.argmax(axis=1)], 1.0)


def _log_binomial(found: Array, count: Array) -> Array:
    shares = np.minimum(SHARES, 1 - 1e-9)
    ways = gammaln(count + 1) - gammaln(found + 1) - gammaln(count - found + 1)
    return ways + xlogy(found, shares) + xlog1py(count - found, -shares)
