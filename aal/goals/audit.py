"""One attempt to show that a file is right enough: the model's labels are frozen, and checked in a random order."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aal.events import Reviewed
from aal.goals.error_bound import most_wrong
from aal.learners.event_log import EventLog
from aal.records import UNLABELLED, Array


def targets_by_row(log: EventLog) -> tuple[Array, Array]:
    """Return each row's class index, and whether it was read whole and got none."""
    labels, original = log.labels, log.items.original
    return labels.target_of[original], np.isin(original, list(labels.undecided()))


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
        targets, is_undecided = self._now
        return (targets[self.rows] != UNLABELLED) | is_undecided[self.rows]

    @cached_property
    def outcomes(self) -> Array:
        """Whether each check found a mistake. Those beyond a gap must wait, as the order is what makes them fair."""
        count = len(self.rows) if self.is_checked.all() else int(self.is_checked.argmin())
        return self._differs[:count]

    @cached_property
    def most_wrong(self) -> int:
        """The bound, for the file as it is now."""
        targets, _ = self._now
        is_open = targets[self.rows] == UNLABELLED
        mended = int((self._differs & ~is_open).sum())
        among_frozen = min(max(0, most_wrong(self.outcomes, len(self.rows), self.alpha) - mended), int(is_open.sum()))
        taken_back = int((rows_to_label(self.log) & (targets == UNLABELLED)).sum() - is_open.sum())
        return among_frozen + taken_back

    @cached_property
    def _now(self) -> tuple[Array, Array]:
        return targets_by_row(self.log)

    @cached_property
    def _differs(self) -> Array:
        return self._now[0][self.rows] != np.array(self.frozen.findings["targets"], np.int64)
