"""Questions about random items, which test the model."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Iterator
from itertools import islice

import numpy as np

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

    def untouched(self, log: EventLog, held: Container[int], start: int = 0) -> Iterator[int]:
        """Go through the reserve from a place in it, for the items that may still be asked about."""
        labels = log.labels
        return (item for item in islice(self.reserve, start, None) if labels.is_untouched(item) and item not in held)
