"""How far a search has come: what is found, what is unresolved, and which of the random checks count."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aal.annotations.event_log import EventLog
from aal.annotations.labels import NEVER, FirstLooks
from aal.goals.recall import RecallTest
from aal.records import UNLABELLED, Array, Label, Tags

PATIENCE = 0.4  # Of the unread items, for each hit that may be missed. From 0.25 to 0.75 it costs about the same.
FOLLOW_UP = 10  # Ranked items after a hit, since the next hit is often like it.


@dataclass(frozen=True)
class Reading:
    log: EventLog
    sought: Label | None
    order: Array
    """A random order of all the items. A check is the first of them that is unread."""
    target: float
    alpha: float

    @cached_property
    def marks(self) -> Array:
        """For each item 1 if it is a hit, 0 if it is ruled out, and UNLABELLED if neither."""
        return self.log.labels.marks(None if self.sought is None else self.log.classes.index(self.sought))

    @cached_property
    def looks(self) -> FirstLooks:
        return self.log.labels.first_looks(self.sought)

    @cached_property
    def is_unread(self) -> Array:
        return self.log.items.askable & (self.looks.entries == NEVER)

    @cached_property
    def is_unresolved(self) -> Array:
        """Seen, but left with "can't tell", a guesser's answer or a label that was taken away."""
        return self.log.items.askable & ~self.is_unread & (self.marks == UNLABELLED)

    @cached_property
    def to_come_back(self) -> list[int]:
        given_up = self.log.labels.given_up(self.is_unresolved)
        return [item for item in np.flatnonzero(self.is_unresolved).tolist() if item not in given_up]

    @cached_property
    def test(self) -> RecallTest:
        return self._test(self.is_unresolved)

    @cached_property
    def hopeful(self) -> RecallTest:
        """The test as it would be if no unresolved item were a hit."""
        return self._test(np.zeros_like(self.is_unresolved)) if self.is_unresolved.any() else self.test

    @cached_property
    def still_to_rank(self) -> int:
        """How many more of the likeliest items must hold no hit, before random checks are the better use of time."""
        test, log = self.hopeful, self.log
        if not test.found:
            return test.unread
        patience = FOLLOW_UP if len(test.pools) else max(FOLLOW_UP, PATIENCE * test.unread / test.too_many)
        last = max(log.grown, *map(self._found_at, np.flatnonzero(self.marks == 1).tolist()))
        return min(test.unread, max(0, int(patience) - int((self.looks.entries >= last).sum())))

    @cached_property
    def _checks(self) -> Array:
        """Those beyond an unread item must wait, as the order is what makes them fair. Added rows start them afresh."""
        is_unread = self.is_unread[self.order]
        drawn = self.order[: is_unread.argmax()] if is_unread.any() else self.order
        return drawn[self.looks.is_sample[drawn] & (self.looks.entries[drawn] > self.log.grown)]

    def _test(self, is_unresolved: Array) -> RecallTest:
        seen, is_hit = self.looks.entries, (self.marks == 1) | is_unresolved
        unread, times = int(self.is_unread.sum()), seen[self._checks]
        read, later = (len(it) - it.searchsorted(times) for it in map(np.sort, (seen[seen != NEVER], seen[is_hit])))
        counts = int((self.marks == 1).sum()), int(is_unresolved.sum()), unread
        return RecallTest(self.target, self.alpha, *counts, unread + read, later, is_hit[self._checks])

    def _found_at(self, item: int) -> int:
        for said in self.log.labels.said[item]:
            if self.sought in (said.label.present if isinstance(said.label, Tags) else [said.label]):
                return said.entry
        return 0
