"""A leading apostrophe keeps a spreadsheet from running a cell of a CSV file as a formula."""

from __future__ import annotations

import re

from aal.io.numbers import is_number

# A text that has the apostrophe of its own gets a second, so that taking one off gives every text back.
FORMULA = re.compile(r"'*(?=[\t\r]|\s*[=+\-@])")


def inert(text: str) -> str:
    """
    >>> inert("=1+1"), inert("'=1+1"), inert("-1"), inert("'tis")
    ("'=1+1", "''=1+1", '-1', "'tis")
    """
    return f"'{text}" if _needs_one(text) else text


def as_it_was(text: str) -> str:
    return text[1:] if text.startswith("'") and _needs_one(text) else text


def _needs_one(text: str) -> bool:
    return bool((found := FORMULA.match(text)) and len(rest := text[found.end() :]) > 1 and not is_number(rest))
