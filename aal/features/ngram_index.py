"""Number n-grams and find them in documents, by sorting integers instead of hashing strings.

A unigram's key is its stem's number. A longer n-gram's key joins the numbers of its head and of its last token.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from aal.features.tokens import Tokens
from aal.records import Array

UNKNOWN = -1

Vocabulary = Callable[[int, Array, Array], Array]
"""Given an order from 0, the keys that occur and their document counts, returns the sorted keys that are features."""


def find_ngrams(tokens: Tokens, stem_keys: Array, documents: int, longest: int, vocabulary: Vocabulary) -> csr_array:
    """Return a matrix of documents by n-grams. A value is the number of the word in which the n-gram first ends."""
    rows, columns, words = [], [], []
    width = unigrams = 0
    unigram = ngram = np.empty(0, dtype=np.int32)  # The number of the n-gram that ends at each token.
    for order in range(longest):
        if order == 0:
            ends = np.flatnonzero(stem_keys[tokens.stem] != UNKNOWN)
            keys = stem_keys[tokens.stem[ends]].astype(np.int64)
        else:
            known = (ngram[:-1] != UNKNOWN) & (unigram[1:] != UNKNOWN)
            ends = np.flatnonzero(known & (tokens.document[:-1] == tokens.document[1:])) + 1
            keys = ngram[ends - 1].astype(np.int64) * unigrams + unigram[ends]
        keys, ends = _sorted_by_key(keys, ends, len(tokens.stem))
        document = tokens.document[ends]
        new_key = _changes(keys)
        first_in_document = new_key | _changes(document)
        distinct = keys[new_key]
        group = np.cumsum(new_key, dtype=np.int32) - 1
        kept = vocabulary(order, distinct, np.bincount(group[first_in_document], minlength=len(distinct)))
        number = _positions(kept, distinct)[group]

        entries = first_in_document & (number != UNKNOWN)
        rows.append(document[entries])
        columns.append(number[entries] + width)
        words.append(tokens.word[ends[entries]])
        ngram = np.full(len(tokens.stem), UNKNOWN, dtype=np.int32)
        ngram[ends] = number
        width += len(kept)
        if order == 0:
            unigram, unigrams = ngram, len(kept)
    return csr_array((np.concatenate(words), (np.concatenate(rows), np.concatenate(columns))), (documents, width))


def _sorted_by_key(keys: Array, ends: Array, tokens: int) -> tuple[Array, Array]:
    """Sort by key, then by place. Packing both into one integer is several times faster than argsort."""
    bits = tokens.bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(keys, kind="stable")
        return keys[order], ends[order]
    keys <<= bits
    keys |= ends
    keys.sort()
    ends = (keys & ((1 << bits) - 1)).astype(np.int32)
    keys >>= bits
    return keys, ends


def _changes(values: Array) -> Array:
    changed = np.ones(len(values), dtype=bool)
    changed[1:] = values[1:] != values[:-1]
    return changed


def _positions(known: Array, keys: Array) -> Array:
    if not len(known):
        return np.full(len(keys), UNKNOWN, dtype=np.int32)
    places = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return np.where(known[places] == keys, places, UNKNOWN).astype(np.int32)
