"""Documents, and rows of numbers."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import ClassVar

import numpy as np

from aal.items.base import ItemSet
from aal.items.words import GAP, count_words, first_words
from aal.protocols import View
from aal.records import WHOLE, Array, Items, Kind, Query, kind_of


class Documents(ItemSet):
    kind: ClassVar[Kind] = "text"
    values: list[str]

    @cached_property
    def words(self) -> Array:
        return np.array([count_words(text) for text in self.values], dtype=np.int64)

    def is_long_enough(self, item: int, words: int) -> bool:
        return first_words(self.values[item], words - 1) != self.values[item]

    def query(self, item: int, view: View | None = None, size: int | None = None) -> Query:
        text = self.values[item]
        if view is None or size is None or (cut := view.cut(text, int(size))) == text:
            return Query(int(item), WHOLE, count_words(text), text)
        return Query(int(item), view.name, count_words(cut.replace(GAP, " ")), cut)

    def display(self, query: Query) -> str:
        return query.text

    def _keys(self) -> Iterable[Hashable]:
        return self.values

    def _has_content(self) -> Array:
        return self.words > 0


class NumericRows(ItemSet):
    """A row is always shown whole. NaN is a missing value."""

    kind: ClassVar[Kind] = "table"
    values: Array

    @property
    def width(self) -> int:
        return self.values.shape[1]

    @cached_property
    def words(self) -> Array:
        return np.zeros(len(self), dtype=np.int64)

    def is_long_enough(self, item: int, words: int) -> bool:
        return True

    def query(self, item: int, view: View | None = None, size: int | None = None) -> Query:
        return Query(int(item), WHOLE, 0, ", ".join(f"{value:g}" for value in self.values[item].tolist()))

    def display(self, query: Query) -> str:
        names = self.columns or [f"column_{number + 1}" for number in range(self.width)]
        return "\n".join(f"{name}: {value:.10g}" for name, value in zip(names, self.values[query.item], strict=True))

    def _keys(self) -> Iterable[Hashable]:
        return (row.tobytes() for row in self.values)

    def _has_content(self) -> Array:
        return np.asarray(~np.isnan(self.values).all(axis=1))


KINDS: dict[Kind, type[ItemSet]] = {"text": Documents, "table": NumericRows}


def item_set(values: Items, columns: Iterable[str] = ()) -> ItemSet:
    return KINDS[kind_of(values)](values, columns)
