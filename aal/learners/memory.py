"""The labelled rows that a stream learner keeps."""

from __future__ import annotations

from typing import Any

import numpy as np

from aal.protocols import State
from aal.records import Array, Items


class Memory:
    """When it is full, the commonest class gives up its oldest row, so that rare classes are not forgotten."""

    def __init__(self, capacity: int, width: int | None) -> None:
        """Without a `width`, it holds documents or mixed rows."""
        self._rows = np.empty(capacity, object) if width is None else np.empty((capacity, width))
        self._targets = np.empty(capacity, dtype=np.int64)
        self._times = np.empty(capacity, dtype=np.int64)
        self.added = 0

    def add(self, row: Any, target: int) -> int:
        """Return the place that the row takes."""
        place = self.added
        if place >= len(self._rows):
            members = np.flatnonzero(self._targets == np.bincount(self._targets).argmax())
            place = int(members[self._times[members].argmin()])
        self._rows[place], self._targets[place], self._times[place] = row, target, self.added
        self.added += 1
        return place

    @property
    def rows(self) -> Items:
        return self._rows[: self.added].tolist() if self._rows.ndim == 1 else self._rows[: self.added]

    @property
    def targets(self) -> Array:
        return self._targets[: self.added]

    @property
    def times(self) -> Array:
        return self._times[: self.added]

    def snapshot(self) -> State:
        return {"added": self.added, "rows": self.rows, "targets": self.targets, "times": self.times}

    def restore(self, snapshot: State) -> None:
        self.added = snapshot["added"]
        self._rows[: self.added] = snapshot["rows"]
        self.targets[:], self.times[:] = snapshot["targets"], snapshot["times"]
