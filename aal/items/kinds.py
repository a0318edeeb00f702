"""Documents, rows of numbers, mixed rows and photos."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from aal.items.base import ItemSet, ShownWhole
from aal.items.pictures import digest_of, size_of
from aal.items.sparse import SparseMatrix, SparseRows
from aal.items.words import GAP, count_words, first_words
from aal.protocols import View
from aal.records import NO_PHOTO, WHOLE, Array, Items, Kind, MixedRow, Query, kind_of
from aal.utils.spool import Spool, batches


class Documents(ItemSet):
    kind: ClassVar[Kind] = "text"
    values: list[str]
    """Or a Spool, which reads like one."""

    @cached_property
    def words(self) -> Array:
        return self._measures[0]

    @cached_property
    def characters(self) -> Array:
        return self._measures[1]

    @cached_property
    def original(self) -> Array:
        """Documents on disk go by their hashes. Among a million, two share one by chance once in 37 million times."""
        if not isinstance(self.values, Spool):
            return super().original
        _, firsts, groups = np.unique(self._measures[2], return_index=True, return_inverse=True)
        return firsts[groups]

    @cached_property
    def _measures(self) -> Array:
        """In one reading, since the documents may be on disk."""
        count = _about_words if isinstance(self.values, Spool) else count_words
        measures = ((count(text), len(text), hash(text)) for text in self.values)
        return np.fromiter(measures, np.dtype((np.int64, 3)), len(self)).T.copy()

    def extended(self, values: list[Any]) -> Self:
        return type(self)(self.values + values, self.columns)

    def is_long_enough(self, item: int, words: int) -> bool:
        return first_words(self.values[item], words - 1) != self.values[item]

    def query(self, item: int, view: View | None = None, size: int | None = None) -> Query:
        text = self.values[item]
        if view is None or size is None or (cut := view.cut(text, int(size))) == text:
            return Query(int(item), WHOLE, count_words(text), text)
        return Query(int(item), view.name, count_words(cut.replace(GAP, " ")), cut)

    def display(self, query: Query) -> str:
        return query.text

    def wholes(self, start: int = 0) -> Iterable[str]:
        return islice(self.values, start, None)

    def keys(self) -> Iterable[Hashable]:
        return self.values

    def _has_content(self) -> Array:
        return self.words > 0


class NumericRows(ShownWhole):
    """NaN is a missing value."""

    kind: ClassVar[Kind] = "table"
    values: Array

    @classmethod
    def from_stored(cls, values: Any, columns: Iterable[str] = ()) -> Self:
        return cls(np.concatenate([np.asarray(batch) for batch in batches(values)]), columns)

    @property
    def width(self) -> int:
        return self.values.shape[1]

    def extended(self, values: list[Any]) -> Self:
        added = np.array(values, self.values.dtype).reshape(-1, self.width)
        return type(self)(np.concatenate([self.values, added]), self.columns)

    def display(self, query: Query) -> str:
        names = self.columns or [f"column_{number + 1}" for number in range(self.width)]
        numbers = map(_written, self.values[query.item].tolist())
        return "\n".join(f"{name}: {number}" for name, number in zip(names, numbers, strict=True))

    def keys(self) -> Iterable[Hashable]:
        return (row.tobytes() for row in self.values)

    def _text(self, item: int) -> str:
        return ", ".join(f"{value:g}" for value in self.values[item].tolist())

    def _has_content(self) -> Array:
        return np.asarray(~np.isnan(self.values).all(axis=1))


class MixedRows(ShownWhole):
    """Every row has the same keys, which are the columns."""

    kind: ClassVar[Kind] = "mixed"
    values: list[MixedRow]

    def __init__(self, values: Items, columns: Iterable[str] = ()) -> None:
        super().__init__(values, values[0] if len(values) else columns)

    @classmethod
    def from_stored(cls, values: Any, columns: Iterable[str] = ()) -> Self:
        return cls(list(values), columns)

    @cached_property
    def numeric(self) -> tuple[str, ...]:
        cells = {name: [row[name] for row in self.values if row[name] is not None] for name in self.columns}
        return tuple(name for name, held in cells.items() if held and not any(isinstance(it, str) for it in held))

    def extended(self, values: list[Any]) -> Self:
        return type(self)([*self.values, *values])

    def keys(self) -> Iterable[Hashable]:
        return (tuple(row.values()) for row in self.values)

    def _text(self, item: int) -> str:
        return "\n".join(f"{name}: {_written(cell)}" for name, cell in self.values[item].items())

    def _has_content(self) -> Array:
        return np.array([any(cell is not None for cell in row.values()) for row in self.values], dtype=bool)


class Photos(ShownWhole):
    kind: ClassVar[Kind] = "photo"
    values: list[Path]

    @classmethod
    def from_stored(cls, values: Any, columns: Iterable[str] = ()) -> Self:
        return cls(list(map(Path, values)), columns)

    def stored(self) -> Items:
        return list(map(str, self.values))

    @cached_property
    def original(self) -> Array:
        """Only files of one size can be copies, so the rest need not be read."""
        sizes = [size_of(path) or 0 for path in self.values]
        counts = Counter(filter(None, sizes))
        keys = ((counts[size] > 1 and digest_of(path)) or path for path, size in zip(self.values, sizes, strict=True))
        firsts: dict[Hashable, int] = {}
        return np.array([firsts.setdefault(key, item) for item, key in enumerate(keys)], dtype=np.int64)

    def extended(self, values: list[Any]) -> Self:
        return self.from_stored([*self.values, *values], self.columns)

    def is_long_enough(self, item: int, words: int) -> bool:
        return self.values[item] != NO_PHOTO

    def keys(self) -> Iterable[Hashable]:
        return self.values

    def _text(self, item: int) -> str:
        return "" if self.values[item] == NO_PHOTO else str(self.values[item])

    def _has_content(self) -> Array:
        return np.array([path != NO_PHOTO for path in self.values], dtype=bool)


def _about_words(text: str) -> int:
    """It is many times quicker to count spaces, and near enough to judge a question's cost by."""
    return text.count(" ") + 1 if text and text.isascii() and not text.isspace() else count_words(text)


def _written(cell: float | str | None) -> str:
    """
    >>> [_written(cell) for cell in (123456789012.0, 0.00005, float("nan"), 6e23, True)]
    ['123456789012', '0.00005', '(missing)', '6e+23', 'True']
    """
    if cell is None or cell != cell:
        return "(missing)"
    if isinstance(cell, float) and (cell == 0 or 1e-9 < abs(cell) < 1e18):
        return np.format_float_positional(cell, trim="-")
    return str(cell)


KINDS: dict[Kind, type[ItemSet]] = {"text": Documents, "table": NumericRows, "mixed": MixedRows, "photo": Photos}


def item_set(values: Items, columns: Iterable[str] = ()) -> ItemSet:
    return (SparseRows if isinstance(values, SparseMatrix) else KINDS[kind_of(values)])(values, columns)


def stored_item_set(values: Any, columns: Iterable[str], kind: Kind) -> ItemSet:
    if isinstance(values, dict):
        return SparseRows.from_stored(values, columns)
    return KINDS[kind].from_stored(values, columns)
