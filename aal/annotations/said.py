"""What has been said about the items, in order: answers to questions, and labels given without one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from aal.annotations.events import Purpose
from aal.records import Query, Verdict

Kind: TypeAlias = Literal["vote", "file", "change", "bulk", "decision", "withdrawal"]
"""A vote is given blind. A change is made in sight of the item's label, and a bulk one to many items at once. Either
is a decision if it overrules someone. A withdrawal takes back what its annotator had said of the item."""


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
    label: Verdict | None = None
    seconds: float | None = None
    """With those before any "show more" or undo."""
    chance: float = 1.0
    entry: int = 0
    """That of its answer."""
    undone: Verdict | None = None
    """The answer that was taken back, which the person may want to start from."""

    @property
    def item(self) -> int:
        return self.query.item

    @property
    def kind(self) -> Kind:
        return "vote"


@dataclass(frozen=True)
class Remark:
    entry: int
    item: int
    annotator: str
    label: Verdict | None
    kind: Kind


Annotation: TypeAlias = Question | Remark


class Annotations:
    def __init__(self) -> None:
        self.answered: dict[int, Question] = {}
        """By id, in the order of the answers."""
        self._all: dict[tuple[int, int], Annotation] = {}

    def __iter__(self) -> Iterator[Annotation]:
        return iter(self._all.values())

    def in_force(self) -> list[Annotation]:
        """Return those that have not been withdrawn."""
        until = {(it.item, it.annotator): it.entry for it in self if it.kind == "withdrawal"}
        return [it for it in self if it.entry > until.get((it.item, it.annotator), -1)] if until else list(self)

    def as_it_is(self, annotation: Annotation) -> Annotation | None:
        """Return its present form, unless it has been taken back."""
        return self._all.get((annotation.entry, annotation.item))

    def put(self, annotation: Annotation) -> None:
        """Add it, or put it in the place of its earlier form."""
        self._all[annotation.entry, annotation.item] = annotation
        if isinstance(annotation, Question):
            self.answered[annotation.id] = annotation

    def change(self, where: Callable[[Annotation], bool], **changes: Any) -> list[Annotation]:
        """Return the annotations as they were."""
        before = list(filter(where, self))
        for annotation in before:
            self.put(replace(annotation, **changes))
        return before

    def remove(self, where: Callable[[Annotation], bool]) -> list[Annotation]:
        removed = list(filter(where, self))
        for annotation in removed:
            del self._all[annotation.entry, annotation.item]
            if isinstance(annotation, Question):
                del self.answered[annotation.id]
        return removed

    def put_back(self, removed: list[Annotation]) -> None:
        annotations = sorted([*self.remove(lambda _: True), *removed], key=lambda it: (it.entry, it.item))
        for annotation in annotations:
            self.put(annotation)
