"""A learner's one list of events, and what they add up to."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Any, Protocol

from aal.events import (
    Answered,
    Asked,
    Changed,
    ClassAdded,
    Described,
    Entry,
    Event,
    Reviewed,
    ShownMore,
    Taught,
    Undone,
    body_of,
    event_in,
)
from aal.items.base import ItemSet
from aal.learners.labels import Labels, Question
from aal.records import Label


class Store(Protocol):
    def append(self, kind: str, annotator: str, body: dict[str, Any]) -> Entry:
        """Return once the entry is safe, or raise and store nothing."""


class EventLog:
    """Nothing changes but by an event. With a `store`, an event takes effect only once it is stored."""

    def __init__(self, items: ItemSet) -> None:
        self.items = items
        self.store: Store | None = None
        self.entries: list[Entry] = []
        self.classes: list[Label] = []
        self.descriptions: dict[str, str] = {}
        self.open: dict[int, Question] = {}
        """By id, in the order in which to show them. An undo puts its question first."""
        self.answered: dict[int, Question] = {}
        """By id, in the order of the answers."""
        self.seconds = 0.0
        """All the time spent, also on answers that were taken back."""
        self.reviews: list[Reviewed] = []
        self._said: dict[int, Question | Taught] = {}
        self._labels: Labels | None = None

    @property
    def labels(self) -> Labels:
        """Kept up as answers come, and made afresh after a change or an undo."""
        if self._labels is None:
            self._labels = Labels(self.items, self.classes, self.descriptions, self._said.values())
        return self._labels

    def reviews_by(self, goal: str) -> list[Reviewed]:
        return [review for review in self.reviews if review.goal == goal]

    def open_for(self, annotator: str) -> list[Question]:
        return [question for question in self.open.values() if question.annotator == annotator]

    def last_answer_of(self, annotator: str) -> Question | None:
        return next((q for q in reversed(self.answered.values()) if q.annotator == annotator), None)

    def record(self, event: Event, annotator: str = "") -> None:
        if self.store is None:
            number = len(self.entries) + 1
            entry = Entry(number, time.time(), annotator, event.kind, body_of(event))
        else:
            entry = self.store.append(event.kind, annotator, body_of(event))
        self._apply(entry, event)

    def replay(self, entry: Entry) -> None:
        self._apply(entry, event_in(entry, self.items))

    def _apply(self, entry: Entry, event: Event) -> None:
        match event:
            case ClassAdded(name):
                self._add_class(name)
            case Described(name, text):
                self._add_class(name)
                self.descriptions[str(name)] = text
            case Asked(shown, purpose, chance):
                self.open[entry.id] = Question(entry.id, entry.annotator, entry.time, shown, purpose, chance=chance)
            case ShownMore(number, seconds, shown):
                question = self.open[number]
                too_short = (*question.too_short, (question.query, seconds))
                self.open[number] = replace(question, query=shown, too_short=too_short)
            case Answered(number, label, seconds):
                question = self.open.pop(number)
                self.answered[number] = replace(question, annotator=entry.annotator, label=label, seconds=seconds)
                self.seconds += seconds or 0
                self._say(number, self.answered[number])
            case Changed(number, label):
                self._add_class(label)
                self.answered[number] = self._said[number] = replace(self.answered[number], label=label)
                self._labels = None
            case Undone(number):
                question = self.answered.pop(number)
                too_short = tuple((query, 0.0) for query, _ in question.too_short)
                again = replace(question, id=entry.id, opened=entry.time, too_short=too_short, label=None, seconds=None)
                self.open = {again.id: again, **self.open}
                del self._said[number]
                self._labels = None
            case Taught(item, label):
                self._say(entry.id, event)
                if label is not None:
                    self.open = {number: q for number, q in self.open.items() if q.query.item != item}
            case Reviewed():
                self.reviews.append(event)
        self.entries.append(entry)

    def _say(self, number: int, statement: Question | Taught) -> None:
        self._add_class(statement.label)
        self._said[number] = statement
        if self._labels is not None:
            self._labels.add(statement)

    def _add_class(self, name: Label | None) -> None:
        if name is not None and name not in self.classes:
            self.classes.append(name)
