"""The cheapest way to a file that is right enough: answer the most doubtful rows, and check the rest at random."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from aal.goals.error_bound import share_to_check
from aal.records import Array

WAYS = 80


class Plan(NamedTuple):
    doubtful: int
    checks: int

    @property
    def answers(self) -> int:
        return self.doubtful + self.checks


def cheapest(doubts: Array, allowed: int, alpha: float) -> Plan:
    """`doubts` are the chances that the model's labels are wrong, and `allowed` is how many may stay so.

    It counts on the model learning nothing more.
    """
    if allowed < 0:
        return Plan(len(doubts), 0)
    expected = np.append(np.sort(doubts).cumsum()[::-1], 0)
    unchecked = max(0, len(doubts) - allowed)  # After so many, the rest may all be wrong.
    doubtful = np.unique((np.linspace(0, 1, WAYS) ** 2 * unchecked).astype(np.int64))
    shares = share_to_check(expected[doubtful], np.full(len(doubtful), allowed), alpha)
    checks = np.where(doubtful < unchecked, np.ceil(shares * (len(doubts) - doubtful)), 0)
    best = int(np.argmin(doubtful + checks))
    return Plan(int(doubtful[best]), int(checks[best]))
