"""Whose word stands on each item: a decision, or else people's merged votes, or else the file's label."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from aal.annotations.merging import Merged, Reliability, alpha, merge
from aal.annotations.said import Annotation
from aal.records import Verdict

FEWEST_COMPARED = 20  # For a person's reliability to be known.
FEWEST_DECIDED = 5  # Between two people alone, nothing else tells which of them is wrong.
GUESSING, CAREFUL = 0.2, 0.5  # As skills. A guesser stands out only beside someone who is careful.
FEWEST_MISTAKES = 5  # Of a guesser. On items that all have one class, nobody shows any skill.


class Votes:
    def __init__(self) -> None:
        self.cast: dict[int, dict[str, Verdict]] = {}
        """By item, each annotator's last vote, oldest first."""
        self.decisions: dict[int, Annotation] = {}
        self.from_file: dict[int, Annotation] = {}
        self.confirmed: set[int] = set()
        """The items whose label someone has looked at again."""
        self.disputed: dict[int, None] = {}
        """The items with differing votes that count, and no decision, oldest first."""
        self.shared: dict[int, dict[str, Verdict]] = {}
        """That part of `cast` which has several votes."""
        self.guessers: set[str] = set()
        """Those whose votes count for nothing, as of the last `find_guessers`."""
        self._merged: Merged | None = None

    @property
    def merged(self) -> Merged:
        """A lone vote says nothing of its annotator, so only items with several take part."""
        if self._merged is None:
            self._merged = self._merge()
        return self._merged

    def add(self, item: int, said: Annotation) -> None:
        if said.kind == "file":
            self._file(item, said)
        elif said.kind != "vote":
            self._decide(item, said)
        elif said.label is not None:
            self._vote(item, said.annotator, said.label)
        self._regroup(item)

    def counted(self, item: int) -> dict[str, Any]:
        return {name: vote for name, vote in self.cast.get(item, {}).items() if name not in self.guessers}

    def last_word(self, item: int) -> Verdict | None:
        """Return the item's label, unless it is disputed: that takes `merged`."""
        if item in self.decisions:
            return self.decisions[item].label
        return next(reversed(self.counted(item).values()), self._filed(item))

    def behind(self, item: int, label: Verdict | None) -> list[str]:
        """Return the people who gave an item its label."""
        if item in self.decisions:
            return [self.decisions[item].annotator]
        return [annotator for annotator, vote in self.counted(item).items() if vote == label]

    def ballots(self) -> tuple[Mapping[Any, Mapping[str, Any]], Mapping[Any, Any]]:
        """Return the votes on each matter that several have voted on, and the decisions among those."""
        return self.shared, {item: said.label for item, said in self.decisions.items() if item in self.shared}

    def agreement(self) -> float | None:
        return alpha(votes.values() for votes in self.ballots()[0].values())

    def reliabilities(self) -> dict[str, Reliability]:
        """Return those that the votes can tell."""
        known = {name: it for name, it in self.merged.annotators.items() if it.votes >= FEWEST_COMPARED}
        return known if len(known) > 2 or len(self.decisions.keys() & self.shared.keys()) >= FEWEST_DECIDED else {}

    def find_guessers(self) -> list[int]:
        """Return the items whose votes count otherwise than before."""
        known = self.reliabilities()
        guessers = {name for name, it in known.items() if it.skill < GUESSING and it.mistakes >= FEWEST_MISTAKES}
        guessers = guessers if any(it.skill > CAREFUL for it in known.values()) else set()
        changed, self.guessers = self.guessers ^ guessers, guessers
        items = [item for item, votes in self.cast.items() if not changed.isdisjoint(votes)] if changed else []
        for item in items:
            self._dispute(item)
        return items

    def _merge(self) -> Merged:
        return merge(*self.ballots())

    def _is_disputed(self, item: int) -> bool:
        return len(set(self.counted(item).values())) > 1 and item not in self.decisions

    def _filed(self, item: int) -> Verdict | None:
        return self.from_file[item].label if item in self.from_file else None

    def _file(self, item: int, said: Annotation) -> None:
        """A copy that is added later does not change the label that an item came with."""
        if self.from_file.get(item, said).entry == said.entry:
            self.from_file[item] = said

    def _vote(self, item: int, annotator: str, label: Verdict) -> None:
        votes = self.cast.setdefault(item, {})
        votes.pop(annotator, None)
        votes[annotator] = label

    def _decide(self, item: int, said: Annotation) -> None:
        if said.label is None:
            for held in (self.cast, self.decisions, self.from_file):
                held.pop(item, None)
            self.confirmed.discard(item)
            return
        if said.kind != "bulk" and self.last_word(item) is not None:
            self.confirmed.add(item)
        # Mending one's own label overrules nobody, and leaves a second opinion its say.
        overrules = item in self.decisions or not self.cast.get(item, {}).keys() <= {said.annotator}
        if said.kind == "decision" or overrules or not said.annotator:
            self.decisions[item] = said
        else:
            self._vote(item, said.annotator, said.label)

    def _regroup(self, item: int) -> None:
        if len(votes := self.cast.get(item, {})) > 1:
            self.shared[item], self._merged = votes, None
        elif self.shared.pop(item, None):
            self._merged = None
        self._dispute(item)

    def _dispute(self, item: int) -> None:
        if item in self.shared and self._is_disputed(item):
            self.disputed[item] = None
        else:
            self.disputed.pop(item, None)
