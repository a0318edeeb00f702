"""Questions about random items, which test the model."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Iterator
from itertools import islice

import numpy as np

from aal.annotations.event_log import EventLog
from aal.items.base import ItemSet


class RandomChecks:
    """A share of the items is set aside. The strategy never chooses those, so they stay a fair sample however many of
    the hard items it has used up.
    """

    def __init__(
        self, items: ItemSet, share: float = 0.0, known: Iterable[int] = (), trial: int = 0, sizes: Iterable[int] = ()
    ) -> None:
        """`known` are the items that came with labels, and `sizes` the pool's size before each addition to it."""
        self.share, items = share, items.unmerged
        self.reserve: list[int] = []
        if share:
            is_unknown = items.askable.copy()
            is_unknown[items.original[list(known)]] = False
            unknown = np.flatnonzero(is_unknown)
            # The same items must stay aside for the life of a workspace, whatever its seed and its size become.
            batches = np.split(unknown, unknown.searchsorted(list(sizes)))
            parts = [np.random.default_rng(trial).permutation(it)[: math.floor(share * len(it))] for it in batches]
            turns = np.concatenate([(np.arange(len(part)) + 0.5) / max(1, len(part)) for part in parts])
            self.reserve = np.concatenate(parts)[np.argsort(turns, kind="stable")].tolist()
        self.set_aside = np.array(self.reserve, np.int64)

    def is_due(self, log: EventLog) -> bool:
        if not self.share:
            return False
        # After the share is raised, checks must not come in a row to make up for the past.
        recent = islice(reversed(log.answered.values()), math.floor(1 / self.share) - 1)
        if any(question.purpose == "check" for question in recent):
            return False
        checks = len(log.labels.checks) + sum(question.purpose == "check" for question in log.open.values())
        return checks + 1 <= self.share * (len(log.answered) + len(log.open) + 1)

    def untouched(self, log: EventLog, held: Container[int], start: int = 0) -> Iterator[int]:
        """Go through the reserve from a place in it, for the items that may still be asked about."""
        labels, rest = log.labels, islice(self.reserve, start, None)
        return (item for item in rest if labels.is_untouched(item) and item not in held and log.items.askable[item])
