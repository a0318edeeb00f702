"""Who said what about which item: a pool learner's books."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from aal.data.items import as_label
from aal.errors import AalError
from aal.features.pool import Pool
from aal.records import MAX_CLASSES, Answer, Array, Label, Query


class Ledger:
    """Identical items share one entry, under the number of the first of them."""

    def __init__(self, pool: Pool, classes: Iterable[Label]) -> None:
        self.pool = pool
        self.classes: list[Label] = []
        self.targets: dict[int, int] = {}
        self.history: list[tuple[Query, Answer]] = []
        self._asked = np.zeros(len(pool), dtype=bool)
        self._labelled = np.zeros(len(pool), dtype=bool)
        if isinstance(classes, str):
            raise AalError(f"classes must be a list of names, not the one string {classes!r}.")
        for label in classes:
            self.add_class(label)

    def add_class(self, label: Any) -> None:
        label = as_label(label)
        if label is None:
            raise AalError("A class needs a name.")
        if label not in self.classes:
            if len(self.classes) >= MAX_CLASSES:
                raise AalError(f"There can be at most {MAX_CLASSES:,} classes. Are these the labels?")
            self.classes.append(label)

    def entry(self, item: Any) -> int:
        if isinstance(item, bool) or not isinstance(item, int | np.integer) or not 0 <= item < len(self.pool):
            raise AalError(f"An item is a position from 0 to {len(self.pool) - 1}, not {item!r:.40}.")
        return int(self.pool.original[item])

    def set_label(self, item: int, label: Label | None) -> None:
        if label is None:
            self.targets.pop(item, None)
        else:
            self.add_class(label)
            self.targets[item] = self.classes.index(label)
        self._labelled[item] = label is not None

    def record(self, query: Query, answer: Answer) -> None:
        item = self.entry(query.item)
        if answer.label is not None:
            self.set_label(item, answer.label)
        self.history.append((query, answer))
        self._asked[item] = True

    def correct(self, item: int, label: Label | None) -> None:
        """Replace the item's label, and its last answer if it has one."""
        self.set_label(item, label)
        for position in reversed(range(len(self.history))):
            query, answer = self.history[position]
            if self.pool.original[query.item] == item:
                self.history[position] = (query, Answer(label, answer.seconds))
                break

    def forget(self, item: int) -> None:
        self.set_label(item, None)
        self.history = [entry for entry in self.history if self.pool.original[entry[0].item] != item]
        self._asked[item] = False

    def open_items(self, exclude: Iterable[int]) -> tuple[Array, Array]:
        """Return the unlabelled items that have not been asked about, and those that have."""
        unlabelled = self.pool.askable & ~self._labelled
        unlabelled[list(exclude)] = False
        return np.flatnonzero(unlabelled & ~self._asked), np.flatnonzero(unlabelled & self._asked)
