"""Turn documents into one long array of stem numbers. Each distinct word is tokenised and stemmed only once."""

from __future__ import annotations

import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
import regex
import Stemmer

from aal import checks
from aal.items.words import IDEOGRAPHS, RUN_ON_LETTERS, split_words
from aal.records import Array

_UNSPACED = IDEOGRAPHS + RUN_ON_LETTERS
TOKEN = regex.compile(rf"[{_UNSPACED}]\p{{M}}*|[^\W{_UNSPACED}]+|\p{{Emoji_Presentation}}")


@dataclass(frozen=True)
class Tokens:
    stems: list[str]
    """The distinct stems."""
    stem: Array
    """For each token in reading order, its index into `stems`."""
    document: Array
    word: Array
    """For each token, the number of the word that it is in, from 1 in each document."""


class Tokenizer:
    """Lower-case runs of letters and digits, stemmed. In scripts without spaces each character is a token."""

    def __init__(self, stemmer: str | None) -> None:
        self.stemmer = None if stemmer in (None, "none") else stemmer
        if self.stemmer is not None:
            checks.one_of("features.stemmer", stemmer, ("none", *Stemmer.algorithms()))

    def __call__(self, texts: Iterable[str]) -> Tokens:
        words, word_ids, lengths = _number(map(split_words, texts))
        tokens, token_ids, tokens_in_word = _number(map(_tokens_of, words))
        stemmed = Stemmer.Stemmer(self.stemmer, 0).stemWords(tokens) if self.stemmer else tokens
        stems, stem_ids, _ = _number([stemmed])

        repeats = tokens_in_word[word_ids]
        first_token = (np.cumsum(tokens_in_word, dtype=np.int32) - tokens_in_word)[word_ids]
        return Tokens(
            stems,
            stem=stem_ids[token_ids][np.repeat(first_token, repeats) + _ranks(repeats)],
            document=np.repeat(np.repeat(np.arange(len(lengths), dtype=np.int32), lengths), repeats),
            word=np.repeat(_ranks(lengths) + 1, repeats),
        )


def _tokens_of(word: str) -> list[str]:
    if word.isascii() and word.isalnum():
        return [word.lower()]
    return TOKEN.findall(unicodedata.normalize("NFKC", word).lower())


def _number(groups: Iterable[list[str]]) -> tuple[list[str], Array, Array]:
    """Return the distinct strings, each string's number, and each group's length."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    lengths = array("i")

    def measured(group: list[str]) -> list[str]:
        lengths.append(len(group))
        return group

    ids = np.fromiter(map(numbers.__getitem__, chain.from_iterable(map(measured, groups))), dtype=np.int32)
    return list(numbers), ids, np.array(lengths, dtype=np.int32)


def _ranks(lengths: Array) -> Array:
    """Count from 0 within each group: [2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum(), dtype=np.int32) - np.repeat(np.cumsum(lengths, dtype=np.int32) - lengths, lengths)
