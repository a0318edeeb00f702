"""One attempt to show that a file is right enough: the model's labels are frozen, and checked in a random order."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aal.events import Reviewed
from aal.goals.error_bound import most_wrong
from aal.learners.event_log import EventLog
from aal.records import Array


def open_rows(log: EventLog) -> tuple[Array, Array]:
    """Return whether each row still lacks a label, or part of one, and whether it does after being read whole."""
    is_open, original = ~log.labels.is_complete, log.items.original
    return is_open[original], np.isin(original, list(log.labels.undecided(is_open)))


def rows_to_label(log: EventLog) -> Array:
    """Return whether each row holds anything."""
    return log.items.askable[log.items.original]


@dataclass(frozen=True)
class Audit:
    """A row that the person cannot label counts as wrong. One that they do label is right from then on."""

    log: EventLog
    frozen: Reviewed
    alpha: float

    @cached_property
    def rows(self) -> Array:
        return np.array(self.frozen.findings["rows"], np.int64)

    @cached_property
    def doubts(self) -> Array:
        return 1 - np.array(self.frozen.findings["confidences"])

    @cached_property
    def is_checked(self) -> Array:
        is_open, is_undecided = self._now
        return ~is_open[self.rows] | is_undecided[self.rows]

    @cached_property
    def outcomes(self) -> Array:
        """Whether each check found a mistake. Those beyond a gap must wait, as the order is what makes them fair."""
        count = len(self.rows) if self.is_checked.all() else int(self.is_checked.argmin())
        return self._differs[:count]

    @cached_property
    def most_wrong(self) -> int:
        """The bound, for the file as it is now."""
        is_open = self._now[0][self.rows]
        mended = int((self._differs & ~is_open).sum())
        among_frozen = min(max(0, most_wrong(self.outcomes, len(self.rows), self.alpha) - mended), int(is_open.sum()))
        taken_back = int((rows_to_label(self.log) & self._now[0]).sum() - is_open.sum())
        return among_frozen + taken_back

    @cached_property
    def _now(self) -> tuple[Array, Array]:
        return open_rows(self.log)

    @cached_property
    def _differs(self) -> Array:
        return self.log.task.differ(
            self.frozen.findings["targets"], self.log.labels, self.log.items.original[self.rows]
        )
