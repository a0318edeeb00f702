"""What a column of a mixed row holds, going by its cells."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from statistics import median
from typing import Any, Literal, TypeAlias

from aal.io.names import ID_NAME
from aal.io.numbers import is_blank, parse
from aal.items.words import count_words

Role: TypeAlias = Literal["number", "date", "text", "category"]

SAMPLE, NEARLY_ALL = 500, 0.9
MOST_CODES = 20  # Digits in quotes are codes, unless they take more values than this.
DATE = re.compile(r"(\d{1,4})([-/.])(\d{1,2})\2\d{1,4}\b|(?=.*\b\d{4}\b)(?=.*[A-Za-z]{3})[\w ,.:-]{8,35}$")


def role_of(cells: Sequence[Any]) -> Role:
    """
    >>> role_of([1.5, None]), role_of(["31/12/2024", "1/1/2025"]), role_of(["NL", "DE", "NL"])
    ('number', 'date', 'category')
    """
    present = [cell for cell in cells if not is_blank(cell)]
    words = [cell for cell in present if isinstance(cell, str)]
    if present and (not words or (len(set(words)) > MOST_CODES and all(parse(it, ".") is not None for it in words))):
        return "number"
    sample = words[:: 1 + len(words) // SAMPLE]
    if sum(date_in(cell, False) is not None for cell in sample) > NEARLY_ALL * len(sample):
        return "date"
    is_varied = len(set(sample)) > min(len(sample) / 2, 100)
    return "text" if is_varied and median(map(count_words, sample)) >= 3 else "category"


def are_ids(name: Any, cells: Iterable[Any]) -> bool:
    """Whether a column's values only name something, so that a greater one is no more of anything.

    >>> are_ids("customer_id", [17, "18"]), are_ids("paid", [17, 18]), are_ids("ppm_NO", [0.4, 2])
    (True, False, False)
    """
    numbers = (number_in(cell) for cell in cells if not is_blank(cell))
    return bool(ID_NAME.search(str(name))) and all(it is None or it != it or it % 1 == 0 for it in numbers)


def number_in(cell: Any) -> float | None:
    """Return NaN for a missing value, and None for what is no number."""
    return math.nan if cell is None else parse(cell, ".")


def date_order(cells: Iterable[Any]) -> Literal["day", "month", "either"] | None:
    """Return what comes first, as the whole column shows it, or None if no date starts with either."""
    found = [
        match for cell in set(map(str, cells)) if (match := DATE.match(cell.strip())) and 0 < len(match[1] or "") < 3
    ]
    days, months = (sum(int(match[place]) > 12 for match in found) for place in (1, 3))
    return "day" if days > months else "month" if months else "either" if found else None


def puts_day_first(cells: Iterable[Any]) -> bool:
    """Where no date settles it, points mean that the day comes first, and slashes that the month does."""
    order = date_order(cells := set(map(str, cells)))
    return order == "day" or (order == "either" and any("." in cell.strip()[:3] for cell in cells))


def date_in(cell: Any, day_first: bool) -> datetime | None:
    """Return the time on the wall, whatever its zone."""
    from dateutil import parser

    if not isinstance(cell, str) or not (match := DATE.match(cell := cell.strip())):
        return None
    with suppress(ValueError):
        return datetime.fromisoformat(cell).replace(tzinfo=None)
    with suppress(ValueError, OverflowError):
        day_first = day_first and len(match[1] or "") < 3
        return parser.parse(cell, default=datetime(2000, 1, 1), dayfirst=day_first, ignoretz=True)
    return None
