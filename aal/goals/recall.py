"""How many hits may still be unread, from random checks among the unread items.

The ranking is no evidence, so it may be as poor as it likes. For each total of hits there is one sequential probability
ratio test (Wald 1945), against the most that can be found of that total while the target is missed. Only the true
total's test can make a false claim, and the chance that its ratio ever reaches 1/α is at most α.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from aal.records import Array

ALL_RESOLVED = 0.9  # Of α. The rest is shared among the tests with 1, 2, 3 ... unresolved items.


@dataclass(frozen=True)
class RecallTest:
    """An unresolved item is taken as a hit that was not found. The arrays have an entry for each check.

    >>> checks = {"pools": 100 - np.arange(64), "later": np.zeros(64), "is_hit": np.zeros(64, bool)}
    >>> test = RecallTest(0.95, 0.05, found=40, unresolved=0, unread=36, **checks)
    >>> test.passes(), round(test.recall_at_least(), 3)
    (True, 0.952)
    """

    target: float
    alpha: float
    found: int
    unresolved: int
    unread: int
    pools: Array
    """How many items were unread when it was drawn."""
    later: Array
    """How many of those have since turned out to be hits or unresolved."""
    is_hit: Array

    @property
    def too_many(self) -> int:
        """The fewest unread hits that would put the share found below the target."""
        return math.floor(self.found / self.target + 1e-9) + 1 - self.found - self.unresolved

    def passes(self) -> bool:
        return self.too_many > 0 and self.rules_out(self.too_many)

    def rules_out(self, missed: int) -> bool:
        """Whether there are fewer unread hits than this. The likelihood is log-concave, so it rules out more too."""
        fewer = math.ceil(self.target * (self.found + self.unresolved + missed) - 1e-9) - 1 - self.found
        return missed > self.unread or (0 <= fewer < missed and self._evidence(fewer, missed) >= self._needed)

    def recall_at_least(self) -> float:
        missed = self.unresolved + bisect_left(range(1, self.unread + 1), True, key=self.rules_out)
        return self.found / (self.found + missed) if missed else 1.0

    def checks_to_pass(self) -> int:
        """Return how many more it takes, if none of them is a hit. The target must be within reach."""
        if self.passes():
            return 0
        pools = np.arange(self.unread, self.too_many, -1)
        evidence = self._evidence(0, self.too_many) + np.log(pools / (pools - self.too_many)).cumsum()
        return 1 + int(evidence.searchsorted(self._needed))

    @property
    def _needed(self) -> float:
        share = (1 - ALL_RESOLVED) / (self.unresolved * (self.unresolved + 1)) if self.unresolved else ALL_RESOLVED
        return -math.log(self.alpha * share)

    def _evidence(self, fewer: int, missed: int) -> float:
        """Return the logarithm of how much likelier the checks are with `fewer` unread hits than with `missed`."""
        one, other = (np.where(self.is_hit, self.later + it, self.pools - self.later - it) for it in (fewer, missed))
        return float(np.log(one / other).sum())
