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
    """A row that the person cannot label counts as wrong. One that they do label is right from then on.

    Doubtful rows may be set aside from the draw, to be answered first. The checks so far then keep their worth.
    """

    log: EventLog
    frozen: Assessment
    later: list[Assessment]
    """The reviews since."""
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
    def weights(self) -> Array:
        """With which the order was drawn."""
        return np.array(self.frozen.findings.get("weights", [1.0] * len(self.rows)))

    @cached_property
    def is_aside(self) -> Array:
        return self._leaves < len(self.rows)

    @cached_property
    def checks(self) -> Array:
        """Their places. Those beyond a gap must wait, as the order is what makes them fair."""
        places = np.flatnonzero(~self.is_aside)
        return places[np.logical_and.accumulate(self.is_checked[places])]

    @property
    def outcomes(self) -> Array:
        """Whether each check found a mistake."""
        return self._differs[self.checks]

    @cached_property
    def reached(self) -> int:
        """The place from which on nothing is known of the order."""
        asked = [it.item for it in self.log.answered.values() if it.purpose == "sample" and it.id > self.frozen.entry]
        items, firsts = np.unique(self.log.items.original[self.rows], return_index=True)
        return int(np.append(firsts[np.isin(items, asked)], self.checks).max(initial=-1)) + 1

    @cached_property
    def others(self) -> Array:
        """The open rows that were not frozen. Each counts as wrong."""
        return np.setdiff1d(np.flatnonzero(self._is_open), self.rows, assume_unique=True)

    @cached_property
    def most_wrong(self) -> int:
        """The bound, for the file as it is now."""
        is_open, checks, count = self._is_open[self.rows], self.checks, len(self.rows)
        is_undrawn = ~self.is_aside
        is_undrawn[checks] = False
        last_chance = np.where(self.is_aside, self._leaves - 1, np.arange(count))

        def among_those_left(values: Array) -> Array:
            return np.bincount(last_chance + 1, values, count + 1)[::-1].cumsum()[::-1][checks + 1]

        left, found = among_those_left(self.weights), among_those_left(self._differs & self.is_checked & ~is_undrawn)
        bound = most_wrong(self.outcomes, self.weights[checks], left, found, int(is_undrawn.sum()), self.alpha)
        mended = int((self._differs & ~is_open & is_undrawn).sum())
        among_undrawn = min(max(0, bound - mended), int((is_open & is_undrawn).sum()))
        return among_undrawn + int((is_open & ~is_undrawn).sum()) + len(self.others)

    @cached_property
    def _leaves(self) -> Array:
        """For each row, the place in the order from which on it could no longer be drawn."""
        leaves = np.full(len(self.rows), len(self.rows))
        for found in (review.findings for review in self.later if "aside" in review.findings):
            leaves[found["aside"]] = np.minimum(leaves[found["aside"]], found["reached"])
        # A review takes a while, so some rows were answered before the order was known.
        was_answered = self.log.labels.last_spoken[self.log.items.original[self.rows]] < self.frozen.entry
        return np.where(was_answered & ~self.now.is_open[self.rows], 0, leaves)

    @cached_property
    def _is_open(self) -> Array:
        return self.now.is_open & ~(self.now.comes_back & self.is_hopeful)

    @cached_property
    def _differs(self) -> Array:
        differs = self.log.task.differ(self.guesses, self.log.labels, self.log.items.original[self.rows])
        return np.where(self.now.is_open[self.rows], self._is_open[self.rows], differs)
