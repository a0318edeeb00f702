"""Which items of a pool are alike: by their meaning where the encoder has read them, and otherwise by their words."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array, issparse

from aal.features.tfidf import unit_length
from aal.records import Array

if TYPE_CHECKING:
    from aal.features.pool import Pool

MOST_ITEMS, MOST_PHOTOS = 200_000, 1_000  # Of a larger pool, a random sample is searched.
MEANING = 0.7  # The encoder's share of a similarity.
WIDTH = 512  # Sparse features are folded into so many columns.


class Neighbours:
    """Its methods are slow at first, and any thread may call them."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self._lock = pool, threading.Lock()
        order = np.random.default_rng(0).permutation(len(pool))  # That in which an encoder reads them.
        self.items = order[pool.item_set.askable[order]][: MOST_ITEMS if pool.lazy_rows is None else MOST_PHOTOS]
        self._words: Array | None = None
        self._meanings = np.zeros((0, 0), np.float32)

    def views(self) -> tuple[Array, Array]:
        """Return unit rows: for all `items` by their words, and for the first of them by their meaning."""
        with self._lock:
            if self._words is None:
                ordered, places = np.unique(self.items, return_inverse=True)  # As on disk.
                self._words = np.concatenate(list(map(self._words_of, self.pool.in_parts(ordered))))[places]
            if (encoding := self.pool.encoding) and (count := encoding.ready(())) > len(self._meanings):
                self._meanings = encoding[self.items[:count]]
            return self._words, self._meanings

    def similarities(self, item: int, among: Array | None = None) -> Array:
        """Return the cosines with a few items, or with all `items`."""
        (words, meanings), one, encoding = self.views(), np.array([item]), self.pool.encoding
        if among is not None:
            words, meanings = self._words_of(among), encoding[among] if encoding and len(meanings) else meanings[:0]
        found = words @ self._words_of(one)[0]
        if encoding and len(meanings):
            found[: len(meanings)] += MEANING * (meanings @ encoding[one][0] - found[: len(meanings)])
        return found

    def nearest(self, item: int, among: Array | None = None, shortlist: int = 50) -> Array:
        """Return the other items, the nearest first. Of those `among`, the encoder reads only a shortlist."""
        if among is None:
            order = self.items[np.argsort(-self.similarities(item), kind="stable")]
            return order[order != item]
        if not len(among := among[among != item]):
            return among
        among = among[np.argsort(-self._words_of(among) @ self._words_of(np.array([item]))[0])[:shortlist]]
        return among[np.argsort(-self.similarities(item, among), kind="stable")]

    def _words_of(self, items: Array) -> Array:
        rows = self.pool.rows[items]
        if issparse(rows):
            rng, width = np.random.default_rng(0), rows.shape[1]
            signs = rng.choice([-1.0, 1.0], width), (np.arange(width), rng.integers(WIDTH, size=width))
            rows = (rows @ csr_array(signs, (width, WIDTH))).toarray()
        return unit_length(np.asarray(rows, np.float32))
