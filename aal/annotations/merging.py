"""What several annotators' votes come to, and how far they agree."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from aal.records import Array

RIGHT_BEFOREHAND, WRONG_BEFOREHAND = 4, 1  # Everyone starts as if seen on so many items.
VOTES_TO_SHOW_A_HABIT = 5  # On one class. With fewer, a person's mistakes are taken to be spread evenly.
ROUNDS, SETTLED = 100, 1e-3
LATER = 1e-6  # Of two equally good votes, the later one stands.


class Reliability(NamedTuple):
    votes: int
    accuracy: float
    skill: float
    """0 for someone who is right as often as chance would be, and 1 for someone who always is."""
    mistakes: float


@dataclass(frozen=True)
class Merged:
    labels: dict[Any, Any]
    confidences: dict[Any, float]
    annotators: dict[str, Reliability]


def merge(votes: Mapping[Any, Mapping[str, Hashable]], known: Mapping[Any, Hashable]) -> Merged:
    """Learn each annotator's confusions together with the items' labels (Dawid and Skene 1979).

    `known` has the labels that a reviewer has decided. An item never gets a label that nobody gave it.
    """
    if not votes:
        return Merged({}, {}, {})
    rows, cast = zip(*((row, vote) for row, by in enumerate(votes.values()) for vote in by.items()), strict=True)
    pairs, pair_of_vote = _numbered(cast)
    people, person = _numbered(name for name, _ in pairs)
    decided = {row: known[item] for row, item in enumerate(votes) if item in known}
    classes, numbers = _numbered([*(label for _, label in pairs), *decided.values()])
    given, truths = np.eye(len(classes))[numbers[: len(pairs)]], np.eye(len(classes))[numbers[len(pairs) :]]
    ballots = csr_array((np.ones(len(rows)), (rows, pair_of_vote)))  # (items, pairs of a person and a label)
    by_person = csr_array((np.ones(len(pairs)), (person, np.arange(len(pairs)))))

    tallies = ballots @ given
    belief = tallies / tallies.sum(axis=1, keepdims=True)
    for _ in range(ROUNDS):
        belief[list(decided)] = truths
        counts = ballots.T @ belief  # (pairs, true classes)
        seen, right = by_person @ counts, by_person @ (counts * given).sum(axis=1)
        accuracy = (right + RIGHT_BEFOREHAND) / (seen.sum(axis=1) + RIGHT_BEFOREHAND + WRONG_BEFOREHAND)
        evenly = np.where(given, accuracy[person, None], (1 - accuracy[person, None]) / max(1, len(classes) - 1))
        confusion = (counts + VOTES_TO_SHOW_A_HABIT * evenly) / (seen[person] + VOTES_TO_SHOW_A_HABIT)
        prior = belief.sum(axis=0) + VOTES_TO_SHOW_A_HABIT
        before, belief = belief, softmax(np.log(prior) + ballots @ np.log(confusion), axis=1)
        belief[list(decided)] = truths
        if np.abs(belief - before).max() < SETTLED:
            break

    last = given[pair_of_vote[np.flatnonzero(np.diff(rows, append=-1))]]
    best = np.where(tallies > 0, belief + LATER * last, -1).argmax(axis=1)
    counted = seen.sum(axis=1)
    chance = (by_person @ (counts.sum(axis=1, keepdims=True) * given) * seen).sum(axis=1) / counted**2
    skill = (right / counted - chance) / np.maximum(1 - chance, 1e-9)
    figures = np.column_stack([accuracy, skill, counted - right]).tolist()
    return Merged(
        {item: classes[target] for item, target in zip(votes, best.tolist(), strict=True)},
        dict(zip(votes, belief[np.arange(len(best)), best].tolist(), strict=True)),
        {name: Reliability(round(counted[at]), *figures[at]) for at, name in enumerate(people)},
    )


def alpha(units: Iterable[Collection[Hashable]]) -> float | None:
    """Return Krippendorff's alpha for nominal labels, or None if no two labels that can be paired differ.

    >>> round(alpha([["a", "a"], ["a", "b"], ["b", "b"], ["b", "b", "b"], ["a"]]), 3)
    0.556
    """
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for labels in units:
        if len(labels) > 1:
            totals.update(labels)
            observed += _differing_pairs(Counter(labels)) / (len(labels) - 1)
    return None if len(totals) < 2 else 1 - observed * (totals.total() - 1) / _differing_pairs(totals)


def _differing_pairs(counts: Counter[Hashable]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())


def _numbered(values: Iterable[Hashable]) -> tuple[list, Array]:
    """Return the distinct values, and each value's place among them."""
    places: dict[Hashable, int] = {}
    numbers = np.array([places.setdefault(value, len(places)) for value in values], np.int64)
    return list(places), numbers
