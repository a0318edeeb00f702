"""From what has been said to what a model learns, where an item may have several tags."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from aal.annotations.labels import FirstLooks, Labels, TrainingLabels
from aal.annotations.tag_votes import TagVotes
from aal.records import UNLABELLED, Array, Label, Tags

PRESENT, ABSENT, UNKNOWN, UNSEEN = 1, 0, UNLABELLED, -2


class TagLabels(Labels):
    """A target stands for one combination of tags."""

    def __init__(self, *arguments: Any) -> None:
        self._tag_sets: list[Tags] = []
        self._indices: dict[Tags, int] = {}
        self._cells = np.zeros((0, 0), np.int8)
        super().__init__(*arguments)

    @property
    def outcomes(self) -> list[Tags]:
        return self._tag_sets

    @property
    def is_complete(self) -> Array:
        return np.append((self._table() >= ABSENT).all(axis=1), False)[self.target_of]

    def marks(self, target: int | None) -> Array:
        table = self._table()
        marks = np.full(len(table), UNKNOWN) if target is None else table[:, target].clip(min=UNKNOWN)
        return np.append(marks, UNKNOWN)[self.target_of]

    def first_looks(self, name: Label | None) -> FirstLooks:
        """An item that was only given other tags is unread."""
        looks = FirstLooks.none(len(self.items))
        for item, about_item in self.said.items():
            for said in about_item:
                if not isinstance(said.label, Tags) or name in said.label.mentioned:
                    looks.add(item, said)
        return looks

    def truth(self, items: Array) -> Array:
        return self._table()[self.target_of[items]].clip(min=UNKNOWN)

    def counts(self) -> list[int]:
        self._settle()
        counts: Counter[Label] = Counter()
        for target, tags in enumerate(self._tag_sets):
            counts.update(dict.fromkeys(tags.present, self._counts[target]))
        return [counts[name] for name in self.classes]

    def for_training(self) -> TrainingLabels:
        return replace(super().for_training(), tag_sets=tuple(self._tag_sets))

    def _table(self) -> Array:
        self._settle()
        done = self._cells if self._cells.shape[1] == len(self.classes) else np.zeros((0, len(self.classes)), np.int8)
        self._cells = np.concatenate([done, cells_of(self._tag_sets[len(done) :], self.classes)])
        return self._cells

    def _new_votes(self) -> TagVotes:
        return TagVotes()

    def _index(self, label: Any) -> int:
        if label not in self._indices:
            self._indices[label] = len(self._tag_sets)
            self._tag_sets.append(label)
        return self._indices[label]


def cells_of(tag_sets: Sequence[Tags], classes: Sequence[Label]) -> Array:
    """Return a table of shape (tag sets, classes)."""
    cells = np.full((len(tag_sets), len(classes)), UNKNOWN, np.int8)
    columns = {name: column for column, name in enumerate(classes)}
    for row, tags in zip(cells, tag_sets, strict=True):
        for names, value in ((tags.present, PRESENT), (tags.absent, ABSENT), (tags.unseen, UNSEEN)):
            row[[columns[name] for name in names]] = value
    return cells
