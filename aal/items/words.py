"""Words as a reader counts them: what sizes, costs and views are measured in."""

from __future__ import annotations

import re

import regex

GAP = " […] "  # Stands for what a snippet leaves out of the middle.
# Scripts without spaces get words of about their usual length: two ideographs, or four Thai-like letters.
IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
RUN_ON_LETTERS = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED = regex.compile(f"[{IDEOGRAPHS}{RUN_ON_LETTERS}]")
_BEYOND_SPACED = re.compile("[^\0-\u0dff]")  # Far quicker to rule out.
WORD = regex.compile(
    rf"(?:[{IDEOGRAPHS}]\p{{M}}*){{1,2}}\p{{P}}*|(?:[{RUN_ON_LETTERS}]\p{{M}}*){{1,4}}"
    rf"|[^\s\x1c-\x1f{IDEOGRAPHS}{RUN_ON_LETTERS}]+"
)


def split_words(text: str) -> list[str]:
    """
    >>> split_words("Two words"), split_words("今天天气很好。")
    (['Two', 'words'], ['今天', '天气', '很好。'])
    """
    return text.split() if _is_spaced(text) else WORD.findall(text)


def count_words(text: str) -> int:
    return len(split_words(text))


def first_words(text: str, count: int) -> str:
    """Return the start of the text, with its own spacing."""
    if _is_spaced(text):
        parts = text.split(None, count)
        return text if len(parts) <= count else text[: -len(parts[-1])].rstrip()
    spans = [word.span() for word in WORD.finditer(text)]
    return text if len(spans) <= count else text[: spans[count][0]].rstrip()


def last_words(text: str, count: int) -> str:
    if _is_spaced(text):
        parts = text.rsplit(None, count)
        return text if len(parts) <= count else text[len(parts[0]) :].lstrip()
    spans = [word.span() for word in WORD.finditer(text)]
    return text if len(spans) <= count else text[spans[-count - 1][1] :].lstrip()


def _is_spaced(text: str) -> bool:
    return text.isascii() or not _BEYOND_SPACED.search(text) or not UNSPACED.search(text)
