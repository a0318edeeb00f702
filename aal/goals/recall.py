"""How many hits may still be unread (Callaghan and Müller-Hansen 2020).

The last items read are taken as a random sample of what was left before them. Ranking makes them likelier hits than
the rest, so the test errs on the safe side.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.stats import hypergeom

AHEAD = 16


@dataclass(frozen=True)
class Reading:
    """
    >>> reading = Reading(hits=tuple(range(40)), read=540, unread=60)
    >>> round(reading.chance(missed=3), 4), reading.recall_at_least(0.05) > 0.97
    (0.0012, True)
    """

    hits: tuple[int, ...]
    """The place of each in the reading order, from 0."""
    read: int
    unread: int
    known_hits: int = 0
    """Those that were labelled without being asked about. They count as found, but are in no sample."""

    @property
    def found(self) -> int:
        return len(self.hits) + self.known_hits

    def too_many(self, recall: float) -> int:
        """Return the fewest unread hits that would put the share found below `recall`."""
        return math.floor(self.found / recall + 1e-9) + 1 - self.found

    def chance(self, missed: int) -> float:
        """Return the chance of a spell as dry as the driest that ends now, if so many hits were still unread."""
        if missed > self.unread:
            return 0.0
        lengths, held = self._spells()
        return float(hypergeom.cdf(held, self.unread + lengths, missed + held, lengths).min(initial=1.0))

    def rules_out(self, missed: int, alpha: float) -> bool:
        lengths, held = self._spells()
        # A spell with its full share of hits has a chance of over a half, and this is far quicker to see.
        may_be_dry = alpha > 0.5 or missed > self.unread or (held * self.unread < lengths * missed).any()
        return may_be_dry and self.chance(missed) < alpha

    def recall_at_least(self, alpha: float) -> float:
        missed = bisect_left(range(1, self.unread + 1), True, key=lambda count: self.rules_out(count, alpha))
        return self.found / (self.found + missed) if missed else 1.0

    def has_reached(self, recall: float, alpha: float) -> bool:
        """Whether the test passes now, or did before some hit. What was true then has only got truer."""
        size = self.read + self.unread
        test = size, self.known_hits, recall, alpha
        # What fails after a few more misses fails now, and one such test serves for several answers.
        may_pass = _passes(self.hits, min(size, self.read - self.read % AHEAD + AHEAD), *test)
        return (may_pass and _passes(self.hits, self.read, *test)) or _passed_before_a_hit(self.hits, *test)

    def still_to_read(self, recall: float, alpha: float) -> int:
        """Return how many more it takes for the test to pass, if none of them is a hit."""

        def passes(more: int) -> bool:
            later = replace(self, read=self.read + more, unread=self.unread - more)
            return later.rules_out(self.too_many(recall), alpha)

        return bisect_left(range(self.unread), True, key=passes)

    def _spells(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the length of the longest last spell that holds 0 hits, 1 hit and so on, and those counts."""
        lengths = self.read - 1 - np.array([*reversed(self.hits), -1])
        return lengths[lengths > 0], np.flatnonzero(lengths > 0)


@lru_cache(maxsize=8)  # It changes only with a hit.
def _passed_before_a_hit(hits: tuple[int, ...], size: int, known_hits: int, recall: float, alpha: float) -> bool:
    return any(_passes(hits[:count], place, size, known_hits, recall, alpha) for count, place in enumerate(hits))


@lru_cache(maxsize=1_024)
def _passes(hits: tuple[int, ...], read: int, size: int, known_hits: int, recall: float, alpha: float) -> bool:
    reading = Reading(hits, read, size - read, known_hits)
    return reading.rules_out(reading.too_many(recall), alpha)
