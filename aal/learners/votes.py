"""Whose word stands on each item: a decision, or else people's merged votes, or else the file's label."""

from __future__ import annotations

from aal.learners.merging import Merged, alpha, merge
from aal.learners.statements import Statement
from aal.records import Verdict


class Votes:
    def __init__(self) -> None:
        self.cast: dict[int, dict[str, Verdict]] = {}
        """By item, each annotator's last vote, oldest first."""
        self.decisions: dict[int, Statement] = {}
        self.from_file: dict[int, Verdict] = {}
        self.confirmed: set[int] = set()
        """The items whose label someone has looked at again."""
        self.disputed: dict[int, None] = {}
        """The items with differing votes and no decision, oldest first."""
        self.shared: dict[int, dict[str, Verdict]] = {}
        """That part of `cast` which has several votes."""
        self._merged: Merged | None = None

    @property
    def merged(self) -> Merged:
        """A lone vote says nothing of its annotator, so only items with several take part."""
        if self._merged is None:
            self._merged = self._merge()
        return self._merged

    def add(self, item: int, said: Statement) -> None:
        if said.kind == "file" and said.label is not None:
            self.from_file[item] = said.label
        elif said.kind != "vote":
            self._decide(item, said)
        elif said.label is not None:
            self._vote(item, said.annotator, said.label)
        self._regroup(item)

    def last_word(self, item: int) -> Verdict | None:
        """Return the item's label, unless it is disputed: that takes `merged`."""
        if item in self.decisions:
            return self.decisions[item].label
        return next(reversed(self.cast[item].values())) if item in self.cast else self.from_file.get(item)

    def behind(self, item: int, label: Verdict | None) -> list[str]:
        """Return the people who gave an item its label."""
        if item in self.decisions:
            return [self.decisions[item].annotator]
        return [annotator for annotator, vote in self.cast.get(item, {}).items() if vote == label]

    def agreement(self) -> float | None:
        return alpha(votes.values() for votes in self.shared.values())

    def _merge(self) -> Merged:
        return merge(self.shared, {item: said.label for item, said in self.decisions.items() if said.label is not None})

    def _is_disputed(self, item: int) -> bool:
        return len(set(self.cast[item].values())) > 1 and item not in self.decisions

    def _vote(self, item: int, annotator: str, label: Verdict) -> None:
        votes = self.cast.setdefault(item, {})
        votes.pop(annotator, None)
        votes[annotator] = label

    def _decide(self, item: int, said: Statement) -> None:
        if said.label is None:
            for held in (self.cast, self.decisions, self.from_file):
                held.pop(item, None)
            self.confirmed.discard(item)
            return
        if said.kind == "decision" and self.last_word(item) is not None:
            self.confirmed.add(item)
        # Mending one's own label overrules nobody, and leaves a second opinion its say.
        if said.annotator and item not in self.decisions and self.cast.get(item, {}).keys() <= {said.annotator}:
            self._vote(item, said.annotator, said.label)
        else:
            self.decisions[item] = said

    def _regroup(self, item: int) -> None:
        votes = self.cast.get(item, {})
        if len(votes) > 1:
            self.shared[item], self._merged = votes, None
        elif self.shared.pop(item, None):
            self._merged = None
        if len(votes) > 1 and self._is_disputed(item):
            self.disputed[item] = None
        else:
            self.disputed.pop(item, None)
