"""The items that a pool learner may ask about, with their features."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from aal.capabilities import LazyRows, PrefixRows
from aal.features.views import First
from aal.items.base import ItemSet
from aal.protocols import Featurizer, Matrix, View
from aal.records import WHOLE, Array, Items, Query


class Pool:
    """Holds no labels, so that trials and learners can share it."""

    def __init__(self, item_set: ItemSet, features: Featurizer) -> None:
        self.item_set, self.features = item_set, features
        self.rows = features.fit(item_set.values)
        self.lazy_rows = self.rows if isinstance(self.rows, LazyRows) else None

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

    def snippets(self, items: Array, view: View, sizes: Sequence[int]) -> list[Matrix]:
        """Return, for each size, the features of what the view would show of the items."""
        if view.name == First.name and isinstance(self.rows, PrefixRows):
            return list(self.rows.prefixes(items, sizes))
        return [self.features.transform([view.cut(self.items[item], size) for item in items]) for size in sizes]


def stack(parts: Sequence[Matrix]) -> Matrix:
    return sparse.vstack(parts, format="csr") if sparse.issparse(parts[0]) else np.concatenate(parts)
