"""The labels that are likeliest to be wrong."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import logit, logsumexp

from aal.features.pool import Pool
from aal.learners.held_out import Judge
from aal.learners.labels import Labels, Lesson
from aal.learners.merging import RIGHT_BEFOREHAND, WRONG_BEFOREHAND
from aal.records import UNLABELLED, Array

MOST_IN_A_FIT = 3_000
USUAL_ACCURACY = RIGHT_BEFOREHAND / (RIGHT_BEFOREHAND + WRONG_BEFOREHAND)


@dataclass(frozen=True)
class SecondLook:
    """It is slow to make, and stays of use while a few labels change."""

    lesson: Lesson
    items: Array
    scores: Array
    """Of shape (items, classes), from models that did not have the item's own label."""

    @classmethod
    def at(cls, pool: Pool, lesson: Lesson) -> Self:
        targets, classes = lesson.targets, len(lesson.classes)
        if len(targets) < 2 or classes < 2:
            return cls(lesson, np.zeros(0, np.int64), np.zeros((0, max(1, classes))))
        items = np.random.default_rng(0).permutation(list(targets))
        parts = np.array_split(items, math.ceil(len(items) / MOST_IN_A_FIT))
        lessons = ({item: targets[item] for item in part.tolist()} for part in parts)
        return cls(
            lesson, items, np.concatenate([Judge(pool, it, classes, lesson.encoded > 0).held_out for it in lessons])
        )

    @cached_property
    def opinions(self) -> dict[int, int]:
        """The class that the other labels point to, by item."""
        return dict(zip(self.items.tolist(), self.scores.argmax(axis=1).tolist(), strict=True))

    def suspects(self, labels: Labels) -> list[int]:
        """Return the items by the odds against their label: the model's, times those of whoever gave it.

        A label that someone has looked at again is no suspect.
        """
        given = labels.target_of[self.items]
        is_open = (given != UNLABELLED) & ~np.isin(self.items, list(labels.votes.confirmed))
        items, scores, given = self.items[is_open], self.scores[is_open], given[is_open]
        is_given = np.arange(scores.shape[1]) == given[:, None]
        against = logsumexp(np.where(is_given, -np.inf, scores), axis=1) - scores[is_given]
        trust = np.array([_trust(labels, item) for item in items.tolist()]).clip(0.01, 0.99)
        return items[np.argsort(logit(trust) - against, kind="stable")].tolist()


def _trust(labels: Labels, item: int) -> float:
    merged = labels.votes.merged
    if item in merged.confidences:
        return merged.confidences[item]
    known = [merged.annotators[name] for name in labels.votes.cast.get(item, ()) if name in merged.annotators]
    return known[0].accuracy if known else USUAL_ACCURACY
