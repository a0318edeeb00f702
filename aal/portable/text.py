"""Tokenisers in plain ONNX operators. A text becomes its characters' codes, and a run of those a hash to look up."""

from __future__ import annotations

import json
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import takewhile
from typing import Any

import numpy as np
import regex
import Stemmer

from aal.features.characters import LENGTHS, CharacterGrams, grams_of
from aal.features.ngrams import Ngrams
from aal.features.tokens import TOKEN, Tokenizer
from aal.items.words import GAP
from aal.portable.graph import INT, Value, unsupported
from aal.utils.digests import digest

WIDTH, MODULUS = 32, 2**40 - 87  # As with a digest, many long words share a hash, so none can be read from it.
FACTORS = np.random.default_rng(0).integers(2**36, 2**37, WIDTH)
GAP_CODE = ord(" ")
BREAK, LETTER, ALONE, MARK = KINDS = range(4)
"""A character parts words, is in one, is a word by itself, or belongs to the one before."""
COMMON = [*range(1, 0x530), *range(0x1E00, 0x2070), *range(0xFF01, 0xFF5F)]
ENDINGS = 60  # The commonest ways in which a word departs from its stem.


def hashed(text: str) -> int:
    """
    >>> hashed("ab") == (97 * FACTORS[0] + 98 * FACTORS[1]) % MODULUS
    np.True_
    """
    return sum(map(int.__mul__, map(ord, text), FACTORS.tolist())) % MODULUS


