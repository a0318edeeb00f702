"""Rank a whole pool of documents by how much each is like the hits, and unlike the rest."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from aal.features.pool import Pool
from aal.features.tfidf import Lsa
from aal.goals.ridge import ridge
from aal.records import ENCODER, TERMS, WORDS, Array
from aal.utils import limits
from aal.utils.spool import batches

COUNTS = "counts"
WEIGHTS = {COUNTS: 0.7, TERMS: 0.7, WORDS: 0.2, ENCODER: 0.25}
# ASReview's settings for its default ranker, which serve a ridge as well.
PENALTY, HITS_OUTWEIGH = 1 / (2 * 0.11), 9.8


class Relevance:
    """A ridge regression on word counts, and on whatever features of the pool are ready."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self._counter = pool, HashingVectorizer(alternate_sign=False, norm=None, dtype=np.float32)
        limits.RANKED.check("The pool", int(pool.words.sum()))
        counts = sparse.vstack([self._counter.transform(batch) for batch in batches(pool.items)], format="csr")
        # A word that one document has cannot lead to another. The first word stays, so that there is always one.
        self._shared = np.union1d(np.flatnonzero(np.bincount(counts.indices) > 1), [0])
        self._weighting, counts = TfidfTransformer(sublinear_tf=True), counts[:, self._shared]
        self._views = {COUNTS: self._weighting.fit(counts).transform(counts, copy=False)}
        if isinstance(pool.features, Lsa) and pool.fitted_on is None:
            self._views |= pool.views(np.arange(len(pool)), [TERMS, WORDS])
        self._encoded, self._rows = 0, _joined(self._views)

    def scores(self, hits: list[int], misses: list[int], description: str, encoded: int) -> Array:
        """The description counts as a hit. `encoded` is the size of the sample that the encoder has read."""
        self._take_in(encoded)
        rows = self._rows[hits + misses]
        if description:
            rows = sparse.vstack([self._read(description), rows], format="csr")
        sought = len(hits) + bool(description)
        if not sought or not (misses or rows.count_nonzero()):
            return np.zeros(len(self.pool))
        if not misses:
            return self._rows @ (np.asarray(rows.mean(axis=0)) - np.asarray(self._rows.mean(axis=0))).ravel()
        is_hit = np.arange(sought + len(misses)) < sought
        weights = np.where(is_hit, HITS_OUTWEIGH / sought, 1 / len(misses))
        return self._rows @ ridge(rows, is_hit, weights / weights.mean(), PENALTY)

    def _take_in(self, encoded: int) -> None:
        if encoded > self._encoded and (encoding := self.pool.encoding):
            items = encoding.order[:encoded]
            places = sparse.csr_array(
                (np.ones(encoded, np.float32), (items, np.arange(encoded))), (len(self.pool), encoded)
            )
            # Embeddings are centred, so zeros say nothing either way about a document that is not encoded yet.
            self._views[ENCODER] = (places @ sparse.csr_array(encoding[items])).sorted_indices()
            self._encoded, self._rows = encoded, _joined(self._views)

    def _read(self, text: str) -> sparse.csr_array:
        views = {COUNTS: self._weighting.transform(self._counter.transform([text])[:, self._shared])}
        if len(self._views) > 1:
            views |= self.pool.feature_views(ENCODER in self._views).transform([text])
        if TERMS in views and not views[TERMS].nnz:  # LSA is centred, so no known word would not be zero.
            views[WORDS] = 0 * views[WORDS]
        return _joined({name: views[name] for name in self._views})


def _joined(views: dict[str, Array]) -> sparse.csr_array:
    blocks = [WEIGHTS[name] * sparse.csr_array(rows) for name, rows in views.items()]
    return sparse.hstack(blocks, format="csr", dtype=np.float32)
