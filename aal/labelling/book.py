"""What a journal's events add up to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from aal.labelling.journal import Event
from aal.records import Answer, Query


@dataclass(frozen=True)
class Question:
    id: int
    annotator: str
    opened: float
    query: Query
    """What is on show. Its text is empty for a whole item, which the workspace has a copy of."""
    purpose: str
    """Why it was asked: "chosen" by the strategy, a random "check" of the model, or a "study" question."""
    too_short: tuple[tuple[Query, float], ...] = ()
    """What was on show before each "show more", and the question's seconds until then."""
    answer: Answer | None = None
    """Its seconds include those before any "show more"."""

    @property
    def label(self) -> Any:
        return None if self.answer is None else self.answer.label

    @property
    def seconds(self) -> float | None:
        return None if self.answer is None else self.answer.seconds


@dataclass(frozen=True)
class Score:
    """What a model that had not yet learned from a check's item predicted for it."""

    prediction: str | None
    labels: int
    sample: list[int]
    """Its predicted classes for a fixed sample of the items."""


class Book:
    def __init__(self, events: Iterable[Event]) -> None:
        self.settings: dict[str, Any] = {}
        self.classes: list[str] = []
        self.answered: dict[int, Question] = {}
        """By question id, in the order of the answers."""
        self.open: defaultdict[str, list[Question]] = defaultdict(list)
        """For each annotator; the last is on show. An undo puts its question on top."""
        self.scores: dict[int, Score] = {}
        """By item."""
        self.seconds = 0.0
        """All the time spent, also on answers that were taken back."""
        for event in events:
            self.apply(event)

    def apply(self, event: Event) -> None:
        body, stack = event.body, self.open[event.annotator]
        match event.kind:
            case "settings":
                self.settings |= body
                self._add_classes(body.get("classes", []))
            case "class":
                self._add_classes([body["name"]])
            case "question":
                stack.append(Question(event.id, event.annotator, event.time, Query(**body["shown"]), body["purpose"]))
            case "more":
                at = self._position(stack, body["query"])
                too_short = (*stack[at].too_short, (stack[at].query, body["seconds"]))
                stack[at] = replace(stack[at], query=Query(**body["shown"]), too_short=too_short)
            case "answer":
                question = stack.pop(self._position(stack, body["query"]))
                self.answered[question.id] = replace(question, answer=Answer(body["label"], body["seconds"]))
                self.seconds += body["seconds"] or 0
            case "change":
                question = self.answered[body["query"]]
                self.answered[question.id] = replace(question, answer=Answer(body["label"], question.seconds))
            case "undo":
                # A new id, so that a late retry of the answer cannot bring it back.
                question = self.answered.pop(body["query"])
                too_short = tuple((query, 0.0) for query, _ in question.too_short)
                stack.append(replace(question, id=event.id, opened=event.time, too_short=too_short, answer=None))
            case "score":
                self.scores[body["item"]] = Score(body["prediction"], body["labels"], body["sample"])

    def open_questions(self) -> list[Question]:
        return [question for stack in self.open.values() for question in stack]

    def _add_classes(self, names: Iterable[str]) -> None:
        self.classes += [name for name in dict.fromkeys(names) if name not in self.classes]

    @staticmethod
    def _position(stack: list[Question], number: int) -> int:
        return [question.id for question in stack].index(number)
