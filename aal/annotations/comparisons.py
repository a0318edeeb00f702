"""Whether the people who share a job agree well enough for a claim to rest on labels that only one of them gave."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any

from aal.annotations.labels import Labels
from aal.annotations.merging import alpha
from aal.annotations.votes import CAREFUL, GUESSING

# Items for each person. Between two classes, chance reaches CAREFUL on the first number about once in 300 times.
FEWEST, MOST = 30, 100
SLIPS = 2  # So many disagreements say nothing, however few the items.


class Comparisons:
    """Each person's votes, beside other people's or a decision. Someone who works alone is compared with nobody."""

    def __init__(self, labels: Labels) -> None:
        self.labels, votes = labels, labels.votes
        self.lone: dict[str, list[int]] = defaultdict(list)
        """By person, the items whose label rests on their vote alone."""
        self.compared: Counter[str] = Counter()
        self._pairs: dict[str, list[tuple[Any, Any]]] = defaultdict(list)
        if len(labels.people - labels.guessers) < 2:
            return
        for item in votes.cast:
            # A second opinion that came to nothing counts too, so that the comparing always ends.
            if len(counted := votes.counted(item)) > 1 or (item in labels.asked_twice and item not in votes.shared):
                self.compared.update(counted.keys())
            elif counted and item not in votes.decisions:
                self.lone[next(iter(counted))].append(item)
        ballots, decided = votes.ballots()
        for matter, ballot in ballots.items():
            counted = {name: vote for name, vote in ballot.items() if name not in votes.guessers}
            for name, vote in counted.items():
                others = (decided.get(matter, it) for other, it in counted.items() if other != name)
                self._pairs[name] += [(vote, other) for other in others]

    def wanted_from(self, annotator: str, held: set[int]) -> int | None:
        """Return an item that this person should label too. The least compared pair and class come first."""
        labels, shared = self.labels, self.labels.votes.shared
        others = [name for name in self.lone if name != annotator and (self._lacks(name) or self._lacks(annotator))]
        if not others or not (annotator in self.lone or annotator in self.compared or len(self.lone) > 1):
            return None
        together = Counter(name for votes in shared.values() if annotator in votes for name in votes)
        for name in sorted(others, key=together.__getitem__):
            classes = Counter(next(iter(votes.values())) for votes in shared.values() if name in votes)
            new = (it for it in self.lone[name] if all(said.annotator != annotator for said in labels.said[it]))
            if items := [item for item in new if item not in held]:
                return min(items, key=lambda item: classes[labels.label_of(item)])
        return None

    def waiting(self) -> list[str]:
        """Return those who have yet to be compared with the rest."""
        return [name for name in self.lone if len(self.lone) > 1 and self._lacks(name)]

    def at_odds(self) -> list[str]:
        """Return those who agree with the rest little more than by chance, unless more comparisons are to come."""
        return [
            name
            for name in self.lone.keys() - self.waiting()
            if sum(vote != other for vote, other in self._pairs[name]) > SLIPS
            and self._agreement(name) <= (CAREFUL if self.compared[name] < MOST else GUESSING)
        ]

    def _lacks(self, name: str) -> bool:
        return self.compared[name] < (FEWEST if self._agreement(name) > CAREFUL else MOST)

    def _agreement(self, name: str) -> float:
        return alpha(self._pairs[name]) or 0.0
