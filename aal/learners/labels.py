"""From answers to what a model learns: one label for each item."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from aal.events import Purpose, Taught
from aal.items.base import ItemSet
from aal.records import WHOLE, Answer, Array, Label, Query

UNTIMED_SECONDS = 3.0  # An answer that was not timed is taken to be as quick as any.


@dataclass(frozen=True)
class Question:
    id: int
    annotator: str
    opened: float
    query: Query
    """What is on show."""
    purpose: Purpose
    too_short: tuple[tuple[Query, float], ...] = ()
    """What was on show before each "show more", and the question's seconds until then."""
    label: Label | None = None
    seconds: float | None = None
    """With those before any "show more"."""
    chance: float = 1.0


@dataclass(frozen=True)
class Lesson:
    """All that a student is fitted on. It is a copy, so another thread can use it."""

    classes: tuple[Label, ...]
    targets: dict[int, int]
    texts: tuple[str, ...] = ()
    """The words that stand for each class, from its name and description."""
    encoded: int = 0
    """The size of the sample that the encoder has read."""
    unseen: tuple[int, ...] = ()
    """Items that must stay new to the model, so it does not learn its own guesses about them."""


class Labels:
    """An item's last label stands. Identical items share it, under the number of the first of them."""

    def __init__(
        self,
        items: ItemSet,
        classes: Sequence[Label],
        descriptions: Mapping[str, str],
        said: Iterable[Question | Taught],
    ) -> None:
        self.items, self.classes, self.descriptions = items, classes, descriptions
        self.seconds = 0.0
        self.targets: dict[int, int] = {}
        """The class index of each labelled item."""
        self.history: list[tuple[Query, Answer]] = []
        """All that was shown, with its answer. A snippet that was too short counts as "can't tell"."""
        self._last_answer: dict[int, int] = {}
        self._asked = np.zeros(len(items), dtype=bool)
        self._labelled = np.zeros(len(items), dtype=bool)
        for statement in said:
            self.add(statement)

    @classmethod
    def of(cls, items: ItemSet, lesson: Lesson) -> Labels:
        taught = (Taught(item, lesson.classes[target]) for item, target in lesson.targets.items())
        return cls(items, lesson.classes, {}, taught)

    def add(self, statement: Question | Taught) -> None:
        match statement:
            case Question():
                self._add_answer(statement)
            case Taught(item, label):
                self._set(item := int(self.items.original[item]), label)
                if (place := self._last_answer.get(item)) is not None:
                    query, answer = self.history[place]
                    self.history[place] = (query, Answer(label, answer.seconds))

    def lesson(self) -> Lesson:
        return Lesson(tuple(self.classes), dict(self.targets))

    def of_each_item(self) -> list[Label | None]:
        targets = map(self.targets.get, self.items.original.tolist())
        return [None if target is None else self.classes[target] for target in targets]

    def is_untouched(self, item: int) -> bool:
        return not self._asked[item] and not self._labelled[item]

    def unlabelled(self, leave_out: Iterable[int] = ()) -> tuple[Array, Array]:
        """Return the items without a label that have not been asked about, and those that have."""
        unlabelled = self.items.askable & ~self._labelled
        unlabelled[list(leave_out)] = False
        return np.flatnonzero(unlabelled & ~self._asked), np.flatnonzero(unlabelled & self._asked)

    def undecided(self) -> set[int]:
        """Return the items that were shown whole, and still have no label."""
        original = self.items.original
        last_shown = (self.history[self._last_answer[item]][0] for item in self.unlabelled()[1].tolist())
        return {int(original[query.item]) for query in last_shown if query.view == WHOLE}

    def _add_answer(self, question: Question) -> None:
        item, before = int(self.items.original[question.query.item]), 0.0
        for query, seconds in question.too_short:
            self.history.append((query, Answer(None, seconds - before or None)))
            before = seconds
        self.seconds += UNTIMED_SECONDS if question.seconds is None else question.seconds
        rest = None if question.seconds is None else max(0.0, question.seconds - before)
        self._last_answer[item], self._asked[item] = len(self.history), True
        self.history.append((question.query, Answer(question.label, rest)))
        if question.label is not None:
            self._set(item, question.label)

    def _set(self, item: int, label: Label | None) -> None:
        if label is None:
            self.targets.pop(item, None)
        else:
            self.targets[item] = self.classes.index(label)
        self._labelled[item] = label is not None
