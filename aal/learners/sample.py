"""The passing items that a stream's features are fitted on."""

from __future__ import annotations

import math
from collections import deque
from typing import Any

import numpy as np

from aal.protocols import State
from aal.records import Items

DOCUMENTS = 5_000  # The last so many give the vocabulary.
LONGEST_PAUSE = 20_000  # Documents between two fits.
LONGEST_TEXT = 10_000  # Characters that are kept of one.


class Sample:
    """Features are fitted again each time that the number of items seen has doubled.

    Rows settle on the first `size`, and again after `reopen`. Words come and go, so with `slides` the fits go on,
    on the last `size`.
    """

    def __init__(self, size: int, slides: bool = False) -> None:
        self.size, self.slides = size, slides
        self.seen = self.seen_at_fit = self._start = 0
        self._recent: deque[Any] = deque(maxlen=size)
        self._fitted: list[Any] = []

    @property
    def until_due(self) -> float:
        """How many more items may pass before the next fit."""
        if self.slides:
            return self.seen_at_fit + min(max(1, self.seen_at_fit), LONGEST_PAUSE) - self.seen
        at_fit = self.seen_at_fit - self._start
        return math.inf if at_fit >= self.size else self._start + min(max(1, 2 * at_fit), self.size) - self.seen

    @property
    def fitted(self) -> Items:
        return np.array(self._fitted) if self._fitted and isinstance(self._fitted[0], np.ndarray) else self._fitted

    def add(self, items: Items) -> None:
        if taken := len(items) if self.slides else min(len(items), self._start + self.size - self.seen):
            self._recent.extend(map(kept, items[:taken]))
            self.seen += taken

    def reopen(self, blank: dict[str, None]) -> None:
        """Take in `size` more mixed rows. Those that it has get the `blank` columns."""
        self._start = self.seen
        for row in (*self._recent, *self._fitted):
            row |= blank | row

    def renew(self) -> None:
        self._fitted, self.seen_at_fit = list(self._recent), self.seen

    def snapshot(self) -> State:
        recent = list(self._recent)
        is_table = bool(recent) and isinstance(recent[0], np.ndarray)
        fitted = self._fitted if self.slides or self._start else None  # Otherwise they are the first of the sample.
        sample = np.array(recent) if is_table else recent
        return {"sample": sample, "fitted": fitted, "seen": self.seen, "start": self._start}

    def restore(self, snapshot: State, seen_at_fit: int) -> None:
        self._recent.extend(snapshot["sample"])
        self._fitted = list(self._recent)[:seen_at_fit] if snapshot["fitted"] is None else snapshot["fitted"]
        self.seen, self.seen_at_fit, self._start = snapshot["seen"], seen_at_fit, snapshot["start"]


def kept(item: Any) -> Any:
    """Return a copy of bounded size."""
    return item[:LONGEST_TEXT] if isinstance(item, str) else item.copy()
