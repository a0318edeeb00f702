"""A project's classes, and the changes to them. Those can be taken back, the last one first."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from aal.events import ClassChange, ClassDeleted, ClassRenamed, Described, Entry
from aal.learners.statements import Statement, Statements
from aal.records import UNLABELLED, Array, Label


class Suggestions:
    """A model's label of each item, kept as a code, so that a change to a class touches only what the codes mean."""

    def __init__(self) -> None:
        self.codes: list[int] = []
        self.meanings: list[Label | None] = []

    def extend(self, labels: list[Label | None], start: int) -> None:
        """Give the items from `start` on these labels."""
        codes = {label: len(self.meanings) + place for place, label in enumerate(dict.fromkeys([None, *labels]))}
        self.meanings += codes
        self.codes = [*self.codes[:start], *[codes[None]] * (start - len(self.codes)), *map(codes.__getitem__, labels)]

    def labels(self) -> list[Label | None]:
        return [self.meanings[code] for code in self.codes]

    def targets(self, classes: list[Label]) -> Array | None:
        """Return each item's class index, or None if nothing is suggested."""
        indices = np.array([classes.index(name) if name in classes else UNLABELLED for name in self.meanings])
        return indices[self.codes] if (indices != UNLABELLED).any() else None


@dataclass(frozen=True)
class Change:
    """With all that it takes to undo it."""

    entry: Entry
    event: ClassChange
    is_merge: bool
    place: int
    descriptions: dict[str, str]
    successors: dict[Label, Label | None]
    meanings: list[int]
    statements: list[Statement] = field(default_factory=list)


class Classes:
    def __init__(self, said: Statements) -> None:
        self.said, self.suggestions = said, Suggestions()
        self.names: list[Label] = []
        self.descriptions: dict[str, str] = {}
        self.successors: dict[Label, Label | None] = {}
        """What each former name has become. A deleted class has become None."""
        self.changes: list[Change] = []

    def add(self, name: Label | None) -> None:
        if name is not None and name not in self.names:
            self.names.append(name)
            self.successors.pop(name, None)

    def add_those_in(self, label: Any) -> None:
        self.add(label)

    def today(self, label: Any) -> Any:
        """Return a label under the names that its classes have now."""
        return self.now(label)

    def now(self, name: Label | None) -> Label | None:
        """Return what a name stands for today."""
        return None if name is None else self.successors.get(name, name)

    def change(self, entry: Entry, event: ClassChange) -> None:
        self.add(name := event.name)
        is_merge = isinstance(event, ClassRenamed) and event.to in self.names
        meanings = [code for code, meaning in enumerate(self.suggestions.meanings) if meaning == name]
        before = self.names.index(name), dict(self.descriptions), dict(self.successors), meanings
        self.changes.append(change := Change(entry, event, is_merge, *before))
        match event:
            case Described(_, text):
                self.descriptions[str(name)] = text
            case ClassRenamed(_, to):
                change.statements.extend(self._rename(name, to, is_merge))
                self._succeed(name, to)
            case ClassDeleted(_, items):
                change.statements.extend(self._delete(name, set(items)))
                self._succeed(name, None)

    def undo(self) -> None:
        change = self.changes.pop()
        name = change.event.name
        match change.event:
            case ClassRenamed(_, to) if not change.is_merge:  # Answers given since then follow the class back.
                self._rename(to, name, is_merge=False)
                self._succeed(to, name)
            case ClassRenamed(_, to):
                self._unmerge(change.statements, name, to)
            case ClassDeleted():
                self._undelete(change.statements, name)
        if name not in self.names:
            self.names.insert(change.place, name)
        for code in change.meanings:
            self.suggestions.meanings[code] = name
        self.descriptions.clear()
        self.descriptions.update(change.descriptions)
        successors = self.successors | change.successors
        self.successors = {former: now for former, now in successors.items() if former not in self.names}

    def _rename(self, name: Label, to: Label, is_merge: bool) -> list[Statement]:
        """Return the statements as they were, as `_delete` does."""
        return self.said.change(lambda it: it.label == name, label=to)

    def _delete(self, name: Label, afresh: set[int]) -> list[Statement]:
        return self.said.remove(lambda it: it.label == name or it.item in afresh)

    def _unmerge(self, before: list[Statement], name: Label, to: Label) -> None:
        merged = {(statement.entry, statement.item) for statement in before}
        self.said.change(lambda it: it.label == to and (it.entry, it.item) in merged, label=name)

    def _undelete(self, before: list[Statement], name: Label) -> None:
        self.said.put_back(before)

    def _succeed(self, name: Label, successor: Label | None) -> None:
        place, description = self.names.index(name), self.descriptions.pop(str(name), "")
        self.names[place : place + 1] = [] if successor is None or successor in self.names else [successor]
        if successor is not None and description and not self.descriptions.get(str(successor)):
            self.descriptions[str(successor)] = description
        earlier = {former: successor if now == name else now for former, now in self.successors.items()}
        self.successors = {former: now for former, now in (earlier | {name: successor}).items() if former != successor}
        self.suggestions.meanings = [successor if it == name else it for it in self.suggestions.meanings]
