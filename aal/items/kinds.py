"""Documents, and rows of numbers."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any, ClassVar, Self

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

    def extended(self, values: list[Any]) -> Self:
        return type(self)([*self.values, *values], self.columns)

    def is_long_enough(self, item: int, words: int) -> bool:
        return first_words(self.values[item], words - 1) != self.values[item]

    def query(self, item: int, view: View | None = None, size: int | None = None) -> Query:
        text = self.values[item]
        if view is None or size is None or (cut := view.cut(text, int(size))) == text:
            return Query(int(item), WHOLE, count_words(text), text)
        return Query(int(item), view.name, count_words(cut.replace(GAP, " ")), cut)

    def display(self, query: Query) -> str:
        return query.text

    def wholes(self, start: int = 0) -> list[str]:
        return self.values[start:]

    def keys(self) -> Iterable[Hashable]:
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

    def extended(self, values: list[Any]) -> Self:
        added = np.array(values, self.values.dtype).reshape(-1, self.width)
        return type(self)(np.concatenate([self.values, added]), self.columns)

    def is_long_enough(self, item: int, words: int) -> bool:
        return True

    def query(self, item: int, view: View | None = None, size: int | None = None) -> Query:
        return Query(int(item), WHOLE, 0, ", ".join(f"{value:g}" for value in self.values[item].tolist()))

    def display(self, query: Query) -> str:
        names = self.columns or [f"column_{number + 1}" for number in range(self.width)]
        numbers = map(_written, self.values[query.item].tolist())
        return "\n".join(f"{name}: {number}" for name, number in zip(names, numbers, strict=True))

    def keys(self) -> Iterable[Hashable]:
        return (row.tobytes() for row in self.values)

    def _has_content(self) -> Array:
        return np.asarray(~np.isnan(self.values).all(axis=1))


def _written(number: float) -> str:
    """
    >>> [_written(number) for number in (123456789012.0, 0.00005, float("nan"), 6e23)]
    ['123456789012', '0.00005', '(missing)', '6e+23']
    """
    if np.isnan(number):
        return "(missing)"
    return np.format_float_positional(number, trim="-") if number == 0 or 1e-9 < abs(number) < 1e18 else str(number)


KINDS: dict[Kind, type[ItemSet]] = {"text": Documents, "table": NumericRows}


def item_set(values: Items, columns: Iterable[str] = ()) -> ItemSet:
    return KINDS[kind_of(values)](values, columns)
