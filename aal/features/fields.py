"""`features=fields`: each column of a mixed row in the way that suits it, side by side."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any, ClassVar, Self

import numpy as np

from aal.errors import AalError
from aal.features.numeric import Numeric
from aal.features.sampled import beginnings, sample_to_fit
from aal.features.tfidf import Lsa
from aal.io.roles import are_ids, date_in, number_in, puts_day_first, role_of
from aal.io.table import as_text, plain
from aal.protocols import State, lightened
from aal.records import Array, Items, Kind
from aal.utils import checks
from aal.utils.digests import digest
from aal.utils.spool import batches

WIDEST_SCORE = 4.0  # In standard deviations, so that one huge value does not outweigh the rest of its row.
TEXT_LENGTH = 2.0  # A text column then counts for as much as four numbers do.
EPOCH = datetime(1970, 1, 1)


class Fields:
    """Numbers are standardised, with a mark where one is missing. Each common category has a column, and a rare or
    new one has none. A date gives its time, season, weekday and hour, and text its main directions.

    Args:
        categories: The most values of one column that are kept apart.
        dimensions: How many directions each column of text gets.
        stemmer: "porter" for English, a Snowball language such as "german", or "none".

    >>> rows = [{"land": "NL", "sum": 1.0}, {"land": "DE", "sum": 3.0}, {"land": "nl", "sum": None}]
    >>> fields = Fields()
    >>> fields.fit(rows).tolist()
    [[1.0, 0.0, -1.0, 0.0], [0.0, 1.0, 1.0, 0.0], [1.0, 0.0, 0.0, 1.0]]
    >>> fields.transform([{"land": "FR", "sum": 2.0}]).tolist()
    [[0.0, 0.0, 0.0, 0.0]]
    """

    reads: ClassVar[tuple[Kind, ...]] = ("mixed",)

    def __init__(self, categories: int = 100, dimensions: int = 50, stemmer: str | None = "porter") -> None:
        self.categories = checks.whole_number("features.categories", categories)
        self.dimensions, self.stemmer = checks.whole_number("features.dimensions", dimensions), stemmer
        Lsa(stemmer=stemmer)
        self.columns: dict[str, State] = {}
        """By name, each one's role and what was learned of it."""

    def fit(self, items: Items) -> Array:
        self.columns = {name: self._learned(name, [row[name] for row in items]) for name in items[0]}
        return self.transform(items)

    def transform(self, items: Items) -> Array:
        blocks = [_block(name, column, [row[name] for row in items]) for name, column in self.columns.items()]
        return np.hstack(blocks, dtype=np.float32)

    def light(self) -> Self:
        columns = self.columns.items()
        return self.from_state({"columns": {name: {k: lightened(v) for k, v in it.items()} for name, it in columns}})

    def state(self) -> State:
        return {"columns": self.columns}

    @classmethod
    def from_state(cls, state: State) -> Self:
        features = cls()
        features.columns = state["columns"]
        return features

    def _learned(self, name: str, cells: list[Any]) -> State:
        column: State = {"role": "category" if (is_id := are_ids(name, cells)) else role_of(cells)}
        if column["role"] == "category":
            commonest = Counter(map(category_of, cells)).most_common(self.categories)
            return column | {"categories": np.array([it for it, count in commonest if count > is_id], np.int64)}
        if column["role"] == "text":
            texts, words = list(map(as_text, cells)), Lsa(self.dimensions, stemmer=self.stemmer)
            lengths = np.fromiter(map(len, texts), np.int64)
            words.fit(texts if (sample := sample_to_fit(lengths, lengths > 0)) is None else beginnings(texts, sample))
            return column | {"words": words}
        column["day_first"] = column["role"] == "date" and puts_day_first(cells)
        numbers = _numbers(name, column, cells)
        (scale := Numeric()).fit(numbers[:, :1])
        return column | {"scale": scale, "has_gaps": bool(np.isnan(numbers).any())}


def _block(name: str, column: State, cells: list[Any]) -> Array:
    if column["role"] == "category":
        places = {category: place for place, category in enumerate(column["categories"].tolist())}
        found = np.array([places.get(category_of(cell), -1) for cell in cells], np.int64)
        return found[:, None] == np.arange(len(places))
    if column["role"] == "text":
        return TEXT_LENGTH * np.concatenate([*map(column["words"].transform, [*batches(map(as_text, cells))] or [[]])])
    numbers = _numbers(name, column, cells)
    scores = column["scale"].transform(numbers[:, :1]).clip(-WIDEST_SCORE, WIDEST_SCORE)
    return np.hstack([scores, np.nan_to_num(numbers[:, 1:]), np.isnan(numbers[:, : int(column["has_gaps"])])])


def category_of(cell: Any) -> int:
    return digest(plain(as_text(cell)))


def _numbers(name: str, column: State, cells: list[Any]) -> Array:
    """The first column is the one to standardise."""
    if column["role"] == "date":
        moments = {cell: _moment(date_in(cell, column["day_first"])) for cell in set(cells)}
        return np.array([moments[cell] for cell in cells]).reshape(-1, len(_moment(None)))
    numbers = list(map(number_in, cells))
    if None in numbers:
        raise AalError(f"The column {name!r} takes a number or None, not {cells[numbers.index(None)]!r:.40}.")
    return np.array(numbers, np.float64)[:, None]


def _moment(date: datetime | None) -> Sequence[float]:
    """Cycles are points on a circle, so that December lies beside January."""
    if date is None:
        return [math.nan] * 8
    turns = (date.month - 1) / 12, date.weekday() / 7, date.hour / 24
    circles = [wave(2 * math.pi * turn) / 2 for turn in turns for wave in (math.sin, math.cos)]
    return [(date - EPOCH).total_seconds(), date.weekday() >= 5, *circles]
