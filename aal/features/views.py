"""Ways to cut a document down to a snippet."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import regex

from aal.items.words import GAP, count_words, first_words, last_words
from aal.protocols import View
from aal.records import WHOLE

SENTENCE_END = regex.compile(r"""[.!?]["')\]]*(?=\s|$)|[。！？।]|\n\s*\n""")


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
