"""A learner's one list of events, and what they add up to."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol

from aal.annotations import events
from aal.annotations.events import Entry, Event, Reviewed, body_of, event_in
from aal.annotations.labels import Labels
from aal.annotations.notes import Notes
from aal.annotations.said import Annotation, Annotations, Kind, Question, Remark
from aal.annotations.task import OneClass, SeveralTags
from aal.errors import AalError
from aal.io.table import as_text
from aal.items.base import ItemSet
from aal.records import UNLABELLED, Label, Verdict

CLASS_CHANGES = events.ClassRenamed, events.ClassDeleted, events.Reverted


class Store(Protocol):
    def append(self, kind: str, annotator: str, body: dict[str, Any]) -> Entry:
        """Return once the entry is safe, or raise and store nothing."""


@dataclass(frozen=True)
class Assessment(Reviewed):
    """A review, with when it was made and the classes that its indices stood for."""

    entry: int
    classes: tuple[Label, ...]
    regrouped: int


class EventLog:
    """Nothing changes but by an event. With a `store`, an event takes effect only once it is stored."""

    def __init__(self, items: ItemSet, multi_label: bool = False) -> None:
        self.items, self.task = items, SeveralTags() if multi_label else OneClass()
        self.store: Store | None = None
        self.entries: list[Entry] = []
        self.said, self.notes = Annotations(), Notes()
        self.scheme = self.task.classes_type(self.said)
        self.classes, self.descriptions, self.answered = self.scheme.names, self.scheme.descriptions, self.said.answered
        self.open: dict[int, Question] = {}
        """By id, in the order in which to show them. An undo puts its question first."""
        self.seconds = 0.0
        """All the time spent, also on answers that were taken back."""
        self.reviews: list[Assessment] = []
        self.labellings: dict[int, Entry] = {}
        """The entries of each Labelled and Withdrawn that has not been taken back."""
        self.pairs: dict[frozenset[int], events.Paired] = {}
        """What people have decided about records that may be one paper."""
        self.sizes = [len(items)]
        """How many items there were at first, and after each addition."""
        self.grown = self.regrouped = 0
        """The entries that last added items, and that last changed what the class indices stand for."""
        self.goal_set = 0
        """The entry at which the goal's settings named their class."""
        self.column: Callable[[str], list[str]] = self._own_column
        """Gives each row's cell by the column's name. A workspace has more columns than its items do."""
        self._labels: Labels | None = None

    @property
    def labels(self) -> Labels:
        """Kept up as annotations come, and made afresh when earlier ones change."""
        if self._labels is None:
            said, suggested = self.said.in_force(), self.scheme.suggestions.for_items(self.classes, len(self.items))
            self._labels = self.task.labels_type(self.items, self.classes, self.descriptions, said, suggested)
        return self._labels

    def label_in(self, verdict: Verdict | None) -> Any:
        """Return it as a user sees it: a class, a list of tags, or None."""
        return self.task.label(verdict, self.classes)

    def reviews_by(self, goal: str) -> list[Assessment]:
        return [review for review in self.reviews if review.goal == goal]

    def targets_today(self, review: Assessment) -> list[int]:
        """Return the index that each of a review's classes has now, or UNLABELLED if it is no more."""
        targets: dict[Label | None, int] = {name: target for target, name in enumerate(self.classes)}
        return [targets.get(self.scheme.meant(name, review.entry), UNLABELLED) for name in review.classes]

    def open_for(self, annotator: str) -> list[Question]:
        return [question for question in self.open.values() if question.annotator == annotator]

    def last_answer_of(self, annotator: str) -> Question | None:
        return next((q for q in reversed(self.answered.values()) if q.annotator == annotator), None)

    def add_file_labels(self, labels: list[Any], start: int = 0, entry: int = 0) -> None:
        for item, label in enumerate(labels, start):
            if label is not None:
                said = self.scheme.under_todays_names(Remark(entry, item, "", label, "file"))
                if said.label is not None:
                    self._say(said)

    def record(self, event: Event, annotator: str = "") -> None:
        if self.store is None:
            number = len(self.entries) + 1
            entry = Entry(number, time.time(), annotator, event.kind, body_of(event))
        else:
            entry = self.store.append(event.kind, annotator, body_of(event))
        self._apply(entry, event)

    def replay(self, entry: Entry) -> None:
        self._apply(entry, event_in(entry, self.items))

    def _own_column(self, name: str) -> list[str]:
        if self.items.kind != "mixed" or name not in self.items.columns:
            raise AalError(f"The items have no column {name!r}. Give a data frame that has it, or use a workspace.")
        return [as_text(row[name]) for row in self.items.values]

    def _apply(self, entry: Entry, event: Event) -> None:
        count = len(self.classes)
        match event:
            case events.ClassAdded(name):
                self.scheme.add(name)
            case events.Described() | events.ClassRenamed() | events.ClassDeleted():
                self.scheme.change(entry, event)
                self._labels = self._labels if isinstance(event, events.Described) else None
            case events.ItemsAdded():
                self._add_items(entry, event)
            case events.Suggested(labels):
                self._suggest(labels, 0)
            case events.Replied():
                self.scheme.suggestions.add(event)
                self._labels = None
            case events.Taught(item, label):
                self._remark(entry, [item], label, "vote" if entry.annotator else "decision")
            case events.Labelled(items, label, decides):
                self._remark(entry, items, label, "decision" if decides else "change" if len(items) == 1 else "bulk")
                self.labellings[entry.id] = entry
            case events.Withdrawn(items, person):
                for item in items:
                    self.said.put(Remark(entry.id, item, person, None, "withdrawal"))
                self.labellings[entry.id], self._labels = entry, None
            case events.Reverted(number, afresh):
                if self.labellings.pop(number, None) is None:
                    self.scheme.undo(entry, afresh)
                else:
                    self.scheme.forget(lambda annotation: annotation.entry == number)
                self._labels = None
            case events.Noted():
                self.notes.add(entry.annotator, event)
            case events.Paired(item, into):
                self.pairs[frozenset([item, into])], self._labels = event, None
                self.items = self._merged(self.items)
            case Reviewed(goal, labels, findings):
                self.reviews.append(Assessment(goal, labels, findings, entry.id, tuple(self.classes), self.regrouped))
            case _:
                self._follow_question(entry, event)
        # A new class leaves what a goal found as it was. A new tag leaves every item open.
        if len(self.classes) != count and (self.task.multi_label or isinstance(event, CLASS_CHANGES)):
            self.regrouped = entry.id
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
                self._say(Remark(entry.id, question.item, entry.annotator, label, "change"))
            case events.Undone(number):
                question, self._labels = self.answered[number], None
                own, since = (question.item, question.annotator), question.entry
                self.said.remove(
                    lambda it: it.entry >= since and (it.item, it.annotator) == own and it.kind != "withdrawal"
                )
                again = replace(question, id=entry.id, opened=entry.time, label=None, undone=question.label)
                self.open = {entry.id: again, **self.open}
            case events.HandedOver(to, with_answers):
                self.open |= {
                    question.id: replace(question, annotator=to) for question in self.open_for(entry.annotator)
                }
                if with_answers:
                    self.scheme.hand_over(entry.annotator, to)
                    theirs = [it for it in self.labellings.values() if it.annotator == entry.annotator]
                    self.labellings |= {it.id: replace(it, annotator=to) for it in theirs}
                    self.notes.hand_over(entry.annotator, to)
                    self._labels = None

    def _add_items(self, entry: Entry, added: events.ItemsAdded) -> None:
        start, self.items = len(self.items), self._merged(self.items.extended(added.values))
        self.sizes.append(len(self.items))
        self.grown = entry.id
        self._suggest(added.suggested, start)
        self.add_file_labels(added.labels, start, entry.id)

    def _merged(self, items: ItemSet) -> ItemSet:
        return items.merged([(it.item, it.into) for it in self.pairs.values() if it.same])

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

    def _say(self, annotation: Annotation) -> None:
        self.scheme.add_those_in(annotation.label)
        self.said.put(annotation)
        if self._labels is not None:
            self._labels.add(annotation)
