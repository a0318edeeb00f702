"""The items that a pool learner may ask about, with their features."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from aal.features.ngrams import NgramRows
from aal.features.views import First, snippet
from aal.features.words import count_words
from aal.protocols import Featurizer, Matrix, View
from aal.records import WHOLE, Array, Items, Query, kind_of, row_query


class Pool:
    """Holds no labels, so that trials and learners can share it."""

    def __init__(self, items: Items, features: Featurizer, columns: tuple[str, ...] = ()) -> None:
        self.items, self.features, self.columns = items, features, columns
        self.kind = kind_of(items)
        self.rows = features.fit(items)
        is_text = self.kind == "text"
        self.words: Array = np.array([count_words(item) if is_text else 0 for item in items], dtype=np.int64)
        firsts: dict[object, int] = {}
        keys = (item if isinstance(item, str) else item.tobytes() for item in items)
        self.original: Array = np.array([firsts.setdefault(key, n) for n, key in enumerate(keys)], dtype=np.int64)
        """For each item, the first one that is identical to it. That one stands for them all."""
        has_content = self.words > 0 if is_text else ~np.isnan(items).all(axis=1)
        self.askable: Array = has_content & (self.original == np.arange(len(items)))

    def __len__(self) -> int:
        return len(self.items)

    def query(self, item: int, view: View | None = None, size: int | None = None) -> Query:
        """Return the question that shows `size` words of an item, or without a view or a size the whole of it."""
        item, content = int(item), self.items[item]
        return snippet(item, content, view, size) if isinstance(content, str) else row_query(item, content)

    def shown_words(self, items: Array, view: View, size: int) -> Array:
        """Return about how many words of each item the view would show."""
        return self.words[items] if view.name == WHOLE else np.minimum(self.words[items], size)

    @cached_property
    def all_rows(self) -> Matrix:
        return self.rows[np.arange(len(self))]

    def snippets(self, items: Array, view: View, sizes: Sequence[int]) -> list[Matrix]:
        """Return, for each size, the features of what the view would show of the items."""
        if type(view) is First and isinstance(self.rows, NgramRows):
            return self.rows.prefixes(items, sizes)
        return [self.features.transform([view.cut(self.items[item], size) for item in items]) for size in sizes]


def stack(parts: Sequence[Matrix]) -> Matrix:
    return sparse.vstack(parts, format="csr") if sparse.issparse(parts[0]) else np.concatenate(parts)
