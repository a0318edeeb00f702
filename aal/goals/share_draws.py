"""Drawing rows for goal=share, and what the draws that a log holds come to."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aal.annotations.event_log import Assessment, EventLog
from aal.goals.share_estimate import Draws, estimate
from aal.protocols import State
from aal.records import UNLABELLED, Array

EVEN = 0.5  # This share of the chances is spread evenly, since the model may be sure and wrong.
FIRST_TRUST, TRUST_IS_WORTH = 0.6, 1.0  # Before any answer, and how much evidence that is.
MOST_TRUST = 1.5
FEWEST = 30  # Draws, for an interval to be believed.
PER_DRAW = ("rows", "chances", "least", "left")
PER_CLASS = ("guesses", "totals", "leanings")


def drawn(
    rows: Array, probabilities: Array, centre: Array | None, trust: float, count: int, rng: np.random.Generator
) -> State:
    """Draw `count` of the rows, the doubtful ones more often.

    A row's guess is the `centre`, plus `trust` times how far the model's probabilities for it lean from their mean.
    """
    if not len(rows):
        return {key: [] for key in (*PER_DRAW, *PER_CLASS)}
    leanings = probabilities - probabilities.mean(axis=0)
    guesses = ((probabilities.mean(axis=0) if centre is None else centre) + trust * leanings).round(4)
    doubts = np.sqrt((guesses * (1 - guesses)).clip(min=0).sum(axis=1) + 1e-6)
    weights = EVEN + (1 - EVEN) * doubts / doubts.mean()
    order = np.argsort(rng.exponential(1 / weights))[:count]
    before = np.cumsum(np.column_stack([weights, guesses])[order], axis=0) - np.column_stack([weights, guesses])[order]
    total = weights.sum() - before[:, 0]
    found = {
        "rows": rows[order],
        "chances": weights[order] / total,
        "least": weights.min() / total,
        "left": len(rows) - np.arange(len(order)),
        "guesses": guesses[order],
        "totals": (guesses.sum(axis=0) - before[:, 1:]).round(4),
        "leanings": leanings[order].round(3),
    }
    return {key: values.tolist() for key, values in found.items()}


@dataclass(frozen=True)
class Sequence:
    """All that has been drawn in one group, under today's classes. It changes only with a review."""

    size: int
    parts: dict[str, Array]
    turns: Array
    """For each draw, the number of its review."""
    given: Array
    """The rows that were not drawn, since they had a label."""
    given_turns: Array

    @classmethod
    def of(cls, log: EventLog, reviews: list[Assessment], group: str, size: int) -> Sequence:
        parts: dict[str, list] = {key: [np.zeros(0, np.int64)] for key in (*PER_DRAW, "turns", "given", "given_turns")}
        parts |= {key: [np.zeros((0, len(log.classes)))] for key in PER_CLASS}
        for turn, review in enumerate(reviews):
            if found := review.findings["groups"].get(group):
                today = np.array(log.targets_today(review))[:, None] == np.arange(len(log.classes))
                own = {
                    key: np.array(found[key], float).reshape(len(found["rows"]), len(today)) @ today
                    for key in PER_CLASS
                }
                own |= {
                    key: np.array(found[key], float if key in ("chances", "least") else np.int64)
                    for key in (*PER_DRAW, "given")
                }
                own |= {"turns": np.full(len(own["rows"]), turn), "given_turns": np.full(len(own["given"]), turn)}
                for key, values in own.items():
                    parts[key].append(values)
        joined = {key: np.concatenate(values) for key, values in parts.items()}
        return cls(size, joined, *(joined.pop(key) for key in ("turns", "given", "given_turns")))

    @property
    def rows(self) -> Array:
        return self.parts["rows"]

    @property
    def is_used_up(self) -> bool:
        return len(self.rows) + len(self.given) >= self.size


