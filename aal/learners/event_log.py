"""A learner's one list of events, and what they add up to."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Any, Protocol

from aal import events
from aal.events import Entry, Event, Reviewed, body_of, event_in
from aal.items.base import ItemSet
from aal.learners.labels import Labels
from aal.learners.notes import Notes
from aal.learners.statements import Kind, Question, Remark, Statement, Statements
from aal.learners.task import OneClass, SeveralTags
from aal.records import Label, Verdict


class Store(Protocol):
    def append(self, kind: str, annotator: str, body: dict[str, Any]) -> Entry:
        """Return once the entry is safe, or raise and store nothing."""


class EventLog:
    """Nothing changes but by an event. With a `store`, an event takes effect only once it is stored."""

    def __init__(self, items: ItemSet, multi_label: bool = False) -> None:
        self.items, self.task = items, SeveralTags() if multi_label else OneClass()
        self.store: Store | None = None
        self.entries: list[Entry] = []
        self.said, self.notes = Statements(), Notes()
        self.scheme = self.task.classes_type(self.said)
        self.classes, self.descriptions, self.answered = self.scheme.names, self.scheme.descriptions, self.said.answered
        self.open: dict[int, Question] = {}
        """By id, in the order in which to show them. An undo puts its question first."""
        self.seconds = 0.0
        """All the time spent, also on answers that were taken back."""
        self.reviews: list[Reviewed] = []
        self.sizes = [len(items)]
        """How many items there were at first, and after each addition."""
        self.grown = self.regrouped = 0
        """The entries that last added items, and that last changed what the class indices stand for."""
        self._earlier_reviews = 0
        self._labels: Labels | None = None

    @property
    def labels(self) -> Labels:
        """Kept up as statements come, and made afresh when earlier ones change."""
        if self._labels is None:
            suggested = self.scheme.suggestions.targets(self.classes)
            self._labels = self.task.labels_type(self.items, self.classes, self.descriptions, self.said, suggested)
        return self._labels

    def label_in(self, verdict: Verdict | None) -> Any:
        """Return it as a user sees it: a class, a list of tags, or None."""
        return self.task.label(verdict, self.classes)

    def reviews_by(self, goal: str, of_these_items: bool = False) -> list[Reviewed]:
        """With `of_these_items`, only those since items were last added."""
        return [review for review in self.reviews[self._earlier_reviews * of_these_items :] if review.goal == goal]

    def open_for(self, annotator: str) -> list[Question]:
        return [question for question in self.open.values() if question.annotator == annotator]

    def last_answer_of(self, annotator: str) -> Question | None:
        return next((q for q in reversed(self.answered.values()) if q.annotator == annotator), None)

    def add_file_labels(self, labels: list[Any], start: int = 0, entry: int = 0) -> None:
        for item, label in enumerate(labels, start):
            if label is not None:
                self._say(Remark(entry, item, "", label, "file"))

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
        count = len(self.classes)
        match event:
            case events.ClassAdded(name):
                self.scheme.add(name)
            case events.Described() | events.ClassRenamed() | events.ClassDeleted():
                self._change_classes(entry, event)
            case events.ItemsAdded():
                self._add_items(entry, event)
            case events.Suggested(labels):
                self._suggest(labels, 0)
            case events.Taught(item, label):
                self._remark(entry, [item], label, "vote" if entry.annotator else "decision")
            case events.Labelled(items, label):
                self._remark(entry, items, label, "decision" if len(items) == 1 else "bulk")
            case events.Reverted(number) if self.scheme.changes and self.scheme.changes[-1].entry.id == number:
                self._change_classes(entry, None)
            case events.Reverted(number):
                self.said.remove(lambda statement: statement.entry == number)
                self._labels = None
            case events.Noted():
                self.notes.add(entry.annotator, event)
            case Reviewed():
                self.reviews.append(event)
            case _:
                self._follow_question(entry, event)
        if self.task.multi_label and len(self.classes) > count:  # Nothing that a goal found covers the new tag.
            self._regroup(entry)
        self.entries.append(entry)

    def _follow_question(self, entry: Entry, event: events.QuestionEvent) -> None:
        """A question that was undone keeps its seconds, and those of its next events are added to them."""
        match event:
            case events.Asked(shown, purpose, chance):
                self.open[entry.id] = Question(entry.id, entry.annotator, entry.time, shown, purpose, chance=chance)
            case events.ShownMore(number, seconds, shown):
                question = self.open[number]
                too_short = (*question.too_short, (question.query, (question.seconds or 0) + seconds))
                self.open[number] = replace(question, query=shown, too_short=too_short)
            case events.Answered(number, label, seconds):
                question = self.open.pop(number)
                total = question.seconds if seconds is None else (question.seconds or 0) + seconds
                self.seconds += seconds or 0
                self._say(replace(question, annotator=entry.annotator, label=label, seconds=total, entry=entry.id))
            case events.Changed(number, label):
                question, self._labels = self.answered[number], None
                if question.annotator == entry.annotator:
                    self.said.put(replace(question, label=label))
                self._say(Remark(entry.id, question.item, entry.annotator, label, "decision"))
            case events.Undone(number):
                question, self._labels = self.answered[number], None
                own = question.item, question.annotator
                self.said.remove(lambda it: it.entry >= question.entry and (it.item, it.annotator) == own)
                self.open = {entry.id: replace(question, id=entry.id, opened=entry.time, label=None), **self.open}
            case events.HandedOver(to, with_answers):
                self.open |= {
                    question.id: replace(question, annotator=to) for question in self.open_for(entry.annotator)
                }
                if with_answers:
                    self.said.change(lambda statement: statement.annotator == entry.annotator, annotator=to)
                    self.notes.hand_over(entry.annotator, to)
                    self._labels = None

    def _change_classes(self, entry: Entry, change: events.ClassChange | None) -> None:
        """None takes back the last change."""
        count = len(self.classes)
        if change is None:
            self.scheme.undo()
        else:
            self.scheme.change(entry, change)
        if not isinstance(change, events.Described):
            self._labels = None
            if len(self.classes) != count:
                self._regroup(entry)

    def _regroup(self, entry: Entry) -> None:
        self.reviews, self._earlier_reviews, self.regrouped = [], 0, entry.id

    def _add_items(self, entry: Entry, added: events.ItemsAdded) -> None:
        start, self.items = len(self.items), self.items.extended(added.values)
        self.sizes.append(len(self.items))
        self.grown, self._earlier_reviews = entry.id, len(self.reviews)
        self._suggest(added.suggested, start)
        self.add_file_labels(added.labels, start, entry.id)

    def _suggest(self, labels: list[Label | None], start: int) -> None:
        for label in dict.fromkeys(labels):
            self.scheme.add(label)
        self.scheme.suggestions.extend([*labels, *[None] * (len(self.items) - start - len(labels))], start)
        self._labels = None

    def _remark(self, entry: Entry, items: list[int], label: Verdict | None, kind: Kind) -> None:
        """Other people's questions about the items stay open, since their answers are votes too."""
        for item in items:
            self._say(Remark(entry.id, item, entry.annotator, label, kind))
        if label is not None:
            settled = set(items)
            closed = [q.id for q in self.open.values() if q.item in settled and entry.annotator in ("", q.annotator)]
            self.open = {number: question for number, question in self.open.items() if number not in closed}

    def _say(self, statement: Statement) -> None:
        self.scheme.add_those_in(statement.label)
        self.said.put(statement)
        if self._labels is not None:
            self._labels.add(statement)
