"""How questions are shared out among several people."""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from aal.annotations.comparisons import Comparisons
from aal.annotations.event_log import EventLog
from aal.annotations.events import Asked

RECENT = 20  # Answers.


@dataclass
class Team:
    hold_seconds: float = math.inf
    """An item that someone has open goes to nobody else, until they have been away for so long."""
    overlap: float = 0.0
    """The share of the answered items that a second person labels."""
    seen: dict[str, float] = field(default_factory=dict)
    """When each person's page was last known to be open."""

    def away(self, annotator: str) -> float:
        return time.time() - self.seen.get(annotator, -math.inf)

    def held(self, log: EventLog) -> set[int]:
        now = time.time()
        return {q.item for q in log.open.values() if min(now - q.opened, self.away(q.annotator)) < self.hold_seconds}

    def overtaken(self, log: EventLog, annotator: str) -> set[int]:
        """Return the items that others have left open for long. Random checks count only up to the first of those."""
        later = next(islice(reversed(log.answered.values()), RECENT, None), None)
        return {q.item for q in log.open.values() if later and q.id < later.id} - {
            q.item for q in log.open_for(annotator)
        }

    def comparison(self, log: EventLog, annotator: str, held: set[int]) -> Asked | None:
        """Return someone else's item, while it is not known that the two label alike."""
        item = Comparisons(log.labels).wanted_from(annotator, held)
        return None if item is None else Asked(log.items.query(item), "second")

    def for_a_guesser(self, log: EventLog, annotator: str, held: set[int]) -> Asked | None:
        """Their answers do not count, so they get only what others have labelled. That can clear their name."""
        labels = log.labels
        given = (item for item in labels.votes.cast if labels.votes.counted(item) and item not in held)
        new = (item for item in given if all(said.annotator != annotator for said in labels.said[item]))
        return next((Asked(log.items.query(item), "second") for item in new), None)

    def second_opinion(self, log: EventLog, annotator: str, held: set[int], any_will_do: bool = False) -> Asked | None:
        """Return the oldest item that waits for this person's, shown as the first person saw it.

        It waits a little for whoever has been compared least with the first. If the same two were always paired,
        nothing would tell which of them is the more reliable.
        """
        if not self.overlap:
            return None
        answers, waiting = log.labels.first_opinions, list(self._waiting(log, annotator, held))
        if not waiting:
            return None
        pairs = Counter(map(frozenset, log.labels.votes.shared.values()))
        present = {question.annotator for question in islice(reversed(log.answered.values()), RECENT)} | {annotator}
        for place in waiting:
            first = answers[place]
            compared = {name: pairs[frozenset([first.annotator, name])] for name in present - {first.annotator}}
            if any_will_do or place < len(answers) - RECENT or compared[annotator] == min(compared.values()):
                return Asked(first.query, "second")
        return None

    def _waiting(self, log: EventLog, annotator: str, held: set[int]) -> Iterator[int]:
        """Go through the places, among the first opinions, of the evenly spaced ones that still lack a second."""
        labels, votes = log.labels, log.labels.votes
        turns = np.arange(1, math.floor(self.overlap * len(labels.first_opinions) + 1e-9) + 1)
        for place in (np.ceil(turns / self.overlap - 1e-9).astype(int) - 1).tolist():
            item = labels.first_opinions[place].item
            is_open = len(votes.cast.get(item, ())) == 1 and item not in votes.decisions and item not in held
            if is_open and all(said.annotator != annotator for said in labels.said[item]):
                yield place
