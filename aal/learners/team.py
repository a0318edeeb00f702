"""How questions are shared out among several people."""

from __future__ import annotations

import math
import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from aal.events import Asked
from aal.learners.event_log import EventLog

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

    def second_opinion(self, log: EventLog, annotator: str, held: set[int], any_will_do: bool = False) -> Asked | None:
        """Return the oldest item that waits for this person's, shown as the first person saw it.

        It waits a little for whoever has been compared least with the first. If the same two were always paired,
        nothing would tell which of them is the more reliable.
        """
        if not self.overlap:
            return None
        labels, votes = log.labels, log.labels.votes
        answers = [q for q in log.answered.values() if q.purpose != "second" and q.label is not None]
        places = [
            math.ceil(turn / self.overlap - 1e-9) - 1 for turn in range(1, int(self.overlap * len(answers) + 1e-9) + 1)
        ]
        pairs = Counter(frozenset(cast) for cast in votes.shared.values())
        present = {question.annotator for question in islice(reversed(log.answered.values()), RECENT)} | {annotator}
        for place in places:
            first = answers[place]
            if len(votes.cast.get(first.item, ())) != 1 or first.item in votes.decisions or first.item in held:
                continue
            if all(said.annotator != annotator for said in labels.said[first.item]):
                compared = {name: pairs[frozenset([first.annotator, name])] for name in present - {first.annotator}}
                if any_will_do or place < len(answers) - RECENT or compared[annotator] == min(compared.values()):
                    return Asked(first.query, "second")
        return None