@dataclass(frozen=True)
class Sample:
    """A group's draws with today's labels. Those beyond a gap must wait, as the order is what makes them fair."""

    log: EventLog
    sequence: Sequence
    is_undecided: Array
    """For each item, whether it was read whole and left without a label."""
    confidence: float

    @cached_property
    def waiting(self) -> Array:
        """The rows to ask about, in their order. Those that have lost a label come first."""
        rows = np.append(self.sequence.given, self.sequence.rows)
        return rows[~self._is_answered(rows)]

    @cached_property
    def count(self) -> int:
        """Of the draws that count."""
        return int(np.logical_and.accumulate(self._is_answered(self.sequence.rows)).sum())

    @cached_property
    def undecided(self) -> Array:
        rows = np.append(self.sequence.given, self.sequence.rows[: self.count])
        return rows[self.is_undecided[self.log.items.original[rows]]]

    @cached_property
    def draws(self) -> Draws:
        return Draws(
            *(self.sequence.parts[key][: self.count] for key in ("chances", "least", "left", "guesses", "totals"))
        )

    @cached_property
    def hopeful(self) -> Array:
        """The shares and their intervals, of shape (3, classes), if each row without a label were as guessed."""
        return self._shares(None)

    @cached_property
    def shares(self) -> Array:
        """The same, where a row without a label has the class at the high end, and lacks it at the low end."""
        if not any(np.isnan(it).any() for it in self._answers):
            return self.hopeful
        ends = np.stack([self.hopeful, self._shares(0), self._shares(1)])
        return np.stack([self.hopeful[0], ends[:, 1].min(axis=0), ends[:, 2].max(axis=0)])

    def evidence(self) -> Array:
        """Return the sums of a regression of the answers on the model's leanings, as in PPI++."""
        leanings, errors = self.sequence.parts["leanings"][: self.count], self._answers[0] - self.hopeful[0]
        return np.array([np.nansum(leanings * errors), np.sum(leanings**2 * ~np.isnan(errors))])

    @cached_property
    def _answers(self) -> tuple[Array, Array]:
        """Of the drawn rows, and of the given ones. NaN is not known."""
        labels, found = self.log.labels, []
        for rows in (self.sequence.rows[: self.count], self.sequence.given):
            items = self.log.items.original[rows]
            is_labelled, marks = (
                labels.target_of[items] != UNLABELLED,
                np.full((len(rows), len(labels.classes)), np.nan),
            )
            if is_labelled.any():
                truth = labels.truth(items[is_labelled])
                marks[is_labelled] = truth if truth.ndim == 2 else truth[:, None] == np.arange(len(labels.classes))
            found.append(np.where(marks < 0, np.nan, marks))
        return found[0], found[1]

    def _is_answered(self, rows: Array) -> Array:
        items = self.log.items.original[rows]
        return self.log.labels.is_complete[items] | self.is_undecided[items]

    def _shares(self, unknown: int | None) -> Array:
        sequence, (answers, given), classes = self.sequence, self._answers, len(self.log.classes)
        answers = np.where(np.isnan(answers), self.draws.guesses.clip(0, 1) if unknown is None else unknown, answers)
        given = np.nan_to_num(given, nan=1 / max(1, classes) if unknown is None else unknown)
        least, unseen = answers.sum(axis=0) + given.sum(axis=0), sequence.size - len(answers) - len(given)
        counts = np.stack([least + unseen / max(1, classes), least, least + unseen])
        if self.count > 1:
            running = np.vstack([np.zeros(classes), given.cumsum(axis=0)])
            known = running[sequence.given_turns.searchsorted(sequence.turns[: self.count], "right")]
            found = estimate(self.draws, answers, known, self.confidence).clip(least, least + unseen)
            counts = found if self.count >= FEWEST else np.vstack([found[:1], counts[1:]])
        return counts / sequence.size


def trust_in_the_model(samples: list[Sample]) -> float:
    """A useless model comes to get none, so that the draws are then a plain random sample."""
    agreement, spread = sum((it.evidence() for it in samples if it.count > 1), np.zeros(2))
    return float(np.clip((agreement + FIRST_TRUST * TRUST_IS_WORTH) / (spread + TRUST_IS_WORTH), 0, MOST_TRUST))
