"""A project's classes, and the changes to them. Those can be taken back, the last one first."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple

from aal.annotations.events import ClassChange, ClassDeleted, ClassRenamed, Described, Entry
from aal.annotations.said import Annotation, Annotations
from aal.annotations.suggestions import Suggestions
from aal.records import Label


@dataclass(frozen=True)
class Change:
    """With all that it takes to undo it."""

    entry: Entry
    event: ClassChange
    is_merge: bool
    place: int
    descriptions: dict[str, str]
    successors: dict[Label, Label | None]
    numbers: dict[Label, int]
    meanings: list[int]
    annotations: list[Annotation] = field(default_factory=list)


class Move(NamedTuple):
    """For whoever last saw the classes between two entries, a name has come to stand for another class, or none."""

    since: int
    until: int
    name: Label
    to: Label | None


class Classes:
    def __init__(self, said: Annotations) -> None:
        self.said, self.suggestions = said, Suggestions()
        self.names: list[Label] = []
        self.descriptions: dict[str, str] = {}
        self.successors: dict[Label, Label | None] = {}
        """What each former name has become. A deleted class has become None."""
        self.numbers: dict[Label, int] = {}
        """A number for each class, which it keeps under any name."""
        self.changes: list[Change] = []
        self._count = count()
        self._moves: list[Move] = []

    def add(self, name: Label | None) -> None:
        if name is not None and name not in self.names:
            self.names.append(name)
            self.numbers[name] = next(self._count)
            self.successors.pop(name, None)

    def add_those_in(self, label: Any) -> None:
        self.add(label)

    def now(self, name: Label | None) -> Label | None:
        """Return what a name stands for today."""
        return None if name is None else self.successors.get(name, name)

    def meant(self, name: Label | None, seen: int | None) -> Label | None:
        """Return today's name for the class that had this one at the entry `seen`, or None if it is no more."""
        for move in self._moves:
            if seen is not None and move.since <= seen < move.until and move.name == name:
                name = move.to
        return self.now(name)

    def under_todays_names(self, said: Annotation) -> Annotation:
        """A former name goes through the changes since it was given up, so that undoing one puts it back too."""
        if (today := replace(said, label=self._mapped(said.label, self.now))).label != said.label:
            last = {it.event.name: at for at, it in enumerate(self.changes) if not isinstance(it.event, Described)}
            former = (at for name, at in last.items() if name in self.successors and self._mentions(said.label, name))
            for change in self.changes[min(former, default=len(self.changes)) :]:
                if not isinstance(event := change.event, Described) and self._mentions(said.label, event.name):
                    change.annotations.append(said)
                    step = {event.name: event.to if isinstance(event, ClassRenamed) else None}
                    said = replace(said, label=self._mapped(said.label, lambda it: step.get(it, it)))  # noqa: B023
        return today

    def change(self, entry: Entry, event: ClassChange) -> None:
        self.add(name := event.name)
        is_merge = isinstance(event, ClassRenamed) and event.to in self.names
        meanings = [code for code, meaning in enumerate(self.suggestions.meanings) if meaning == name]
        before = self.names.index(name), dict(self.descriptions), dict(self.successors), dict(self.numbers), meanings
        self.changes.append(change := Change(entry, event, is_merge, *before))
        match event:
            case Described(_, text):
                self.descriptions[str(name)] = text
            case ClassRenamed(_, to):
                change.annotations.extend(self._rename(name, to, is_merge))
                self._succeed(name, to)
                self._moves.append(Move(0, entry.id, name, to))
            case ClassDeleted(_, items):
                change.annotations.extend(self._delete(name, set(items)))
                self._succeed(name, None)
                self._moves.append(Move(0, entry.id, name, None))

    def undo(self, entry: Entry, afresh: list[int] | None) -> None:
        change = self.changes.pop()
        name, since = change.event.name, change.entry.id
        self._moves = [move for move in self._moves if move.until != since]
        match change.event:
            case ClassRenamed(_, to) if not change.is_merge:  # Answers given since then follow the class back.
                self._rename(to, name, is_merge=False)
                self._succeed(to, name)
                self._moves.append(Move(since, entry.id, to, name))
            case ClassRenamed(_, to):
                self._unmerge(change.annotations, name, to)
                if afresh is not None:
                    self._forget_merged(name, to, since, set(afresh))
                self._moves.append(Move(since, entry.id, to, None))
            case ClassDeleted():
                self._undelete(change.annotations, name)
        if name not in self.names:
            self.names.insert(change.place, name)
        for code in change.meanings:
            self.suggestions.meanings[code] = name
        self.descriptions.clear()
        self.descriptions.update(change.descriptions)
        self.numbers |= change.numbers
        successors = self.successors | change.successors
        self.successors = {former: now for former, now in successors.items() if former not in self.names}

    def said_since(self, entry: int, name: Label) -> list[Annotation]:
        """Return what people have said of a class after an entry."""
        return [it for it in self.said if it.entry > entry and it.kind != "file" and self._mentions(it.label, name)]

    def forget(self, where: Callable[[Annotation], bool]) -> None:
        """Remove annotations, and see that no undo of a deletion brings them back."""
        self.said.remove(where)
        for change in self.changes:
            change.annotations[:] = [it for it in change.annotations if not where(it)]

    def hand_over(self, annotator: str, to: str) -> None:
        self.said.change(lambda it: it.annotator == annotator, annotator=to)
        for change in self.changes:
            change.annotations[:] = [
                replace(it, annotator=to) if it.annotator == annotator else it for it in change.annotations
            ]

    def _mapped(self, label: Any, rename: Callable[[Label], Label | None]) -> Any:
        return rename(label)

    def _mentions(self, label: Any, name: Label) -> bool:
        return label == name

    def _rename(self, name: Label, to: Label, is_merge: bool) -> list[Annotation]:
        """Return the annotations as they were, as `_delete` does."""
        return self.said.change(lambda it: it.label == name, label=to)

    def _delete(self, name: Label, afresh: set[int]) -> list[Annotation]:
        return self.said.remove(lambda it: it.label == name or it.item in afresh)

    def _unmerge(self, before: list[Annotation], name: Label, to: Label) -> None:
        merged = {(annotation.entry, annotation.item) for annotation in before}
        self.said.change(lambda it: it.label == to and (it.entry, it.item) in merged, label=name)

    def _forget_merged(self, name: Label, to: Label, since: int, afresh: set[int]) -> None:
        merged = set(self.said_since(since, to))
        self.said.remove(lambda it: it in merged or it.item in afresh)

    def _undelete(self, before: list[Annotation], name: Label) -> None:
        self.said.put_back(before)

    def _succeed(self, name: Label, successor: Label | None) -> None:
        place, description = self.names.index(name), self.descriptions.pop(str(name), "")
        if successor is None or successor in self.names:
            del self.names[place]
        else:
            self.names[place], self.numbers[successor] = successor, self.numbers[name]
        if successor is not None and description and not self.descriptions.get(str(successor)):
            self.descriptions[str(successor)] = description
        earlier = {former: successor if now == name else now for former, now in self.successors.items()}
        self.successors = {former: now for former, now in (earlier | {name: successor}).items() if former != successor}
        self.suggestions.meanings = [successor if it == name else it for it in self.suggestions.meanings]
