"""The items that a pool learner may ask about, with their features."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import numpy as np
from scipy import sparse

from aal.capabilities import HasTerms, LazyRows, PrefixRows
from aal.features.encoding import Encoding
from aal.features.readings import Reader
from aal.features.views import First
from aal.items.base import ItemSet
from aal.protocols import Featurizer, Matrix, Transforms, View
from aal.records import ENCODER, TERMS, WHOLE, WORDS, Array, Items, Query, take


@runtime_checkable
class HasEncoder(Protocol):
    """Quick features, beside a slow encoder."""

    words: Featurizer

    def encoding(self, items: ItemSet) -> Encoding: ...


class Pool:
    """Holds no labels, so that trials and learners can share it. `features` and `rows` never wait for `encoding`."""

    def __init__(self, item_set: ItemSet, features: Featurizer) -> None:
        self.item_set, self.features, self.encoding = item_set, features, None
        if isinstance(features, HasEncoder):
            self.features, self.encoding = features.words, features.encoding(item_set)
        self.rows = self.features.fit(item_set.values)
        self.lazy_rows = self.rows if isinstance(self.rows, LazyRows) else None
        self.terms = self.features.fitted_terms if isinstance(self.features, HasTerms) else None
        self._readers: dict[bool, Reader] = {}
        self._last_read: tuple[object, dict[str, Matrix]] = None, {}

    def __len__(self) -> int:
        return len(self.item_set)

    @property
    def items(self) -> Items:
        return self.item_set.values

    @property
    def words(self) -> Array:
        return self.item_set.words

    def query(self, item: int, view: View | None = None, size: int | None = None) -> Query:
        """Return the question that shows `size` words of an item, or without a view or a size the whole of it."""
        return self.item_set.query(item, view, size)

    def shown_words(self, items: Array, view: View, size: int) -> Array:
        """Return about how many words of each item the view would show."""
        return self.words[items] if view.name == WHOLE else np.minimum(self.words[items], size)

    @cached_property
    def all_rows(self) -> Matrix:
        return self.rows[np.arange(len(self))]

    def sample(self, questions: int) -> Array:
        """Return distinct items in a fixed random order: all of them, or under slow features those within reach."""
        return self._order if self.lazy_rows is None else self.lazy_rows.within_reach(self._order, questions)

    def reader(self, encoded: bool) -> Reader:
        """It is the same object each time, so that a test set is transformed once."""
        if encoded not in self._readers:
            self._readers[encoded] = Reader(
                self.features, self.encoding.encoder() if encoded and self.encoding else None
            )
        return self._readers[encoded]

    def read_texts(self, texts: tuple[str, ...], encoded: bool) -> dict[str, Matrix]:
        """Remember the last, since each refit wants the class names again."""
        if self.item_set.kind != "text":  # These features make nothing of a name.
            return {WORDS: np.zeros((len(texts), self.rows[self.sample(0)[:1]].shape[1]), np.float32)}
        key, readings = self._last_read
        if key != (texts, encoded):
            readings = self.reader(encoded).transform(list(texts))
            self._last_read = (texts, encoded), readings
        return readings

    def readings(self, items: Array, wanted: Iterable[str]) -> dict[str, Matrix]:
        sources = {WORDS: self.rows, TERMS: self.terms, ENCODER: self.encoding}
        return {reading: sources[reading][items] for reading in wanted}  # type: ignore[index]

    def under(self, features: Transforms, items: Array) -> Any:
        """Return what these features make of the items, without reading them again if that can be helped."""
        if features is self.features:
            return self.rows[items]
        if isinstance(features, Reader):
            has = {WORDS: True, TERMS: self.terms is not None, ENCODER: features.encoder is not None}
            return self.readings(items, [reading for reading in has if has[reading]])
        return features.transform(take(self.items, items))

    def snippets(self, items: Array, view: View, sizes: Sequence[int]) -> list[Matrix]:
        """Return, for each size, the features of what the view would show of the items."""
        if view.name == First.name and isinstance(self.rows, PrefixRows):
            return list(self.rows.prefixes(items, sizes))
        return [self.features.transform([view.cut(self.items[item], size) for item in items]) for size in sizes]

    @cached_property
    def _order(self) -> Array:
        askable = np.flatnonzero(self.item_set.askable)
        return np.random.default_rng(0).permutation(askable if len(askable) else len(self))


def stack(parts: Sequence[Matrix]) -> Matrix:
    return sparse.vstack(parts, format="csr") if sparse.issparse(parts[0]) else np.concatenate(parts)
