"""What a question costs, by its size alone."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from aal.errors import AalError
from aal.records import Array
from aal.utils import checks


class TableCost:
    """Measured seconds by size: interpolated between the sizes, and extended at the table's overall slope.

    Args:
        seconds: The time that a question takes, by the number of words shown.

    >>> TableCost({10: 6.0, 20: 8.0, 50: 10.0}).expected(np.array([15, 100])).tolist()
    [7.0, 15.0]
    """

    unit: ClassVar[str] = "seconds"
    reads = ("text",)

    def __init__(self, seconds: Mapping[int, float]) -> None:
        if not isinstance(seconds, Mapping) or not seconds:
            raise AalError(f"cost.seconds must map sizes to seconds, such as {{10: 5.7, 25: 8.2}}, not {seconds!r}.")
        self.sizes = np.array(sorted(checks.whole_number("A size in cost.seconds", size) for size in seconds))
        self.seconds = np.array(
            [checks.positive(f"cost.seconds.{size}", seconds[size]) for size in self.sizes.tolist()]
        )
        self.slope = max(0.0, (self.seconds[-1] - self.seconds[0]) / max(1, self.sizes[-1] - self.sizes[0]))

    def expected(self, sizes: Array) -> Array:
        beyond = sizes - np.clip(sizes, self.sizes[0], self.sizes[-1])
        # A steep table, extended downwards, must not make a question free.
        return np.maximum(np.interp(sizes, self.sizes, self.seconds) + self.slope * beyond, self.seconds.min() / 2)


class ReadingCost:
    """Seconds that grow in step with the words shown.

    Args:
        per_question: The seconds that any question takes.
        per_word: The seconds that each word adds.
    """

    unit: ClassVar[str] = "seconds"
    reads = ("text",)

    def __init__(self, per_question: float = 5.0, per_word: float = 0.123) -> None:
        self.per_question = checks.positive("cost.per_question", per_question)
        self.per_word = checks.number("cost.per_word", per_word)

    def expected(self, sizes: Array) -> Array:
        return self.per_question + self.per_word * sizes


class UnitCost:
    unit: ClassVar[str] = "labels"

    def expected(self, sizes: Array) -> Array:
        return np.ones(np.shape(sizes))
