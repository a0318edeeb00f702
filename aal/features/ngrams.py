"""The features of "Anytime Active Learning": which stemmed n-grams a document contains."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from aal.features.ngram_index import UNKNOWN, find_ngrams
from aal.features.tokens import Tokenizer
from aal.protocols import State
from aal.records import Array, Items, Kind
from aal.storage.cache import cached, fingerprint
from aal.utils import checks
from aal.utils.digests import digest, digests

DOCUMENTS_PER_REQUIRED_USE = 20  # A small pool lowers the minimum, or it would have no features.
DOCUMENTS_WORTH_CACHING = 1_000
CACHE_VERSION = 3
DOCUMENTS_AT_ONCE = 1_000  # Their arrays stay in the processor's cache.


class NgramRows:
    """The fitted documents' features, from which those of any prefix follow without tokenising again."""

    def __init__(self, first_seen: csr_array) -> None:
        self.first_seen = first_seen
        self._starts = 0, first_seen[:0]
        """A number of words, and the entries that lie within it. Snippets need a fraction of them all."""

    def __getitem__(self, items: Array) -> csr_array:
        return _binary(self.first_seen[items])

    def prefixes(self, items: Array, sizes: Sequence[int]) -> list[csr_array]:
        """Return, for each size, the features of the items' first words."""
        if (longest := max(sizes)) > self._starts[0]:
            kept = np.flatnonzero(self.first_seen.data <= longest)
            ends = kept.searchsorted(self.first_seen.indptr).astype(self.first_seen.indptr.dtype)
            entries = self.first_seen.data[kept], self.first_seen.indices[kept], ends
            self._starts = longest, csr_array(entries, self.first_seen.shape)
        rows = self._starts[1][items]
        return [with_values(rows, (rows.data <= size).astype(np.float32)) for size in sizes]


class Ngrams:
    """Binary n-grams of stems.

    Args:
        longest: The most tokens in an n-gram.
        min_documents: In how many of the fitted documents an n-gram must occur. A small pool lowers it.
        stemmer: A Snowball stemmer, such as "porter" or "german", or None.

    >>> Ngrams(longest=2).fit(["Cats purr", "A cat purred"])[np.arange(2)].sum(axis=1).tolist()
    [3.0, 5.0]
    """

    reads: ClassVar[tuple[Kind, ...]] = ("text",)
    fits_on_sample: ClassVar[bool] = True

    def __init__(self, longest: int = 3, min_documents: int = 5, stemmer: str | None = "porter") -> None:
        self.longest = checks.whole_number("features.longest", longest)
        self.min_documents = checks.whole_number("features.min_documents", min_documents)
        self.tokenizer = Tokenizer(stemmer)
        self._adopt(np.zeros(0, np.int64), [np.empty(0, dtype=np.int64)] * longest)

    def fit(self, items: Items) -> NgramRows:
        if len(items) < DOCUMENTS_WORTH_CACHING:
            fitted = self._learn(items)
        else:
            fitted = cached("ngrams", fingerprint(items, self._settings(), CACHE_VERSION), lambda: self._learn(items))
        self._adopt(fitted["stems"], fitted["keys"])
        shape = (len(items), sum(map(len, self.keys)))
        return NgramRows(csr_array((fitted["words"], fitted["indices"], fitted["indptr"]), shape))

    def transform(self, items: Items) -> csr_array:
        tokens = self.tokenizer(items)
        stem_keys = np.array([self._numbers.get(digest(stem), UNKNOWN) for stem in tokens.stems], dtype=np.int32)
        edges = [*range(0, max(1, len(items)), DOCUMENTS_AT_ONCE), len(items)]
        parts = [
            find_ngrams(tokens.of(first, end), stem_keys, end - first, self.longest, lambda order, *_: self.keys[order])
            for first, end in pairwise(edges)
        ]
        return _binary(parts[0] if len(parts) == 1 else vstack(parts, format="csr"))

    def transform_cached(self, items: Items) -> csr_array:
        """For documents that many runs transform, such as a test set."""
        if len(items) < DOCUMENTS_WORTH_CACHING:
            return self.transform(items)

        def positions() -> State:
            rows = self.transform(items)
            return {"indices": rows.indices, "indptr": rows.indptr}

        found = cached("ngrams", fingerprint(items, self.stems, *self.keys, self._settings()), positions)
        values, shape = np.ones(len(found["indices"]), dtype=np.float32), (len(items), sum(map(len, self.keys)))
        return csr_array((values, found["indices"], found["indptr"]), shape)

    def state(self) -> State:
        return {"settings": self._settings(), "stems": self.stems, "keys": self.keys}

    @classmethod
    def from_state(cls, state: State) -> Self:
        features = cls(**state["settings"])
        features._adopt(state["stems"], state["keys"])
        return features

    def _learn(self, items: Items) -> State:
        least = min(self.min_documents, max(1, len(items) // DOCUMENTS_PER_REQUIRED_USE))
        keys: list[Array] = []

        def frequent(order: int, found: Array, documents: Array) -> Array:
            keys.append(found[documents >= least])
            return keys[-1]

        tokens = self.tokenizer(items)
        # In the order of their digests, since that of their first appearance would spell out the first documents.
        stems, numbers = np.unique(digests(tokens.stems), return_inverse=True)
        matrix = find_ngrams(tokens, numbers.astype(np.int32), len(items), self.longest, frequent)
        return {
            "stems": stems[keys[0]],
            "keys": [np.arange(len(keys[0])), *keys[1:]],
            "words": matrix.data,
            "indices": matrix.indices,
            "indptr": matrix.indptr,
        }

    def _adopt(self, stems: Array, keys: list[Array]) -> None:
        self.stems, self.keys = stems, keys
        self._numbers = {stem: number for number, stem in enumerate(stems.tolist())}

    def _settings(self) -> State:
        return {"longest": self.longest, "min_documents": self.min_documents, "stemmer": self.tokenizer.stemmer}


def _binary(rows: csr_array) -> csr_array:
    return with_values(rows, np.ones(rows.nnz, dtype=np.float32))


def with_values(rows: csr_array, values: Array) -> csr_array:
    changed = copy.copy(rows)  # Shares the indices, which a new matrix would check and copy.
    changed.data = values
    return changed
