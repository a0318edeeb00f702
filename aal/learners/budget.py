"""Turn a stream's scores into decisions that keep to a threshold, a rate or a budget."""

from __future__ import annotations

import random
from bisect import bisect_left, insort
from collections import deque

import numpy as np

from aal.protocols import State
from aal.utils import checks

WINDOW = 300
SLACK = 4  # How many questions it may get ahead of its rate.
SHARE_WHILE_ONE_CLASS = 0.5
RANDOM_WHILE_ONE_CLASS = 0.5  # A model of one class may rank the other classes' rows last.
SHARE_WITHOUT_A_PLAN = 0.1
LEAST_SHARE = 0.02  # Without a plan, and under a threshold that gives way.


class BudgetManager:
    """A row's rank is taken among the last WINDOW rows, so that it does not matter how a strategy scales its scores."""

    def __init__(
        self,
        rng: np.random.Generator,
        budget: float | None = None,
        rate: float | None = None,
        length: int | None = None,
        random_share: float = 0.0,
        gives_way: bool = False,
    ) -> None:
        self.budget = np.inf if budget is None else budget
        self.rate = None if rate is None else checks.number("rate", checks.positive("rate", rate), 0, 1)
        self.length = length
        """How many rows will pass, if that is known. A budget is then spread over them."""
        self.random_share = checks.number("stream.random_share", random_share, 0, 1)
        self.gives_way = gives_way
        """Whether a threshold yields to spreading the budget or, failing that, to the best of the rows that miss it."""
        self.seen = self.asked = 0
        self._credit = 0.0
        """What earlier rates allowed, less what the present one would have."""
        self._random = random.Random(int(rng.integers(2**63)))  # Quicker than NumPy for one draw at a time.
        self._recent: deque[float] = deque()
        self._ranked: list[float] = []

    def first_wanted(self, scores: list[float], threshold: float | None, one_class: bool) -> int | None:
        """Decide on each score in turn, and stop after the first that is wanted."""
        if self.asked >= self.budget:
            self.seen += len(scores)
            return None
        if self.rate is not None or one_class or (self.gives_way and self.length is not None):
            threshold = None
        at_random = max(self.random_share, RANDOM_WHILE_ONE_CLASS) if one_class else self.random_share
        for index, score in enumerate(scores):
            self.seen += 1
            is_wanted = threshold is not None and score >= threshold
            if threshold is None or self.gives_way:
                is_wanted |= self._rank(score, at_random) < self._share(one_class)
            if is_wanted:
                self.asked += 1
                return index
        return None

    def change_rate(self, rate: float) -> None:
        """What it is ahead or behind carries over, but no more than a few questions."""
        behind = 0.0 if self.rate in (None, 1) else self.rate * self.seen + self._credit - self.asked
        self.rate, self._credit = rate, min(max(behind, -SLACK), SLACK) - rate * self.seen + self.asked

    def take_first(self) -> int | None:
        """Ask about a row unscored, as far as the rate allows: before the first label there is nothing to go by."""
        self.seen += 1
        if self.asked >= self.budget or (self.rate is not None and self._share(one_class=True) <= 0):
            return None
        self.asked += 1
        return 0

    def snapshot(self) -> State:
        return {"seen": self.seen, "asked": self.asked, "recent": list(self._recent), "random": self._random.getstate()}

    def restore(self, snapshot: State) -> None:
        self.seen, self.asked = snapshot["seen"], snapshot["asked"]
        self._recent, self._ranked = deque(snapshot["recent"]), sorted(snapshot["recent"])
        version, words, gaussian = snapshot["random"]
        self._random.setstate((version, tuple(words), gaussian))

    def _share(self, one_class: bool) -> float:
        if self.rate is not None:
            return (
                self.rate * (1 + (self.rate * self.seen + self._credit - self.asked) / SLACK) if self.rate < 1 else 1.0
            )
        if self.length is not None:
            share = (self.budget - self.asked) / max(1, self.length - self.seen + 1)
        else:
            share = LEAST_SHARE if self.gives_way else SHARE_WITHOUT_A_PLAN
        # A committee of one class cannot disagree, so a threshold would never be reached again.
        return max(share, SHARE_WHILE_ONE_CLASS) if one_class else share

    def _rank(self, score: float, at_random: float) -> float:
        """Return the share of recent rows that scored higher, or, with the chance `at_random`, any share."""
        chance, ranked = self._random.random(), self._ranked
        score += 1e-10 * chance  # Breaks ties.
        if len(ranked) == WINDOW:
            del ranked[bisect_left(ranked, self._recent.popleft())]
        above = len(ranked) - bisect_left(ranked, score)
        self._recent.append(score)
        insort(ranked, score)
        if at_random and self._random.random() < at_random:
            return chance
        return (above + 1 - chance) / len(ranked)
