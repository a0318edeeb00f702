"""Other models' labels of the items: a file's column, and on top of it the replies of language models."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aal.annotations.events import Replied
from aal.records import UNLABELLED, Array, Label


@dataclass(frozen=True, eq=False)
class ModelLabels:
    targets: Array
    """The class index that another model gave each item, or UNLABELLED."""
    probabilities: Array
    """What that model gave its label, or NaN."""

    @cached_property
    def count(self) -> int:
        return int((self.targets != UNLABELLED).sum())

    @cached_property
    def strengths(self) -> Array:
        """From 0.5 for the least sure label to 1.5. A language model is far too sure, so only the order is used."""
        ranked = np.sort(self.probabilities[is_known := ~np.isnan(self.probabilities)])
        places = sum(ranked.searchsorted(self.probabilities, side) for side in ("left", "right")) / 2
        return np.where(is_known, 0.5 + places / max(1, len(ranked)), 1)


class Reply(NamedTuple):
    code: int
    model: str
    probability: float | None


class Suggestions:
    """Each label is kept as a code, so that a change to a class touches only what the codes mean."""

    def __init__(self) -> None:
        self.codes: list[int] = []
        self.meanings: list[Label | None] = []
        self.replies: dict[int, Reply] = {}
        self.asked: dict[str, set[int]] = defaultdict(set)
        """By model, the items that it has replied to, with a label or without."""

    def extend(self, labels: list[Label | None], start: int) -> None:
        """Give the items from `start` on these labels."""
        codes = {label: len(self.meanings) + place for place, label in enumerate(dict.fromkeys([None, *labels]))}
        self.meanings += codes
        self.codes = [*self.codes[:start], *[codes[None]] * (start - len(self.codes)), *map(codes.__getitem__, labels)]

    def add(self, reply: Replied) -> None:
        self.asked[reply.model].add(reply.item)
        if reply.label is not None:
            self.replies[reply.item] = Reply(len(self.meanings), reply.model, reply.probability)
            self.meanings.append(reply.label)

    def labels(self) -> list[Label | None]:
        """Return the column's."""
        return [self.meanings[code] for code in self.codes]

    def model_of(self, item: int) -> str | None:
        """Return None for a label of the column."""
        return self.replies[item].model if item in self.replies else None

    def for_items(self, classes: list[Label], count: int) -> ModelLabels | None:
        """Return None if nothing is suggested."""
        places = {name: place for place, name in enumerate(classes)}
        indices = np.array([UNLABELLED if name is None else places.get(name, UNLABELLED) for name in self.meanings])
        if not (indices != UNLABELLED).any():
            return None
        targets, probabilities = np.full(count, UNLABELLED), np.full(count, np.nan)
        targets[: len(self.codes)] = indices[self.codes]
        targets[list(self.replies)] = indices[[reply.code for reply in self.replies.values()]]
        probabilities[list(self.replies)] = [reply.probability for reply in self.replies.values()]
        return ModelLabels(targets, probabilities)
