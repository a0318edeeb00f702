"""Ask questions and take answers. Each step is checked, and then becomes an event."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from aal.annotations.event_log import EventLog
from aal.annotations.events import NOBODY_NAMED, Answered, Asked, ClassAdded, Described, Event, Taught
from aal.annotations.said import Question
from aal.errors import AalError
from aal.items.values import as_label
from aal.learners.names import checked_descriptions, refuse_typos
from aal.records import MAX_CLASSES, NOUNS, UNLABELLED, WHOLE, Label, Query, Tags, Verdict
from aal.utils import checks


class Interview(ABC):
    """A subclass chooses the questions: a learner by its strategy, and a study by its plan."""

    was_given_classes = False
    """Then a label that is nearly one of them is refused, and -1 is no label."""

    def __init__(self, log: EventLog) -> None:
        self.log = log

    @property
    def classes(self) -> list[Label]:
        return list(self.log.classes)

    @property
    def labels(self) -> list[Any]:
        """The label that each item has been given, or None."""
        return list(map(self.log.label_in, self.log.labels.of_each_item()))

    def ask(self, *, annotator: str = NOBODY_NAMED) -> Query | None:
        """Return the next question, the same one until it is answered, or None when nothing is left."""
        return next(iter(self.ask_many(1, annotator=annotator)), None)

    def ask_many(self, count: int, *, annotator: str = NOBODY_NAMED) -> list[Query]:
        """Return `count` questions about different items, or as many as are left. Answer them in any order.

        Those that are still unanswered come first, so asking twice is asking once.
        """
        count = checks.whole_number("The number of questions", count)
        missing = count - len(self.log.open_for(annotator := str(annotator)))
        while missing > 0 and (asked := self._next(missing, annotator)) is not None:
            self.record(asked, annotator)
            missing -= 1
        return [question.query for question in self.log.open_for(annotator)[:count]]

    def tell(self, query: Query, label: Any, seconds: float | None = None, *, annotator: str = NOBODY_NAMED) -> None:
        """Answer a question. None means "can't tell". A new label adds a class, unless it seems a typo. With
        several tags an item, a label is a list, and [] means that none applies.

        Other annotators may answer the same question, once each, and their votes are merged.
        """
        name, label = str(annotator), self._allowed(label, not isinstance(query, Query) or query.view == WHOLE)
        seconds = None if seconds is None else checks.number("seconds", seconds)
        if self._is_second_opinion(query, name):
            self.record(Asked(query, "second"), name)
        self.record(Answered(self._open_question(query, name).id, label, seconds), name)

    def teach(self, item: int, label: Any, *, annotator: str = "") -> None:
        """Give an item a label without being asked. With an `annotator` it is their vote, and otherwise it stands."""
        original, name = self.log.items.original_of(item), self._allowed(label)
        if name is None:
            raise AalError("teach needs a label. To take one back, use correct(item, None).")
        self.record(Taught(original, name), str(annotator))

    def correct(self, item: int | Query, label: Any) -> None:
        """Decide an item's label, whatever the votes. None turns it into "can't tell"."""
        original = self.log.items.original_of(item.item if isinstance(item, Query) else item)
        if self.log.labels.is_untouched(original):
            raise AalError(f"Item {original} has no answer to correct. Use tell or teach.")
        self.record(Taught(original, self._allowed(label)))

    def agreement(self) -> float | None:
        """Return Krippendorff's alpha over the items that several annotators labelled, or None if it is undefined."""
        return self.log.labels.votes.agreement()

    def add_class(self, label: Label, *, annotator: str = "") -> None:
        if (name := as_label(label)) is None:
            raise AalError("A class needs a name.")
        self._check_room([name])
        if name not in self.log.classes:
            self.record(ClassAdded(name), annotator)

    def add_classes(self, labels: Iterable[Label]) -> None:
        for label in labels:
            self.add_class(label)

    def describe(self, descriptions: Mapping[Any, str], annotator: str = "") -> None:
        """Say what classes mean. If there are no classes yet, these become them."""
        for event in new_descriptions(self.log, descriptions, self.log.classes):
            self.record(event, annotator)

    def record(self, event: Event, annotator: str = "") -> None:
        """Every change goes through here, so that a subclass can follow it."""
        self.log.record(event, annotator)

    @abstractmethod
    def close(self) -> None:
        """Finish any work that goes on between questions."""

    @abstractmethod
    def _next(self, wanted: int, annotator: str) -> Asked | None:
        """Return a question that nobody has open. `wanted` says how many the caller is about to take."""

    def _is_second_opinion(self, query: Query, annotator: str) -> bool:
        if not isinstance(query, Query) or any(question.query == query for question in self.log.open.values()):
            return False
        said = self.log.labels.said.get(query.item, ())
        answered_by = [it.annotator for it in said if isinstance(it, Question) and it.query == query]
        return bool(answered_by) and annotator not in answered_by

    def _open_question(self, query: Query, annotator: str) -> Question:
        if not isinstance(query, Query):
            raise AalError(
                f"tell takes the question that ask returned, not {query!r:.40}. To label an item, use teach."
            )
        for question in [*self.log.open_for(annotator), *self.log.open.values()]:
            if question.query == query:
                return question
        raise AalError(f"Item {query.item} is not waiting for an answer. To change an answer, use correct.")

    def _allowed(self, label: Any, whole: bool = True) -> Verdict | None:
        verdict = self.log.task.verdict(label, self.log.classes, whole)
        if verdict == Tags():
            raise AalError("There are no tags yet, so there is nothing to rule out. Add one first.")
        if self.was_given_classes:
            if verdict == UNLABELLED and verdict not in self.log.classes:
                return None
            refuse_typos(self.log.task.names_in(verdict), self.log.classes)
        self._check_room(self.log.task.names_in(verdict))
        return verdict

    def _check_room(self, names: Iterable[Label]) -> None:
        if len({*self.log.classes, *names}) > MAX_CLASSES:
            raise AalError(f"There can be at most {MAX_CLASSES:,} classes. Are these the labels?")


def new_descriptions(log: EventLog, descriptions: Mapping[Any, str], classes: Sequence[Label]) -> list[Described]:
    """Check descriptions of these classes, and return the events for those that the log lacks."""
    if descriptions and log.items.kind != "text":
        raise AalError(f"Descriptions are evidence about documents, and these items are {NOUNS[log.items.kind]}.")
    return [
        Described(name, text)
        for name, text in checked_descriptions(descriptions, classes).items()
        if text != log.descriptions.get(str(name), "") or name not in classes
    ]
