"""The labels that are likeliest to be wrong."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, Self, TypeAlias

import numpy as np
from scipy.special import expit, logit

from aal.annotations.labels import Labels, TrainingLabels
from aal.annotations.merging import RIGHT_BEFOREHAND, WRONG_BEFOREHAND
from aal.annotations.tag_labels import ABSENT, PRESENT, cells_of
from aal.learners.clone import Clone
from aal.learners.noise import odds_against
from aal.records import UNLABELLED, Array

FAR_BELOW = 4
USUAL_ACCURACY = RIGHT_BEFOREHAND / (RIGHT_BEFOREHAND + WRONG_BEFOREHAND)


@dataclass(frozen=True)
class SecondLook:
    """It is slow to make, and stays of use while a few labels change."""

    learned: TrainingLabels
    items: Array
    odds: Array
    """Of shape (items, classes): the logarithm of the odds against each label, by models that lacked the item's own."""

    @classmethod
    def at(cls, clone: Clone) -> Self:
        labels = clone.labels
        if len(labels.targets) < 2 or len(labels.classes) < 2:
            return cls(labels, np.zeros(0, np.int64), np.zeros((0, max(1, len(labels.classes)))))
        items, given = np.array(list(labels.targets.items())).T
        logits, order = clone.original.judge(labels).held_out.labels, np.random.default_rng(0).permutation(len(items))
        suggested = None if labels.suggested is None else labels.suggested.targets[items[order]]
        return cls(labels, items[order], odds_against(logits.numpy(force=True)[order], given[order], suggested))

    @cached_property
    def opinions(self) -> dict[int, int]:
        """The class that the other labels and any suggestion point to, by item."""
        return dict(zip(self.items.tolist(), self.odds.argmin(axis=1).tolist(), strict=True))

    def opinion_of(self, item: int, labels: Labels) -> Any:
        return self.learned.classes[self.opinions[item]] if item in self.opinions else None

    def differing(self, labels: Labels) -> list[int]:
        return [item for item, opinion in self.opinions.items() if labels.targets.get(item, opinion) != opinion]

    def suspects(self, labels: Labels) -> dict[int, float]:
        """Return the chance that each label is wrong, the greatest first.

        A label that someone has looked at again is no suspect.
        """
        given = labels.target_of[self.items]
        is_open = (given != UNLABELLED) & ~np.isin(self.items, list(labels.votes.confirmed))
        return _ranked(self.items[is_open], self.odds[is_open, given[is_open]], labels)


@dataclass(frozen=True)
class TagLook:
    """As SecondLook. It would add a tag that is likelier than not, and drop one that is far below its threshold."""

    learned: TrainingLabels
    places: dict[int, int]
    odds: Array
    """Of shape (items, tags)."""
    least: Array
    against: Array
    """Of shape (items, tags, 2): the logarithm of the odds against each tag's being absent, and present."""

    @classmethod
    def at(cls, clone: Clone) -> Self:
        learned, judge = clone.labels, clone.original.judge(clone.labels)
        places, odds = {item: at for at, item in enumerate(learned.targets)}, judge.held_out.labels.numpy(force=True)
        cells = cells_of(learned.tag_sets or (), learned.classes)[[learned.targets[item] for item in places]]
        against, is_known = np.full((*odds.shape, 2), -np.inf), cells >= ABSENT
        if is_known.any():
            against[is_known] = odds_against(odds[is_known, None] * [0, 1], cells[is_known].astype(np.int64))
        return cls(learned, places, odds, logit(judge.thresholds.cuts.numpy(force=True) / FAR_BELOW), against)

    def opinion_of(self, item: int, labels: Labels) -> Any:
        if item not in self.places or item not in labels.targets:
            return None
        (cells,), (against,) = labels.truth(np.array([item])), self._against(np.array([item]), labels)
        return list(compress(self.learned.classes, (cells == PRESENT) ^ (against > 0)))

    def differing(self, labels: Labels) -> list[int]:
        items = np.array([item for item in self.places if item in labels.targets], np.int64)
        return items[(self._against(items, labels) > 0).any(axis=1)].tolist()

    def suspects(self, labels: Labels) -> dict[int, float]:
        items = np.array(
            [it for it in self.places if it in labels.targets and it not in labels.votes.confirmed], np.int64
        )
        cells, against = labels.truth(items), self.against[[self.places[item] for item in items.tolist()]]
        given = np.select([cells == PRESENT, cells == ABSENT], [against[..., 1], against[..., 0]], -np.inf)
        return _ranked(items, given.max(axis=1), labels)

    def _against(self, items: Array, labels: Labels) -> Array:
        cells, odds = labels.truth(items), self.odds[[self.places[item] for item in items.tolist()]]
        return np.select([cells == PRESENT, cells == ABSENT], [self.least - odds, odds], -np.inf)


Look: TypeAlias = SecondLook | TagLook


def second_look(clone: Clone) -> Look:
    return TagLook.at(clone) if clone.labels.tag_sets is not None and clone.labels.classes else SecondLook.at(clone)


def _ranked(items: Array, against: Array, labels: Labels) -> dict[int, float]:
    """The odds are those of the usual label. They are greater where its giver is less reliable than the rest."""
    trust = logit(np.array([_trust(labels, item) for item in items.tolist()]).clip(0.01, 0.99))
    against = against - trust + (np.median(trust) if len(trust) else 0)
    order = np.argsort(-against, kind="stable")
    return dict(zip(items[order].tolist(), expit(against[order]).tolist(), strict=True))


def _trust(labels: Labels, item: int) -> float:
    merged = labels.votes.merged
    if item in merged.confidences:
        return merged.confidences[item]
    known = [merged.annotators[name] for name in labels.votes.cast.get(item, ()) if name in merged.annotators]
    return known[0].accuracy if known else USUAL_ACCURACY
