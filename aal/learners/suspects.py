"""The labels that are likeliest to be wrong."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, Self, TypeAlias

import numpy as np
from scipy.special import logit, logsumexp

from aal.features.pool import Pool
from aal.learners.held_out import Judge
from aal.learners.labels import Labels, Lesson
from aal.learners.merging import RIGHT_BEFOREHAND, WRONG_BEFOREHAND
from aal.learners.tag_labels import ABSENT, PRESENT
from aal.learners.tagging import Tagging
from aal.models.kernel import KernelClassifier
from aal.records import UNLABELLED, Array

MOST_IN_A_FIT = 3_000
FAR_BELOW = 4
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

    def opinion_of(self, item: int, labels: Labels) -> Any:
        return self.lesson.classes[self.opinions[item]] if item in self.opinions else None

    def differing(self, labels: Labels) -> list[int]:
        return [item for item, opinion in self.opinions.items() if labels.targets.get(item, opinion) != opinion]

    def suspects(self, labels: Labels) -> list[int]:
        """Return the items by the odds against their label: the model's, times those of whoever gave it.

        A label that someone has looked at again is no suspect.
        """
        given = labels.target_of[self.items]
        is_open = (given != UNLABELLED) & ~np.isin(self.items, list(labels.votes.confirmed))
        items, scores, given = self.items[is_open], self.scores[is_open], given[is_open]
        is_given = np.arange(scores.shape[1]) == given[:, None]
        against = logsumexp(np.where(is_given, -np.inf, scores), axis=1) - scores[is_given]
        return _ranked(items, against, labels)


@dataclass(frozen=True)
class TagLook:
    """As SecondLook. It would add a tag that is likelier than not, and drop one that is far below its threshold."""

    lesson: Lesson
    places: dict[int, int]
    odds: Array
    """Of shape (items, tags)."""
    least: Array

    @classmethod
    def at(cls, pool: Pool, lesson: Lesson) -> Self:
        tagging = Tagging(pool, lesson, KernelClassifier())
        places = {item: place for place, item in enumerate(tagging.items.tolist())}
        return cls(lesson, places, tagging.verdict.held_out, logit(tagging.thresholds / FAR_BELOW))

    def opinion_of(self, item: int, labels: Labels) -> Any:
        if item not in self.places or item not in labels.targets:
            return None
        (cells,), (against,) = labels.truth(np.array([item])), self._against(np.array([item]), labels)
        return list(compress(self.lesson.classes, (cells == PRESENT) ^ (against > 0)))

    def differing(self, labels: Labels) -> list[int]:
        items = np.array([item for item in self.places if item in labels.targets], np.int64)
        return items[(self._against(items, labels) > 0).any(axis=1)].tolist()

    def suspects(self, labels: Labels) -> list[int]:
        items = np.array(
            [it for it in self.places if it in labels.targets and it not in labels.votes.confirmed], np.int64
        )
        return _ranked(items, self._against(items, labels).max(axis=1), labels)

    def _against(self, items: Array, labels: Labels) -> Array:
        cells, odds = labels.truth(items), self.odds[[self.places[item] for item in items.tolist()]]
        return np.select([cells == PRESENT, cells == ABSENT], [self.least - odds, odds], -np.inf)


Look: TypeAlias = SecondLook | TagLook


def second_look(pool: Pool, lesson: Lesson) -> Look:
    return TagLook.at(pool, lesson) if lesson.tag_sets is not None and lesson.classes else SecondLook.at(pool, lesson)


def _ranked(items: Array, against: Array, labels: Labels) -> list[int]:
    trust = np.array([_trust(labels, item) for item in items.tolist()]).clip(0.01, 0.99)
    return items[np.argsort(logit(trust) - against, kind="stable")].tolist()


def _trust(labels: Labels, item: int) -> float:
    merged = labels.votes.merged
    if item in merged.confidences:
        return merged.confidences[item]
    known = [merged.annotators[name] for name in labels.votes.cast.get(item, ()) if name in merged.annotators]
    return known[0].accuracy if known else USUAL_ACCURACY
