"""The items that a pool learner may ask about, with their features."""

from __future__ import annotations

import copy
from collections.abc import Container, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from aal.features.encoder import EncodedRows, Encoder
from aal.features.encoding import Encoding
from aal.features.feature_views import FeatureViews
from aal.features.neighbours import Neighbours
from aal.features.ngrams import NgramRows
from aal.features.pretrained import Pretrained
from aal.features.sampled import SampledRows, beginnings, sample_to_fit
from aal.features.sentence_model import SentenceModel
from aal.features.tfidf import Lsa
from aal.features.views import First
from aal.items.base import ItemSet
from aal.protocols import Featurizer, Matrix, Rows, Transforms, View
from aal.records import ENCODER, TERMS, WHOLE, WORDS, Array, Items, Query, take
from aal.utils.spool import Spool

MOST_SNIPPETS = 50_000


class Pool:
    """Holds no labels, so that trials and learners can share it. `features` and `rows` never wait for `encoding`."""

    def __init__(self, item_set: ItemSet, features: Featurizer) -> None:
        item_set = item_set.unmerged  # A merge may be taken back.
        self.item_set, self.features, self.encoding = item_set, features, None
        if isinstance(features, Pretrained):
            self.features, self.encoding = features.words, features.encoding(item_set)
        self.fitted_on = (
            sample_to_fit(item_set.characters, item_set.askable) if _may_sample(item_set, self.features) else None
        )
        """The items that the features were fitted on, unless that is all of them."""
        self.rows, self.terms = self._fitted_on_all() if self.fitted_on is None else self._fitted_on(self.fitted_on)
        if self.terms is None and issparse(self.rows[np.zeros(0, np.int64)]):
            self.terms = self.rows
        self.descriptions = features.descriptions if isinstance(features, Encoder) else {}
        """Those of classes that the settings give."""
        self.lazy_rows = self.rows if isinstance(self.rows, EncodedRows) else None
        self._feature_views: dict[bool, FeatureViews] = {}
        self._snippets: dict[str, tuple[Array, Array]] = {}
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

    @cached_property
    def neighbours(self) -> Neighbours:
        return Neighbours(self)

    def sample(self, questions: int) -> Array:
        """Return distinct items in a fixed random order: all whose features are at hand."""
        if self.fitted_on is not None:
            return self.fitted_on
        return self._order if self.lazy_rows is None else self.lazy_rows.within_reach(self._order, questions)

    def at_hand(self, items: Array, questions: int) -> Array:
        """Return those of the items that a strategy should choose among, so that no question waits for features."""
        if self.lazy_rows is not None:
            return self.lazy_rows.within_reach(items, questions)
        if self.fitted_on is None:
            return items
        is_offered = np.zeros(len(self), bool)
        is_offered[items] = True
        fitted = self.fitted_on[is_offered[self.fitted_on]]
        if 2 * len(fitted) > len(self.fitted_on):
            return fitted
        return self._order[is_offered[self._order]][: len(self.fitted_on)]  # Others take the place of those used up.

    def in_parts(self, items: Array) -> list[Array]:
        """Cut items into parts whose features fit in memory."""
        size = len(items) if self.fitted_on is None else len(self.fitted_on)
        return [items[start : start + size] for start in range(0, len(items), size)] if len(items) else [items]

    def with_encoder(self, model: SentenceModel) -> Pool:
        """Return a pool with the same words, and another encoder."""
        assert self.encoding is not None
        other = copy.copy(self)
        other.encoding = Encoding(self.item_set, self.encoding.name, lambda: model, self.encoding.head_start)
        other._feature_views, other._last_read = {}, (None, {})
        return other

    def feature_views(self, encoded: bool) -> FeatureViews:
        """It is the same object each time, so that a test set is transformed once."""
        if encoded not in self._feature_views:
            self._feature_views[encoded] = FeatureViews(
                self.features, self.encoding.encoder() if encoded and self.encoding else None
            )
        return self._feature_views[encoded]

    def terms_of(self, snippets: Sequence[str]) -> csr_array:
        """Remember them, since each refit wants those of the answered snippets again."""
        known = self._snippets = self._snippets if len(self._snippets) < MOST_SNIPPETS else {}
        if new := [text for text in snippets if text not in known]:
            rows = csr_array(
                (self.features.terms_of if isinstance(self.features, Lsa) else self.features.transform)(new)
            )
            parts = (np.split(it, rows.indptr[1:-1]) for it in (rows.data, rows.indices))
            known.update(zip(new, zip(*parts, strict=True), strict=True))
        values, columns = zip(*(known[text] for text in snippets), strict=True)
        entries = np.concatenate(values), np.concatenate(columns), np.cumsum([0, *map(len, values)])
        return csr_array(entries, (len(snippets), self.term_count))

    @cached_property
    def term_count(self) -> int:
        return 0 if self.terms is None else self.terms[np.zeros(0, np.int64)].shape[1]

    def read_texts(self, texts: tuple[str, ...], encoded: bool) -> dict[str, Matrix]:
        """Remember the last, since each refit wants the class names again."""
        key, views = self._last_read
        if key != (texts, encoded):
            views = self.feature_views(encoded).transform(list(texts))
            self._last_read = (texts, encoded), views
        return views

    def views(self, items: Array, wanted: Container[str]) -> dict[str, Matrix]:
        sources = {WORDS: self.rows, TERMS: self.terms, ENCODER: self.encoding}
        return {view: sources[view][items] for view in sources if view in wanted}  # type: ignore[index]

    def under(self, features: Transforms, items: Array) -> Any:
        """Return what these features make of the items, without reading them again if that can be helped."""
        if features is self.features:
            return self.rows[items]
        if isinstance(features, FeatureViews) and features in (
            self._feature_views.get(True),
            FeatureViews(self.features),
        ):
            has = {WORDS: True, TERMS: self.terms is not None, ENCODER: features.encoder is not None}
            return self.views(items, [view for view in has if has[view]])
        return features.transform(take(self.items, items))

    def snippets(self, items: Array, view: View, sizes: Sequence[int]) -> list[Matrix]:
        """Return, for each size, the features of what the view would show of the items."""
        if view.name == First.name and isinstance(self.rows, NgramRows):
            return list(self.rows.prefixes(items, sizes))
        return [self.features.transform([view.cut(self.items[item], size) for item in items]) for size in sizes]

    def features_of(self, queries: Sequence[Query]) -> Matrix:
        """Return the features of what these questions showed."""
        if len(queries) > 1 or not isinstance(self.rows, NgramRows) or not self._is_a_start(queries[0]):
            return self.features.transform([query.text for query in queries])
        rows = self.rows.prefixes(np.array([queries[0].item]), [queries[0].size])[0].copy()
        rows.eliminate_zeros()
        return rows

    def _is_a_start(self, query: Query) -> bool:
        return query.text == First().cut(self.items[query.item], query.size)

    def _fitted_on_all(self) -> tuple[Rows, Rows | None]:
        rows = self.features.fit(list(self.items) if isinstance(self.items, Spool) else self.items)
        return rows, self.features.fitted_terms if isinstance(self.features, Lsa) else None

    def _fitted_on(self, sample: Array) -> tuple[Rows, Rows | None]:
        features, sampled = self.features, partial(SampledRows, self.items, sample)
        rows = sampled(features.fit(beginnings(self.items, sample))[np.arange(len(sample))], features.transform)
        if not isinstance(features, Lsa) or features.fitted_terms is None:
            return rows, None
        return rows, sampled(features.fitted_terms, features.terms_of)

    @cached_property
    def _order(self) -> Array:
        askable = np.flatnonzero(self.item_set.askable)
        return np.random.default_rng(0).permutation(askable if len(askable) else len(self))


def _may_sample(items: ItemSet, features: Featurizer) -> bool:
    return items.kind == "text" and getattr(features, "fits_on_sample", False)
