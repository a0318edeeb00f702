"""Turn documents into one long array of stem numbers.

The documents are scanned as bytes, many at a time, and each distinct token is stemmed only once.
"""

from __future__ import annotations

import string
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, islice

import numpy as np
import regex
import Stemmer

from aal.features.token_numbers import TokenNumbers
from aal.items.words import IDEOGRAPHS, RUN_ON_LETTERS, split_words
from aal.records import Array
from aal.utils import checks

_UNSPACED = IDEOGRAPHS + RUN_ON_LETTERS
TOKEN = regex.compile(rf"[{_UNSPACED}]\p{{M}}*|[^\W{_UNSPACED}]+|\p{{Emoji_Presentation}}")
BATCH = 64  # Documents. Their arrays stay in the processor's cache.

_IN_TOKENS = (string.ascii_letters + string.digits + "_").encode() + bytes(range(128, 256))
_SPACES = bytes(code for code in range(128) if chr(code).isspace())
_TOKENS_ALONE = bytes(code if code in _IN_TOKENS else ord(" ") for code in range(256)).lower()
_IS_SPACE = bytes(code in _SPACES for code in range(256))


@dataclass(frozen=True)
class Tokens:
    stems: list[str]
    """The distinct stems."""
    stem: Array
    """For each token in reading order, its index into `stems`."""
    document: Array
    word: Array
    """For each token, the number of the word that it is in, from 1 in each document."""

    def of(self, first: int, end: int) -> Tokens:
        """Return those of a range of documents, which are numbered from 0."""
        span = slice(*self.document.searchsorted(np.array([first, end], np.int32)))
        return Tokens(self.stems, self.stem[span], self.document[span] - first, self.word[span])


class Tokenizer:
    """Lower-case runs of letters and digits, stemmed. In scripts without spaces each character is a token."""

    def __init__(self, stemmer: str | None) -> None:
        self.stemmer = None if stemmer in (None, "none") else stemmer
        if self.stemmer is not None:
            checks.one_of("features.stemmer", stemmer, ("none", *Stemmer.algorithms()))

    def __call__(self, texts: Iterable[str]) -> Tokens:
        numbers, remaining = TokenNumbers(), map(_as_bytes, texts)
        parts = [(np.zeros(0, np.int32),) * 3]
        for first in count(0, BATCH):
            if not (batch := list(islice(remaining, BATCH))):
                break
            parts.append(_scan(batch, first, numbers))
        token, document, word = map(np.concatenate, zip(*parts, strict=True))

        distinct = [token.decode() for token in numbers.numbers]
        stemmed = Stemmer.Stemmer(self.stemmer, 0).stemWords(distinct) if self.stemmer else distinct
        stems = {stem: number for number, stem in enumerate(dict.fromkeys(stemmed))}
        return Tokens(list(stems), np.array([stems[stem] for stem in stemmed], np.int32)[token], document, word)


def _scan(documents: list[bytes], first: int, numbers: TokenNumbers) -> tuple[Array, Array, Array]:
    """Return the number of each token, of its document and of its word."""
    text = b" ".join([b"", *documents, b""])
    tokens_alone = text.translate(_TOKENS_ALONE)
    is_gap, is_space = np.frombuffer(tokens_alone, np.uint8) == ord(" "), np.frombuffer(text.translate(_IS_SPACE), bool)
    starts, ends = (np.flatnonzero(is_gap[:-1] != is_gap[1:]) + 1).reshape(-1, 2).T
    words_begun = np.cumsum(is_space[:-1] > is_space[1:], dtype=np.int32)
    edges = np.cumsum([0, *(len(document) + 1 for document in documents)])
    counts = np.diff(starts.searchsorted(edges))
    word = words_begun[starts - 1] - np.repeat(np.where(edges[:-1], words_begun[edges[:-1] - 1], 0), counts)
    document = np.repeat(np.arange(first, first + len(documents), dtype=np.int32), counts)
    return numbers(tokens_alone, starts, ends), document, word


def _as_bytes(text: str) -> bytes:
    """Return UTF-8 with the same words and tokens, in which only ASCII divides them."""
    if not text.isascii():
        text = " ".join([word if word.isascii() else _marked(word) for word in split_words(text)])
    return text.encode()


@lru_cache(maxsize=100_000)
def _marked(word: str) -> str:
    return "-".join(TOKEN.findall(unicodedata.normalize("NFKC", word).lower())) or "-"
