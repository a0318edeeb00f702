"""From what has been said to what a model learns: one label for each item."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from aal.annotations.merging import Merged
from aal.annotations.said import Annotation, Question, Remark
from aal.annotations.suggestions import ModelLabels
from aal.annotations.votes import Votes
from aal.items.base import ItemSet
from aal.records import UNLABELLED, WHOLE, Answer, Array, Label, Query, Tags, Verdict

NEVER = -1
UNTIMED_SECONDS = 3.0  # An answer that was not timed is taken to be as quick as any.


@dataclass(frozen=True)
class TrainingLabels:
    """All that a student is fitted on. It is a copy, so another thread can use it."""

    classes: tuple[Label, ...]
    targets: dict[int, int]
    texts: tuple[str, ...] = ()
    """The words that stand for each class, from its name and description."""
    encoded: int = 0
    """The size of the sample that the encoder has read."""
    suggested: ModelLabels | None = None
    tag_sets: tuple[Tags, ...] | None = None
    """Where an item may have several tags, these are what `targets` index."""
    snippets: Mapping[int, str] = field(default_factory=dict)
    """What was shown of the items that were labelled without being seen whole."""


class FirstLooks(NamedTuple):
    entries: Array
    """For each item, the entry in which it was first asked about or labelled, or NEVER."""
    is_sample: Array
    """Whether it was then drawn at random from those that were left."""

    @classmethod
    def none(cls, count: int) -> FirstLooks:
        return cls(np.full(count, NEVER), np.zeros(count, bool))

    def add(self, item: int, said: Annotation) -> None:
        if self.entries[item] == NEVER:
            self.entries[item] = said.id if isinstance(said, Question) else said.entry
            self.is_sample[item] = isinstance(said, Question) and said.purpose == "sample"


class Labels:
    """Identical items share a label, under the number of the first of them. Its counts are kept up as answers come."""

    def __init__(
        self,
        items: ItemSet,
        classes: Sequence[Label],
        descriptions: Mapping[str, str],
        said: Iterable[Annotation],
        suggested: ModelLabels | None = None,
    ) -> None:
        self.items, self.classes, self.descriptions, self.suggested = items, classes, descriptions, suggested
        self.votes, self.seconds = self._new_votes(), 0.0
        self.history: list[tuple[Query, Answer]] = []
        """All that was shown, with its answer. A snippet that was too short counts as "can't tell"."""
        self.said: dict[int, list[Annotation]] = {}
        self.last_spoken = np.zeros(len(items), np.int64)
        """For each item, the entry in which a person last spoke of it, or 0."""
        self.people: set[str] = set()
        self.first_opinions: list[Question] = []
        self.asked_twice: set[int] = set()
        """The items that have had a second opinion."""
        self.checks: dict[int, float] = {}
        """The chance with which each answered check was drawn, by its item."""
        self.shown: Counter[int | None] = Counter()
        """The answers to each size of snippet, and under None to whole items."""
        self.cant_tell = self.revisions = 0
        """`revisions` counts the times that a label was replaced."""
        self._targets: dict[int, int] = {}
        self._target_of = np.full(len(items), UNLABELLED)
        self._counts: Counter[int] = Counter()
        self._merged: Merged | None = None
        self._last_answer: dict[int, int] = {}
        self._first_looks = FirstLooks.none(len(items))
        self._asked = np.zeros(len(items), dtype=bool)
        self._shown_whole: Counter[int] = Counter()
        for annotation in said:
            self.add(annotation)

    @classmethod
    def of(cls, items: ItemSet, labels: TrainingLabels) -> Labels:
        outcomes = labels.classes if labels.tag_sets is None else ()
        said = (Remark(0, item, "", outcomes[target], "file") for item, target in labels.targets.items() if outcomes)
        return cls(items, labels.classes, {}, said)

    @property
    def targets(self) -> dict[int, int]:
        """For each labelled item, its index into `outcomes`."""
        self._settle()
        return self._targets

    @property
    def target_of(self) -> Array:
        """`targets` as an array over all the items, with UNLABELLED for the rest."""
        self._settle()
        return self._target_of

    @property
    def guessers(self) -> set[str]:
        """An item that only they have answered is as if nobody had."""
        self._settle()
        return self.votes.guessers

    @property
    def outcomes(self) -> Sequence[Verdict]:
        """What the targets index."""
        return self.classes

    @property
    def is_complete(self) -> Array:
        """For each item, whether all that there is to say of it has been."""
        return self.target_of != UNLABELLED

    def marks(self, target: int | None) -> Array:
        """Return for each item 1 if it is of this class, 0 if it is not, and UNLABELLED if that is not known."""
        return np.where(self.target_of == UNLABELLED, UNLABELLED, self.target_of == target)

    def first_looks(self, name: Label | None) -> FirstLooks:
        """Return when each item was first looked at for this class."""
        return self._first_looks

    def truth(self, items: Array) -> Array:
        """Return the labelled items' targets, in the form of a model's `decisions`."""
        return self.target_of[items]

    def counts(self) -> list[int]:
        """Return how many items each class has."""
        self._settle()
        return [self._counts[target] for target in range(len(self.classes))]

    def add(self, annotation: Annotation) -> None:
        item = int(self.items.original[annotation.item])
        self._first_looks.add(item, annotation)
        if isinstance(annotation, Question):
            self._add_answer(item, annotation)
        elif annotation.kind not in ("vote", "file") and (place := self._last_answer.get(item)) is not None:
            query, answer = self.history[place]
            self.history[place] = (query, Answer(annotation.label, answer.seconds))
        self.said.setdefault(item, []).append(annotation)
        if annotation.kind != "file":
            self.last_spoken[item] = annotation.entry
            self.people.add(annotation.annotator)
        self.votes.add(item, annotation)
        self._follow_votes(item)
        if item in self.votes.disputed:
            self._merged = None

    def for_training(self) -> TrainingLabels:
        targets, last = dict(self.targets), ((item, *self.history[at]) for item, at in self._last_answer.items())
        snippets = {
            item: query.text
            for item, query, answer in last
            if query.view != WHOLE and item in targets and answer.label == self.outcomes[targets[item]]
        }
        return TrainingLabels(tuple(self.classes), targets, suggested=self.suggested, snippets=snippets)

    def label_of(self, item: int) -> Any:
        target = self.targets.get(int(self.items.original[item]))
        return None if target is None else self.outcomes[target]

    def of_each_item(self) -> list[Any]:
        targets = map(self.targets.get, self.items.original.tolist())
        return [None if target is None else self.outcomes[target] for target in targets]

    def is_untouched(self, item: int) -> bool:
        return item not in self.targets and not self._asked[item]

    def unlabelled(self, leave_out: Iterable[int] = ()) -> tuple[Array, Array]:
        """Return the items without a label that have not been asked about, and those that have."""
        unlabelled = self.items.askable & (self.target_of == UNLABELLED)
        unlabelled[leave_out if isinstance(leave_out, np.ndarray) else list(leave_out)] = False
        return np.flatnonzero(unlabelled & ~self._asked), np.flatnonzero(unlabelled & self._asked)

    def to_ask(self, is_open: Array, leave_out: Iterable[int] = ()) -> tuple[Array, list[int]]:
        """Of the items that are open, return those to choose among, and those whose snippet got "can't tell"."""
        is_open = is_open & self.items.askable
        is_open[[*leave_out, *self.undecided(is_open)]] = False
        is_unanswered = (self.target_of == UNLABELLED) & self._asked
        return np.flatnonzero(is_open & ~is_unanswered), np.flatnonzero(is_open & is_unanswered).tolist()

    def unlabelled_rows(self) -> int:
        """Copies are counted, and empty rows are not."""
        return int((self.items.askable & (self.target_of == UNLABELLED))[self.items.original].sum())

    def undecided(self, is_open: Array) -> set[int]:
        """Return those of the open items that were shown whole, and were left open."""
        self._settle()
        items = np.flatnonzero(is_open & self.items.askable & self._asked).tolist()
        last = ((item, *self.history[self._last_answer[item]]) for item in items)
        return {
            item
            for item, query, answer in last
            if query.view == WHOLE and (answer.label is None or item not in self._targets)
        }

    def given_up(self, is_open: Array) -> set[int]:
        """Return the undecided items that have come back once already."""
        return {item for item in self.undecided(is_open) if self._shown_whole[item] > 1}

    def _new_votes(self) -> Votes:
        return Votes()

    def _index(self, label: Any) -> int:
        return self.classes.index(label)

    def _add_answer(self, item: int, question: Question) -> None:
        before = 0.0
        for query, seconds in question.too_short:
            self.history.append((query, Answer(None, seconds - before or None)))
            before = seconds
        self.seconds += UNTIMED_SECONDS if question.seconds is None else question.seconds
        rest = None if question.seconds is None else max(0.0, question.seconds - before)
        self._last_answer[item] = len(self.history)
        self._shown_whole[item] += question.query.view == WHOLE
        self.history.append((question.query, Answer(question.label, rest)))
        self.shown[None if question.query.view == WHOLE else question.query.size] += 1
        self.cant_tell += question.label is None
        if question.purpose == "second":
            self.asked_twice.add(item)
        elif question.label is not None:
            self.first_opinions.append(question)
        if question.purpose == "check":
            self.checks[item] = question.chance

    def _settle(self) -> None:
        """Merging waits until a label is wanted, since each vote may change everyone's reliability."""
        if (self.votes.shared or self.votes.guessers) and self._merged is not self.votes.merged:
            self._merged = self.votes.merged
            for item in self.votes.find_guessers():
                self._follow_votes(item)
            for item in self.votes.disputed:
                self._set(item, self._merged.labels[item])

    def _follow_votes(self, item: int) -> None:
        answered_by = [it.annotator for it in self.said[item] if isinstance(it, Question)]
        self._asked[item] = len(answered_by) > 1 or not self.votes.guessers.issuperset(answered_by)
        self._set(item, self.votes.last_word(item))

    def _set(self, item: int, label: Verdict | None) -> None:
        before, target = self._targets.get(item, UNLABELLED), UNLABELLED if label is None else self._index(label)
        if target == before:
            return
        if label is None:
            del self._targets[item]
        else:
            self._targets[item] = target
        self._target_of[item] = target
        self._counts[before] -= 1
        self._counts[target] += 1
        self.revisions += before != UNLABELLED
