"""Questions about random items, which test the model."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable
from itertools import islice

import numpy as np

from aal.events import Asked
from aal.items.base import ItemSet
from aal.learners.event_log import EventLog


class RandomChecks:
    """A share of the items is set aside. The strategy never chooses those, so they stay a fair sample however many of
    the hard items it has used up.
    """

    def __init__(self, items: ItemSet, share: float = 0.0, known: Iterable[int] = (), trial: int = 0) -> None:
        """`known` are the items that had labels from the start."""
        self.share = share
        self.reserve: list[int] = []
        if share:
            # The same items must stay aside for the life of a workspace, whatever its seed becomes.
            unknown = np.setdiff1d(np.flatnonzero(items.askable), items.original[list(known)])
            shuffled = np.random.default_rng(trial).permutation(unknown)
            self.reserve = shuffled[: math.floor(share * len(unknown))].tolist()

    def is_due(self, log: EventLog) -> bool:
        if not self.share:
            return False
        # After the share is raised, checks must not come in a row to make up for the past.
        recent = islice(reversed(log.answered.values()), math.floor(1 / self.share) - 1)
        if any(question.purpose == "check" for question in recent):
            return False
        questions = [*log.answered.values(), *log.open.values()]
        return sum(question.purpose == "check" for question in questions) + 1 <= self.share * (len(questions) + 1)

    def next(self, log: EventLog, held: Container[int]) -> Asked | None:
        labels = log.labels
        item = next((item for item in self.reserve if labels.is_untouched(item) and item not in held), None)
        return None if item is None else Asked(log.items.query(item), "check")
