"""Everything that can happen to a pool learner. It applies these in order, and a workspace's journal stores them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, ClassVar, Literal, TypeAlias, get_args

from aal.items.base import ItemSet
from aal.records import WHOLE, Label, Query, Tags, Verdict

Purpose: TypeAlias = Literal["chosen", "check", "sample", "ranked", "study", "second"]
"""Why a question was asked: the strategy chose it, it is a random check of the model, it is one of the items that are
left, it was the likeliest hit, a study planned it, or a second person labels the item."""

NOBODY_NAMED = "default"


@dataclass(frozen=True)
class ClassAdded:
    kind: ClassVar[str] = "class"
    name: Label


@dataclass(frozen=True)
class Described:
    """An empty text takes a class's description away."""

    kind: ClassVar[str] = "describe"
    name: Label
    text: str


@dataclass(frozen=True)
class ClassRenamed:
    """Onto a class that exists, it merges the two."""

    kind: ClassVar[str] = "rename"
    name: Label
    to: Label


@dataclass(frozen=True)
class ClassDeleted:
    """The items that had the class start afresh, so that no label which it overruled comes back."""

    kind: ClassVar[str] = "delete"
    name: Label
    items: list[int]


@dataclass(frozen=True)
class ItemsAdded:
    kind: ClassVar[str] = "items"
    values: list[Any]
    labels: list[Verdict | None]
    """Those that they came with, which may be former names."""
    suggested: list[Label | None]
    """A model's labels of them."""


@dataclass(frozen=True)
class Suggested:
    """A model's label of each item, in place of any that were suggested before."""

    kind: ClassVar[str] = "suggest"
    labels: list[Label | None]


@dataclass(frozen=True)
class Replied:
    """What a language model made of one item. It stands in place of any earlier suggestion, unless it has no label."""

    kind: ClassVar[str] = "reply"
    item: int
    model: str
    label: Label | None
    probability: float | None


@dataclass(frozen=True)
class Asked:
    """The number of this event's entry is the question's id, by which later events name it as `query`."""

    kind: ClassVar[str] = "question"
    shown: Query
    purpose: Purpose
    chance: float = 1.0
    """With which a check was taken, once its turn had come. It stands for 1 / chance items."""


@dataclass(frozen=True)
class ShownMore:
    kind: ClassVar[str] = "more"
    query: int
    seconds: float
    """Since the question was first shown."""
    shown: Query


@dataclass(frozen=True)
class Answered:
    kind: ClassVar[str] = "answer"
    query: int
    label: Verdict | None
    seconds: float | None


@dataclass(frozen=True)
class Changed:
    kind: ClassVar[str] = "change"
    query: int
    label: Verdict | None


@dataclass(frozen=True)
class Undone:
    """The question opens again, with this event's number as its id, so that a late retry cannot answer it."""

    kind: ClassVar[str] = "undo"
    query: int


@dataclass(frozen=True)
class Taught:
    """A label without a question: its annotator's vote, or with no annotator a decision. None takes a label away."""

    kind: ClassVar[str] = "teach"
    item: int
    label: Verdict | None


@dataclass(frozen=True)
class Labelled:
    """Someone who could see these items' labels gave them this one. None takes their labels away."""

    kind: ClassVar[str] = "label"
    items: list[int]
    label: Verdict | None
    decides: bool = False
    """Whether it stands whatever the votes, even if it overrules nobody."""


@dataclass(frozen=True)
class Withdrawn:
    """What one person has said of these items no longer counts. What others have said stands."""

    kind: ClassVar[str] = "withdraw"
    items: list[int]
    person: str


@dataclass(frozen=True)
class Reverted:
    """Takes back the entry of a Labelled or a Withdrawn, or of the last change to the classes."""

    kind: ClassVar[str] = "revert"
    entry: int
    afresh: list[int] | None = None
    """For a merge: the items that got the merged class, of which nobody knows which part was meant."""


@dataclass(frozen=True)
class HandedOver:
    """The annotator's open questions go to another name, and perhaps all that they have said."""

    kind: ClassVar[str] = "handover"
    to: str
    with_answers: bool


@dataclass(frozen=True)
class Noted:
    """Sets the annotator's note on an item, and the item's flag and reason. None leaves each as it is."""

    kind: ClassVar[str] = "note"
    item: int
    text: str | None
    flagged: bool | None
    reason: str | None = None
    """Why a paper is excluded."""


@dataclass(frozen=True)
class Paired:
    """Whether two records are one paper, for which `into` then stands. None opens the question again."""

    kind: ClassVar[str] = "pair"
    item: int
    into: int
    same: bool | None


@dataclass(frozen=True)
class Reviewed:
    """What a goal found out about the model, when there were so many labels."""

    kind: ClassVar[str] = "review"
    goal: str
    labels: int
    findings: dict[str, Any]


ClassChange: TypeAlias = Described | ClassRenamed | ClassDeleted
QuestionEvent: TypeAlias = Asked | ShownMore | Answered | Changed | Undone | HandedOver
ItemEvent: TypeAlias = ItemsAdded | Suggested | Replied | Taught | Labelled | Withdrawn | Noted | Paired
Event: TypeAlias = ClassAdded | ClassChange | QuestionEvent | ItemEvent | Reverted | Reviewed
EVENTS: dict[str, Any] = {event.kind: event for event in get_args(Event)}


@dataclass(frozen=True)
class Entry:
    """An event as it is stored: a row of the journal, or of a checkpoint."""

    id: int
    time: float
    annotator: str
    kind: str
    body: dict[str, Any]


def body_of(event: Event) -> dict[str, Any]:
    """A whole item's text is left out, since the items are stored too."""
    body = _with_labels(vars(event), as_stored)
    if shown := body.get("shown"):
        body["shown"] = vars(shown) | ({"text": ""} if shown.view == WHOLE else {})
    return body


def event_in(entry: Entry, items: ItemSet) -> Event:
    body = _with_labels(entry.body, from_stored)
    if shown := body.get("shown"):
        body["shown"] = items.query(shown["item"]) if shown["view"] == WHOLE else Query(**shown)
    return EVENTS[entry.kind](**body)


def as_stored(label: Any) -> Any:
    if not isinstance(label, Tags):
        return label
    return {part: sorted(names, key=repr) for part, names in vars(label).items() if names}


def from_stored(label: Any) -> Any:
    return _tags(*(tuple(label.get(it.name, ())) for it in fields(Tags))) if isinstance(label, dict) else label


@lru_cache(maxsize=4_096)  # So that the rows of a large file share their sets.
def _tags(*parts: tuple[Label, ...]) -> Tags:
    return Tags(*map(frozenset, parts))


def _with_labels(body: dict[str, Any], change: Callable[[Any], Any]) -> dict[str, Any]:
    changed = dict(body)
    if "label" in body:
        changed["label"] = change(body["label"])
    if isinstance(body.get("labels"), list):
        changed["labels"] = list(map(change, body["labels"]))
    return changed
