"""One attempt to show that a file is right enough: the model's labels are frozen, and checked in a random order."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from aal.annotations.event_log import Assessment, EventLog
from aal.goals.error_bound import most_wrong
from aal.records import Array


class OpenRows(NamedTuple):
    """For each row that holds anything, whether it..."""

    is_open: Array
    """lacks a label, or part of one;"""
    is_undecided: Array
    """does so after being read whole;"""
    comes_back: Array
    """and has yet to be read a second time."""

    @classmethod
    def of(cls, log: EventLog) -> OpenRows:
        is_open, original = log.items.askable & ~log.labels.is_complete, log.items.original
        undecided, given_up = (
            np.isin(original, list(it(is_open))) for it in (log.labels.undecided, log.labels.given_up)
        )
        return cls(is_open[original], undecided, undecided & ~given_up)


def rows_to_label(log: EventLog) -> Array:
    """Return whether each row holds anything."""
    return log.items.askable[log.items.original]


@dataclass(frozen=True)
class Audit:
    """A row that the person cannot label counts as wrong. One that they do label is right from then on."""

    log: EventLog
    frozen: Assessment
    alpha: float
    now: OpenRows
    is_hopeful: bool = False
    """Whether to take the rows that have yet to come back as right."""

    @cached_property
    def rows(self) -> Array:
        return np.array(self.frozen.findings["rows"], np.int64)

    @cached_property
    def guesses(self) -> list[Any]:
        """The frozen labels, by the classes' indices of today."""
        return self.log.task.renumbered(self.frozen.findings["targets"], self.log.targets_today(self.frozen))

    @cached_property
    def doubts(self) -> Array:
        return 1 - np.array(self.frozen.findings["confidences"])

    @cached_property
    def is_checked(self) -> Array:
        return (~self.now.is_open | self.now.is_undecided)[self.rows]

    @cached_property
    def outcomes(self) -> Array:
        """Whether each check found a mistake. Those beyond a gap must wait, as the order is what makes them fair."""
        count = len(self.rows) if self.is_checked.all() else int(self.is_checked.argmin())
        return self._differs[:count]

    @cached_property
    def others(self) -> Array:
        """The open rows that were not frozen. Each counts as wrong."""
        return np.setdiff1d(np.flatnonzero(self._is_open), self.rows, assume_unique=True)

    @cached_property
    def most_wrong(self) -> int:
        """The bound, for the file as it is now."""
        is_open = self._is_open[self.rows]
        mended = int((self._differs & ~is_open).sum())
        among_frozen = min(max(0, most_wrong(self.outcomes, len(self.rows), self.alpha) - mended), int(is_open.sum()))
        return among_frozen + len(self.others)

    @cached_property
    def _is_open(self) -> Array:
        return self.now.is_open & ~(self.now.comes_back & self.is_hopeful)

    @cached_property
    def _differs(self) -> Array:
        differs = self.log.task.differ(self.guesses, self.log.labels, self.log.items.original[self.rows])
        return np.where(self.now.is_open[self.rows], self._is_open[self.rows], differs)
