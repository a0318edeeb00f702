"""The cheapest way to a file that is right enough: answer the most doubtful rows, and check the rest at random."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from aal.goals.error_bound import checks_needed
from aal.records import Array

WAYS = 40
EVENNESS = (0.2, 2.0, 1e6)  # In mean doubts. Where mistakes are few, an even draw shows that soonest.


class Plan(NamedTuple):
    doubtful: int
    checks: int

    @property
    def answers(self) -> int:
        return self.doubtful + self.checks


def weights_for(doubts: Array, allowed: int, alpha: float) -> Array:
    """Return those with which to draw the checks. The square root of a doubt gives the least variance."""
    order, usual = np.argsort(doubts), doubts.mean() + 1e-9
    options = [np.sqrt((doubts + even * usual) / (doubts.min() + even * usual)).round(2) for even in EVENNESS]
    return min(options, key=lambda weights: checks_needed(doubts[order], weights[order], allowed, alpha))


def cheapest(doubts: Array, allowed: int, alpha: float, weights: Array | None = None, checked: int = 0) -> Plan:
    """`doubts` are the chances that the model's labels are wrong, and `allowed` is how many may stay so.

    Without `weights`, the checks are drawn with the best. So many are `checked` already. It counts on the model
    learning nothing more.
    """
    if allowed < 0:
        return Plan(len(doubts), 0)
    order = np.argsort(doubts, kind="stable")
    plans: list[Plan] = []
    for doubtful in np.unique((np.linspace(0, 1, WAYS) ** 2 * max(0, len(doubts) - allowed)).astype(np.int64)).tolist():
        if plans and doubtful >= min(plan.answers for plan in plans):
            break
        rest = order[: len(order) - doubtful]
        left = doubts[rest]
        own = weights[rest] if weights is not None else weights_for(left, allowed, alpha) if len(rest) else left
        plans.append(Plan(doubtful, max(0, checks_needed(left, own, allowed, alpha) - checked)))
    return min(plans, key=lambda plan: plan.answers)
