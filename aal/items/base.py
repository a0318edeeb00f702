"""What the rest of aal may know about a set of items, whatever their kind."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from aal.errors import AalError
from aal.protocols import View
from aal.records import WHOLE, Array, Items, Kind, Query


class ItemSet(ABC):
    kind: ClassVar[Kind]

    def __init__(self, values: Items, columns: Iterable[str] = ()) -> None:
        self.values = values
        """As featurizers take them."""
        self.columns = tuple(columns)
        """The names of the columns that they came from, if they are known."""
        self._unmerged: Self | None = None

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def original(self) -> Array:
        """For each item, the first one that is identical to it. That one stands for them all."""
        firsts: dict[Hashable, int] = {}
        return np.array([firsts.setdefault(key, item) for item, key in enumerate(self.keys())], dtype=np.int64)

    @cached_property
    def askable(self) -> Array:
        """Whether each item has something to show, and is not a copy."""
        return self._has_content() & (self.original == np.arange(len(self)))

    @property
    def unmerged(self) -> Self:
        return self if self._unmerged is None else self._unmerged

    def merged(self, pairs: Collection[tuple[int, int]]) -> Self:
        """Return a set in which the first item of each pair counts as a copy of the second."""
        if not pairs:
            return self.unmerged
        original, merged = self.unmerged.original.copy(), copy.copy(self.unmerged)
        for item, into in pairs:
            original[original == original[item]] = original[into]
        merged._unmerged, merged.original = self.unmerged, original
        merged.askable = self.unmerged.askable & (original == np.arange(len(self)))
        return merged

    def original_of(self, item: Any) -> int:
        """As `original`, for a position that a user gave."""
        if isinstance(item, bool) or not isinstance(item, int | np.integer) or not 0 <= item < len(self):
            raise AalError(f"An item is a position from 0 to {len(self) - 1}, not {item!r:.40}.")
        return int(self.original[item])

    @classmethod
    def from_stored(cls, values: Any, columns: Iterable[str] = ()) -> Self:
        """Take what `stored` returned, also if it has been through JSON."""
        return cls(values, columns)

    def stored(self) -> Items:
        return self.values

    @abstractmethod
    def extended(self, values: list[Any]) -> Self:
        """Return a set with these items after its own."""

    @property
    def width(self) -> int | None:
        """How many values each item must have, if that is fixed."""
        return None

    @property
    def numeric(self) -> tuple[str, ...]:
        """Those columns of a mixed row that hold numbers."""
        return ()

    @property
    @abstractmethod
    def words(self) -> Array:
        """Each item's length, as a reader counts it."""

    @cached_property
    def characters(self) -> Array:
        return np.zeros(len(self), dtype=np.int64)

    @abstractmethod
    def is_long_enough(self, item: int, words: int) -> bool:
        """Whether the item has that many words, or is of a kind that has none to count."""

    @abstractmethod
    def query(self, item: int, view: View | None = None, size: int | None = None) -> Query:
        """Return the question that shows `size` words of an item, or without a view or a size the whole of it."""

    @abstractmethod
    def display(self, query: Query) -> str:
        """Return what a person sees of a question."""

    def wholes(self, start: int = 0) -> Iterable[str]:
        """Return what a person sees of each whole item, from one on."""
        return (self.display(self.query(item)) for item in range(start, len(self)))

    @abstractmethod
    def keys(self) -> Iterable[Hashable]:
        """Return for each item something that is equal for identical ones."""

    @abstractmethod
    def _has_content(self) -> Array: ...


class ShownWhole(ItemSet):
    """Items that have no words to count or to cut."""

    @cached_property
    def words(self) -> Array:
        return np.zeros(len(self), dtype=np.int64)

    def is_long_enough(self, item: int, words: int) -> bool:
        return True

    def query(self, item: int, view: View | None = None, size: int | None = None) -> Query:
        return Query(int(item), WHOLE, 0, self._text(item))

    def display(self, query: Query) -> str:
        return query.text

    @abstractmethod
    def _text(self, item: int) -> str: ...
