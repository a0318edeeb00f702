"""Ways to cut a document down to a snippet."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import ClassVar

import numpy as np
import regex

from aal.items.words import GAP, count_words, first_words, last_words, split_words
from aal.protocols import View
from aal.records import WHOLE, Array
from aal.utils import checks

SENTENCE_END = regex.compile(r"""[.!?]["')\]]*(?=\s|$)|[。！？।]|\n\s*\n""")
CLAUSE_END = regex.compile(r"[,;:](?=\s)|[，；、]")
MOST_CHARACTERS = 30_000  # Of a longer document, a passage is taken from the start.


class First:
    name: ClassVar[str] = "first"

    def cut(self, text: str, size: int) -> str:
        return first_words(text, size)


class Last:
    name: ClassVar[str] = "last"

    def cut(self, text: str, size: int) -> str:
        return last_words(text, size)


class Ends:
    """
    >>> Ends().cut("one two three four five six", 3)
    'one two […] six'
    """

    name: ClassVar[str] = "ends"

    def cut(self, text: str, size: int) -> str:
        if count_words(text) <= size:
            return text
        return first_words(text, size - size // 2) + GAP + last_words(text, size // 2)


class Sentences:
    """The first words, up to the sentence end that is nearest to the size, if one is within half the size of it.

    >>> Sentences().cut("It broke at once. I want my money back today.", 5)
    'It broke at once.'
    """

    name: ClassVar[str] = "sentences"

    def cut(self, text: str, size: int) -> str:
        plain = first_words(text, size)
        if plain == text:
            return text
        reach = first_words(text, size + size // 2)
        starts = [reach[: end.end()].rstrip() for end in SENTENCE_END.finditer(reach)]
        near = [start for start in starts if 2 * count_words(start) >= size]
        return min(near, key=lambda start: abs(count_words(start) - size), default=plain)


@dataclass(frozen=True)
class Passage:
    """The sentences that say most, in their own order, with a mark for what lies between.

    Args:
        longest: A sentence of more words is taken in parts.
        opening: The factor on the worth of a document's first sentence, which is often its subject.
        relevance: Gives each of a document's sentences its worth. `PoolState.informed` supplies it, and without it the
            passage is the first sentences.

    >>> Passage(relevance=lambda parts: np.array(["refund" in it for it in parts])).cut("Hi. Ok. A refund now. Bye.", 4)
    'Hi. […] A refund now.'
    """

    name: ClassVar[str] = "passage"
    longest: int = 16
    opening: float = 3.0
    relevance: Callable[[list[str]], Array] | None = None

    def __post_init__(self) -> None:
        checks.whole_number("view.longest", self.longest, least=2)
        checks.positive("view.opening", self.opening)

    def cut(self, text: str, size: int) -> str:
        if first_words(text, size) == text or self.relevance is None:
            return Sentences().cut(text, size)
        parts, words = _counted_parts(text[:MOST_CHARACTERS], min(self.longest, 2 * size))
        worth = self.relevance(parts) + 1e-9
        worth[0] *= self.opening
        order = np.argsort(-worth / (words + 3), kind="stable")  # A break takes a moment too.
        chosen = np.sort(order[: max(1, int((words[order].cumsum() - words[order] / 2 <= size).sum()))])
        runs = np.split(chosen, np.flatnonzero(np.diff(chosen) > 1) + 1)
        if len(chosen) == len(parts) and len(text) <= MOST_CHARACTERS:
            return text
        return GAP.join("".join(parts[run[0] : run[-1] + 1]).strip() for run in runs)

    @classmethod
    def around(cls, shown: str) -> Passage:
        """Return the view that has an earlier passage, and what lies nearest to it."""

        def nearness(parts: list[str]) -> Array:
            runs = shown.split(GAP)
            places = [n for n, it in enumerate(parts) if any(it.strip() in run or run in it for run in runs)]
            distances = np.abs(np.arange(len(parts))[:, None] - (places or [0])).min(axis=1)
            return (np.array(list(map(count_words, parts))) + 3) / (1 + distances)

        return cls(opening=1.0, relevance=nearness)


@lru_cache(maxsize=2)  # A document is cut to each size in turn.
def _counted_parts(text: str, longest: int) -> tuple[list[str], Array]:
    parts = _parts(text, longest) or [text]
    return parts, np.array(list(map(count_words, parts)))


def _parts(text: str, longest: int, ends: tuple[regex.Pattern, ...] = (SENTENCE_END, CLAUSE_END)) -> list[str]:
    """Cut a text at its sentences' ends, a long sentence at its clauses' ends, and a long clause in the middle."""
    if (count := count_words(text)) <= longest and len(ends) < 2:
        return [text]
    cuts = [end.end() for end in ends[0].finditer(text)] if ends else [len(first_words(text, count // 2))]
    parts: list[str] = []
    for start, end in pairwise([0, *cuts, len(text)]):
        if split_words(part := text[start:end]):
            parts += _parts(part, longest, ends[1:])
        elif parts:
            parts[-1] += part
    return parts


class Whole:
    name: ClassVar[str] = WHOLE

    def cut(self, text: str, size: int) -> str:
        return text


@dataclass(frozen=True)
class AnyOf:
    """Several views, among which the strategy chooses.

    Args:
        views: The ways of cutting a document that may be used.
    """

    views: list[View]


def views_in(view: View | AnyOf) -> list[View]:
    return list(view.views) if isinstance(view, AnyOf) else [view]


BUILT_IN: dict[str, View] = {"first": First(), "last": Last(), "ends": Ends(), "sentences": Sentences()}
