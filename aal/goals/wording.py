"""Numbers and names in a goal's messages."""

from __future__ import annotations

import math
from collections.abc import Sequence

from aal.records import Label

MOST_NAMED = 5
COME_BACK = " Each comes back once before the end."


def named(classes: Sequence[Label]) -> str:
    """
    >>> named(["a", "b"]), named(range(7))
    ('“a” and “b”', '“0”, “1”, “2”, “3”, “4” and 2 more')
    """
    names = [f"“{name}”" for name in classes[:MOST_NAMED]]
    if len(classes) > MOST_NAMED:
        names.append(f"{len(classes) - MOST_NAMED} more")
    return " and ".join([", ".join(names[:-1]), names[-1]]) if len(names) > 1 else names[0]


def percent(share: float) -> str:
    return f"{100 * share:.6g}%"


def at_least(share: float) -> str:
    """Round down, and `at_most` up, so that a bound stays true.

    >>> at_least(0.9499), at_most(0.0411)
    ('94%', '4.2%')
    """
    return percent(math.floor(100 * share + 1e-9) / 100)


def at_most(share: float) -> str:
    return percent(math.ceil(1_000 * share - 1e-9) / 1_000)
