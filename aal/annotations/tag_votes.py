"""Whose word stands on each tag of each item. What someone leaves unknown, another may have said."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from typing import Any

from aal.annotations.merging import Merged, merge
from aal.annotations.said import Annotation
from aal.annotations.votes import Votes
from aal.records import Label, Tags, Verdict


class TagVotes(Votes):
    """Votes are merged, and agreement is measured, on each pair of an item and a tag: whether the item has it."""

    cast: dict[int, dict[str, Any]]
    shared: dict[int, dict[str, Any]]

    def last_word(self, item: int) -> Tags | None:
        return together([self._filed(item), *self.counted(item).values(), self._decided(item)])

    def behind(self, item: int, label: Any) -> list[str]:
        votes = self.counted(item).items()
        agreeing = [name for name, vote in votes if label is not None and label.then(vote) == label]
        deciding = [self.decisions[item].annotator] if item in self.decisions else []
        return list(dict.fromkeys([*deciding, *agreeing])) or [name for name, _ in votes]

    def ballots(self) -> tuple[dict[tuple[int, Label], dict[str, bool]], dict[tuple[int, Label], bool]]:
        ballots: dict[tuple[int, Label], dict[str, bool]] = {}
        for item, votes in self.shared.items():
            for name, vote in votes.items():
                for tag in sorted(vote.known, key=repr):
                    ballots.setdefault((item, tag), {})[name] = tag in vote.present
        ballots = {cell: votes for cell, votes in ballots.items() if len(votes) > 1}
        decided = {item: self._decided(item) for item in self.shared}
        return ballots, {(it, tag): tag in decided[it].present for it, tag in ballots if tag in decided[it].known}

    def _merge(self) -> Merged:
        ballots, known = self.ballots()
        cells = merge(ballots, known)
        labels = {item: self.last_word(item) or Tags() for item in self.shared}
        confidences = dict.fromkeys(self.shared, 1.0)
        for (item, tag), has_it in cells.labels.items():
            if (item, tag) not in known and has_it != (tag in labels[item].present):
                labels[item] = labels[item].then(Tags.among([tag] * has_it, [tag]))
            confidences[item] = min(confidences[item], cells.confidences[item, tag])
        compared = Counter(name for votes in self.shared.values() for name in votes)
        return Merged(
            labels, confidences, {name: it._replace(votes=compared[name]) for name, it in cells.annotators.items()}
        )

    def _decided(self, item: int) -> Any:
        return self.decisions[item].label if item in self.decisions else Tags()

    def _is_disputed(self, item: int) -> bool:
        votes = self.counted(item).values()
        present, absent = (set().union(*(getattr(vote, part) for vote in votes)) for part in ("present", "absent"))
        return bool(present & absent - self._decided(item).known)

    def _vote(self, item: int, annotator: str, label: Verdict) -> None:
        super()._vote(item, annotator, together([self.cast.get(item, {}).get(annotator), label]) or Tags())

    def _decide(self, item: int, said: Annotation) -> None:
        if said.label is not None:
            said = replace(said, label=self._decided(item).then(said.label))
        super()._decide(item, said)


def together(said: Iterable[Any]) -> Tags | None:
    """Return what holds after all of these, or None if that is nothing."""
    tags = reduce(Tags.then, filter(None, said), Tags())
    return tags if tags.mentioned else None
