"""Runs of letters within words. In a short text they match what stems miss, such as typing slips and compounds."""

from __future__ import annotations

from typing import Self

import numpy as np
from scipy.sparse import csr_array

from aal.features.tokens import Tokenizer
from aal.protocols import State
from aal.records import Array, Items
from aal.utils.digests import digest, digests

LENGTHS = (3, 4, 5)
LONGEST_WORD, FEWEST_DOCUMENTS = 40, 5


class CharacterGrams:
    """Which runs of 3 to 5 characters a document contains. A space marks each end of a word.

    >>> grams = CharacterGrams.found_in(["top up", "topped"])
    >>> grams.transform(["top", "stop", "up"]).sum(axis=1).tolist()
    [3.0, 1.0, 0.0]
    """

    def __init__(self, grams: Array) -> None:
        """Take their digests."""
        self.grams, self.columns = grams, {gram: column for column, gram in enumerate(grams.tolist())}

    @classmethod
    def found_in(cls, items: Items) -> Self:
        """Keep those that are in several documents. They are so short that a rare one's digest would not hide it."""
        grams = np.unique(digests({gram for word in Tokenizer(None)(items).stems for gram in grams_of(word)}))
        documents = np.bincount(cls(grams).transform(items).indices, minlength=len(grams))
        return cls(grams[documents >= np.clip(len(items) // 20, 2, FEWEST_DOCUMENTS)])

    def transform(self, items: Items) -> csr_array:
        tokens = Tokenizer(None)(items)
        pairs = [
            (word, self.columns.get(digest(gram))) for word, text in enumerate(tokens.stems) for gram in grams_of(text)
        ]
        words, columns = np.array([pair for pair in pairs if pair[1] is not None], np.int32).reshape(-1, 2).T
        in_word = csr_array((np.ones(len(words), np.float32), (words, columns)), (len(tokens.stems), len(self.columns)))
        ones = np.ones(len(tokens.stem), np.float32)
        present = csr_array((ones, (tokens.document, tokens.stem)), (len(items), len(tokens.stems))) @ in_word
        present.data[:] = 1
        return present.sorted_indices()

    def state(self) -> State:
        return {"grams": self.grams}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(state["grams"])


def grams_of(word: str) -> set[str]:
    padded = f" {word[:LONGEST_WORD]} "
    return {padded[start : start + length] for length in LENGTHS for start in range(len(padded) - length + 1)}
