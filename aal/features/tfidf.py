"""Weighted words, and their main directions (latent semantic analysis). Neither needs a download."""

from __future__ import annotations

import copy
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array, hstack

from aal.features.characters import CharacterGrams
from aal.features.ngrams import DOCUMENTS_WORTH_CACHING, Ngrams
from aal.items.words import count_words
from aal.protocols import State
from aal.records import Array, Items, Kind
from aal.storage.cache import cached, fingerprint
from aal.utils import checks

MOST_DOCUMENTS = 30_000  # A sample of this size finds the same directions, so the cost stops growing with the pool.
LEAST_KEPT = 0.05  # So that the documents of a tiny pool can still be told apart.
LIGHT_VALUES = 2_500_000  # In half precision, 5 MB of directions.


class Tfidf:
    """The commonest n-grams, weighted by their rarity, with each document scaled to unit length.

    Where most documents have at most `short` words, runs of characters count among the n-grams.
    """

    reads: ClassVar[tuple[Kind, ...]] = ("text",)
    fits_on_sample: ClassVar[bool] = True

    def __init__(self, longest: int = 2, stemmer: str | None = "porter", terms: int = 50_000, short: int = 0) -> None:
        self.ngrams = Ngrams(longest, min_documents=2, stemmer=stemmer)
        self.terms = checks.whole_number("features.terms", terms)
        self.short = checks.whole_number("features.short", short, least=0)
        self.characters: CharacterGrams | None = None
        self.columns: Array = np.zeros(0, dtype=np.int64)
        self.idf: Array = np.zeros(0, dtype=np.float32)

    def fit(self, items: Items) -> csr_array:
        sample = items[:: len(items) // MOST_DOCUMENTS + 1]
        lengths = (
            [count_words(text) for text in sample[:: len(sample) // 500 + 1] if text.strip()] if self.short else []
        )
        self.characters = CharacterGrams.found_in(sample) if lengths and np.median(lengths) <= self.short else None
        present = self._with_characters(self.ngrams.fit(items)[np.arange(len(items))], items)
        documents = np.bincount(present.indices, minlength=present.shape[1])
        self.columns = np.sort(np.argsort(-documents, kind="stable")[: self.terms])
        self.idf = (1 + np.log((1 + len(items)) / (1 + documents[self.columns]))).astype(np.float32)
        return self._weighted(present)

    def transform(self, items: Items) -> csr_array:
        return self._weighted(self._with_characters(self.ngrams.transform(items), items))

    def light(self) -> Self:
        """Return the same features, less the longest n-grams that no column uses."""
        other, *shorter, longest = copy.copy(self), *self.ngrams.keys
        start = sum(map(len, shorter))
        unused = np.setdiff1d(np.arange(start, start + len(longest)), self.columns) if shorter else longest[:0]
        other.ngrams = copy.copy(self.ngrams)
        other.ngrams.keys = [*shorter, np.delete(longest, unused - start)]
        other.columns = self.columns - unused.searchsorted(self.columns)
        return other

    def state(self) -> State:
        return {"ngrams": self.ngrams, "characters": self.characters, "columns": self.columns, "idf": self.idf}

    @classmethod
    def from_state(cls, state: State) -> Self:
        features = cls()
        features.ngrams, features.columns, features.idf = state["ngrams"], state["columns"], state["idf"]
        features.characters = state["characters"]
        return features

    def _with_characters(self, present: csr_array, items: Items) -> csr_array:
        return present if self.characters is None else hstack([present, self.characters.transform(items)], format="csr")

    def _weighted(self, present: csr_array) -> csr_array:
        """As TfidfTransformer, whose import would nearly double the time that a saved model takes to start."""
        rows = present[:, self.columns]
        lengths = np.sqrt(rows @ self.idf**2)
        rows.data = self.idf[rows.indices] / np.repeat(lengths, np.diff(rows.indptr))
        return rows


class Lsa:
    """TF-IDF projected on its main directions, centred, with each document scaled to unit length.

    A document that helped to find a direction scores higher on it than a new one would, by 1/σ² of its score. In a
    small pool that drowns what documents share, so it is taken off: each document is placed as if it had been left out.

    Args:
        dimensions: How many directions are kept.
        longest: The most words in an n-gram.
        stemmer: "porter" for English, a Snowball language such as "german", or "none".
        terms: How many n-grams are kept, the commonest first.
        short: Where most documents have at most this many words, runs of characters count as terms too.
    """

    reads: ClassVar[tuple[Kind, ...]] = ("text",)
    fits_on_sample: ClassVar[bool] = True

    def __init__(
        self,
        dimensions: int = 200,
        longest: int = 2,
        stemmer: str | None = "porter",
        terms: int = 50_000,
        short: int = 0,
    ) -> None:
        self.dimensions = checks.whole_number("features.dimensions", dimensions)
        self.tfidf = Tfidf(longest, stemmer, terms, short)
        self.directions: Array = np.zeros((0, 1), dtype=np.float32)
        self.directed: Array | None = None
        """In a light copy, the terms that `directions` has rows for."""
        self.centre: Array = np.zeros(1, dtype=np.float32)
        self.kept: Array = np.ones(1, dtype=np.float32)
        """1 - 1/σ² for each direction."""
        self.signatures: Array = np.zeros(0, dtype=np.int64)
        """Of the documents that the directions were found from."""
        self.fitted_terms: csr_array | None = None
        """The fitted documents' TF-IDF, for self-training."""

    def fit(self, items: Items) -> Array:
        terms = self.fitted_terms = self.tfidf.fit(items)
        if len(items) < DOCUMENTS_WORTH_CACHING:
            found = self._decompose(terms)
        else:
            key = fingerprint(terms.data, terms.indices, terms.indptr, self.dimensions, LEAST_KEPT)
            found = cached("lsa", key, lambda: self._decompose(terms))
        self._adopt(found)
        return self.project(terms)

    def transform(self, items: Items) -> Array:
        return self.project(self.tfidf.transform(items))

    def terms_of(self, items: Items) -> csr_array:
        return self.tfidf.transform(items)

    def light(self) -> Self:
        """Return features that are nearly the same, from the commonest terms' directions in half precision."""
        if self.directed is not None:
            return self
        other = copy.copy(self)
        other.directed = np.sort(np.argsort(self.tfidf.idf, kind="stable")[: LIGHT_VALUES // len(self.centre)])
        other.directions = self.directions[other.directed].astype(np.float16)
        other.tfidf = self.tfidf.light()
        return other

    def state(self) -> State:
        found = {"directions": self.directions, "centre": self.centre, "kept": self.kept, "signatures": self.signatures}
        return {"tfidf": self.tfidf, "directed": self.directed, **found}

    @classmethod
    def from_state(cls, state: State) -> Self:
        features = cls()
        features.tfidf, features.directed = state["tfidf"], state["directed"]
        features._adopt(state)
        return features

    def _adopt(self, found: State) -> None:
        self.directions, self.centre = found["directions"], found["centre"]
        self.kept, self.signatures = found["kept"], found["signatures"]

    def _decompose(self, terms: csr_array) -> State:
        from sklearn.utils.extmath import randomized_svd

        sample = terms[np.sort(np.random.default_rng(0).permutation(terms.shape[0])[:MOST_DOCUMENTS])]
        strengths, rows = np.ones(1), np.zeros((1, terms.shape[1]))
        if terms.nnz:
            _, strengths, rows = randomized_svd(sample, min(self.dimensions, *sample.shape), n_iter=4, random_state=0)
        directions = np.ascontiguousarray(rows.T, dtype=np.float32)
        return {
            "directions": directions,
            "centre": terms.mean(axis=0).astype(np.float32) @ directions,
            "kept": np.maximum(1 - 1 / np.maximum(strengths, 1) ** 2, LEAST_KEPT).astype(np.float32),
            "signatures": np.unique(_signatures(sample)),
        }

    def project(self, terms: csr_array) -> Array:
        used = terms if self.directed is None else terms[:, self.directed]
        scores, signatures = used @ self.directions.astype(np.float32, copy=False) - self.centre, _signatures(terms)
        was_fitted = self.signatures.searchsorted(signatures, "right") > self.signatures.searchsorted(signatures)
        scores[was_fitted] *= self.kept
        return unit_length(scores)


def _signatures(terms: csr_array) -> Array:
    """Return a number for each row's set of terms. It is exact in integers, so that every machine agrees."""
    totals = np.append(0, np.cumsum((terms.indices.astype(np.int64) + 1) ** 3))
    return np.diff(totals[terms.indptr])


def unit_length(rows: Array) -> Array:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