class Text:
    """One string in the graph, with the documents that its model was fitted on."""

    def __init__(self, value: Value, examples: Iterable[str]) -> None:
        self.value, self.graph, self.examples = value, (graph := value.graph), list(examples)
        padded = graph.StringConcat(graph.StringConcat([" "], value), [" "])
        options = {"mark": 0, "mincharnum": 1, "pad_value": " ", "separators": [""]}
        self.characters = graph.Tokenizer(padded, domain="com.microsoft", **options).shaped(-1)

    def whole(self) -> Value:
        """Return the hash of all but its spaces, whatever their case."""
        codes = self.characters.looked_up({it: ord(it.casefold()[0]) for it in self._alphabet if not it.isspace()})
        return self._hashes(codes.where(codes > 0), [0])[0][-1:]

    def ngrams(self, features: Ngrams) -> Value:
        """Return the column of each n-gram that occurs, and -1 for the unknown ones."""
        graph, is_letter = self.graph, self._words > GAP_CODE
        starts, ends = (
            graph.NonZero(it)[0] for it in (is_letter[1:] & ~is_letter[:-1], is_letter[:-1] & ~is_letter[1:])
        )
        lasts = graph.Min(ends - starts, WIDTH).shaped(-1, 1) - 1
        hashes = graph.GatherElements(self._hashes(self._words, starts + 1), lasts, axis=1).shaped(-1)
        numbers = unigrams = hashes.looked_up(self._spellings(features))
        found, offset = [numbers], len(features.keys[0])
        for order, keys in enumerate(features.keys[1:], start=1):
            heads, lasts = numbers[:-1], unigrams[order:]
            joined = graph.Where(graph.Min(heads, lasts) < 0, -1, heads * len(features.keys[0]) + lasts)
            numbers = joined.looked_up({key: number for number, key in enumerate(keys.tolist())})
            found.append(graph.Where(numbers < 0, -1, numbers + offset))
            offset += len(keys)
        return graph.joined(*found)

    def grams(self, features: CharacterGrams) -> Value:
        known = {gram: features.columns.get(digest(gram)) for word in self._vocabulary for gram in grams_of(word)}
        hashes = self.graph.Gather(
            self._hashes(self._words, self._words.places(), max(LENGTHS)), np.array(LENGTHS) - 1, axis=1
        )
        return hashes.shaped(-1).looked_up(
            {hashed(gram): column for gram, column in known.items() if column is not None}
        )

    def word_pieces(self, tokenizer: Any, prefix: str, most: int, words: int | None) -> Value:
        """Return a BERT model's input. With `words`, a longer document is read at both ends."""
        graph, backend = self.graph, tokenizer.backend_tokenizer
        model = json.loads(backend.to_str())["model"]
        if model["type"] != "WordPiece":
            raise unsupported(f"The encoder's {model['type']} tokenizer", "Save a light model, or a .aal file.")

        def read(character: str) -> tuple[int, int]:
            if not (normal := backend.normalizer.normalize_str(character)):
                return 0, MARK
            parts = backend.pre_tokenizer.pre_tokenize_str(f"a{normal}a")
            return ord(normal.strip()[:1] or " "), {1: LETTER, 2: BREAK}.get(len(parts), ALONE)

        characters = self.characters if words is None else self._ends(words)
        extra = {it for piece in model["vocab"] for it in piece}
        codes = self._spaced(graph.joined([" ", *prefix], characters), read, extra, 4 * 0xFFFD + LETTER)
        inner = model["continuing_subword_prefix"]
        pieces = {
            hashed(piece.removeprefix(inner)) + MODULUS * piece.startswith(inner): number
            for piece, number in model["vocab"].items()
        }
        # The longest piece that starts at each letter, and where the next one then starts.
        is_letter = codes > GAP_CODE
        starts, rank = graph.NonZero(is_letter)[0], graph.CumSum(is_letter.cast(INT), 0)
        is_inner = is_letter[starts - 1].cast(INT).shaped(-1, 1)
        found = (self._hashes(codes, starts) + is_inner * MODULUS).looked_up(pieces)
        lasts = graph.ReduceMax((found >= 0).cast(INT) * np.arange(WIDTH), [1])
        numbers = graph.GatherElements(found, lasts, axis=1).shaped(-1)
        following = graph.joined(rank[starts + lasts.shaped(-1)], graph.Shape(starts))
        chain = graph.constant([0])
        for _ in range(most.bit_length()):
            chain, following = graph.joined(chain, following[chain]), following[following]
        numbers = numbers[chain.where(chain < graph.Shape(starts))[: most - 2]]
        numbers = graph.Where(numbers < 0, tokenizer.unk_token_id, numbers)
        return graph.joined([tokenizer.cls_token_id], numbers, [tokenizer.sep_token_id]).shaped(1, -1)

    @cached_property
    def _vocabulary(self) -> list[str]:
        return Tokenizer(None)(self.examples).stems

    @cached_property
    def _alphabet(self) -> list[str]:
        own = {it for text in self.examples if not text.isascii() for it in text if not "\ud800" <= it <= "\udfff"}
        return sorted({*map(chr, COMMON), *own, *(it.swapcase()[0] for it in own)} - {"\0"})

    @cached_property
    def _words(self) -> Value:
        def read(character: str) -> tuple[int, int]:
            normal = unicodedata.normalize("NFKC", character).lower()[0]
            is_alone = len(TOKEN.findall(normal + "a")) == 2
            kind = (
                BREAK
                if not TOKEN.match(normal)
                else MARK
                if regex.match(r"\p{M}", normal)
                else ALONE
                if is_alone
                else LETTER
            )
            return ord(normal), kind

        return self._spaced(self.characters, read, (), 4 * GAP_CODE + BREAK)

    def _spaced(
        self, characters: Value, read: Callable[[str], tuple[int, int]], extra: Iterable[str], default: int
    ) -> Value:
        """Return the codes, with a space between any two words. `read` gives a character's code, or 0, and its kind."""
        graph, table = self.graph, {it: read(it) for it in sorted({*self._alphabet, *extra})}
        table = {it: (GAP_CODE if kind == BREAK else code, kind) for it, (code, kind) in table.items()}
        found = characters.looked_up({it: 4 * code + kind for it, (code, kind) in table.items()}, default)
        found = found.where(found >= 4)
        kinds = found % 4
        is_alone = kinds.equals(ALONE)
        is_new = is_alone | (graph.joined([False], is_alone[:-1]) & ~kinds.equals(MARK))
        pairs = graph.Concat((is_new.cast(INT) * GAP_CODE).shaped(-1, 1), (found / 4).shaped(-1, 1), axis=1).shaped(-1)
        return pairs.where(pairs > 0)

    def _ends(self, words: int) -> Value:
        graph, characters = self.graph, self.characters
        is_space = characters.looked_up({it: 1 for it in self._alphabet if it.isspace()}) > 0
        number = graph.CumSum((graph.joined([True], is_space[:-1]) & ~is_space).cast(INT), 0)
        total = number[-1:]
        is_first, is_long = (number < words - words // 2 + 1), total > words
        gap = graph.constant(list(GAP)).where(graph.Expand(is_long, [len(GAP)]))
        return graph.joined(
            characters.where(is_first), gap, characters.where(~is_first & (number > total - words // 2))
        )

    def _hashes(self, codes: Value, starts: Any, width: int = WIDTH) -> Value:
        """Return those of the runs of each length from each start, of shape (starts, width)."""
        graph = self.graph
        places = graph.Reshape(starts, [-1, 1]) + np.arange(width)
        # A code of 0 would leave a hash as it is, and let a run seem longer than the text.
        padded = graph.joined(codes, np.full(width, GAP_CODE))
        return graph.CumSum(padded[places] * FACTORS[:width], 1) % MODULUS

    def _spellings(self, features: Ngrams) -> dict[int, int]:
        """Return each known stem's number by the words that have it, also by forms that no example has."""
        words, numbers = self._vocabulary, {stem: number for number, stem in enumerate(features.stems.tolist())}
        if (language := features.tokenizer.stemmer) is None:
            return {hashed(word): numbers[digest(word)] for word in words if digest(word) in numbers}
        stem = Stemmer.Stemmer(language, 0).stemWords
        pairs = [(word, own, _shared(word, own)) for word, own in zip(words, stem(words), strict=True)]
        endings = Counter((own[same:], word[same:]) for word, own, same in pairs).most_common(ENDINGS)
        known = {own: numbers[digest(own)] for _, own, _ in pairs if digest(own) in numbers}
        forms = [own.removesuffix(old) + new for own in known for (old, new), _ in endings if own.endswith(old)]
        words = [*words, *forms]
        return {hashed(word): known[own] for word, own in zip(words, stem(words), strict=True) if own in known}


def _shared(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def hashed_whole(text: str) -> int:
    """As `Text.whole`."""
    return hashed("".join(it.casefold()[0] for it in text if not it.isspace()).ljust(WIDTH))
