"""Whether an item has one class or several tags, and what follows for the labels that people and models give."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from aal.annotations.classes import Classes
from aal.annotations.labels import Labels
from aal.annotations.tag_classes import TagClasses
from aal.annotations.tag_labels import TagLabels
from aal.errors import AalError
from aal.items.values import as_label, is_missing
from aal.records import UNLABELLED, Array, Label, Tags


class OneClass:
    """A verdict is what the events hold, a label what a user sees of it, and a guess a model's label by index."""

    multi_label = False
    fewest_classes = 2
    classes_type: type[Classes] = Classes
    labels_type: type[Labels] = Labels

    def verdict(self, label: Any, offered: Collection[Label], whole: bool = True) -> Any:
        """Check a user's label, which they chose among those `offered`, on the `whole` item or on a snippet."""
        if isinstance(label, list | tuple | set):
            raise AalError(f"A label must be a string or an integer, not {label!r:.40}. Tags need multi_label.")
        return as_label(label)

    def names_in(self, verdict: Any) -> Collection[Label]:
        return [] if verdict is None else [verdict]

    def label(self, verdict: Any, classes: Sequence[Label]) -> Any:
        return verdict

    def adds_nothing(self, verdict: Any, to: Any) -> bool:
        return verdict == to

    def safest(self, probabilities: Array) -> tuple[list[Any], Array]:
        """Return the guesses that are likeliest to be wholly right, and the chance that each is."""
        return probabilities.argmax(axis=1).tolist(), probabilities.max(axis=1)

    def guessed(self, guess: Any, classes: Sequence[Label]) -> Any:
        return None if guess == UNLABELLED else classes[guess]

    def renumbered(self, guesses: list[Any], targets: list[int]) -> list[Any]:
        """Return the guesses with each index replaced by its target, which is UNLABELLED for a class that is gone."""
        return [targets[guess] for guess in guesses]

    def differ(self, guesses: Sequence[Any], labels: Labels, items: Array) -> Array:
        return labels.target_of[items] != np.array(guesses, np.int64)

    def completed(self, verdict: Any, predicted: Any, classes: Sequence[Label]) -> Any:
        """Return a label in which the model fills in what people have left open."""
        return predicted if verdict is None else verdict


class SeveralTags(OneClass):
    multi_label = True
    fewest_classes = 1
    classes_type, labels_type = TagClasses, TagLabels

    def verdict(self, label: Any, offered: Collection[Label], whole: bool = True) -> Tags | None:
        if isinstance(label, Tags) or is_missing(label):
            return label if isinstance(label, Tags) else None
        if isinstance(label, str | bytes | Mapping) or not isinstance(label, Iterable):
            raise AalError(f"With several tags an item, a label is a list, such as [{label!r:.40}], or [] for none.")
        names = list(map(as_label, label))
        if None in names:
            raise AalError("A tag needs a name. For an item that has none, give [].")
        return Tags.among((name for name in names if name is not None), offered, whole)

    def names_in(self, verdict: Any) -> Collection[Label]:
        return [] if verdict is None else verdict.mentioned

    def label(self, verdict: Any, classes: Sequence[Label]) -> list[Label] | None:
        return verdict and verdict.listed(classes)

    def adds_nothing(self, verdict: Any, to: Any) -> bool:
        return verdict == to or (None not in (verdict, to) and to.then(verdict) == to)

    def safest(self, probabilities: Array) -> tuple[list[Any], Array]:
        guesses = [np.flatnonzero(row > 0.5).tolist() for row in probabilities]
        return guesses, np.maximum(probabilities, 1 - probabilities).prod(axis=1)

    def guessed(self, guess: Any, classes: Sequence[Label]) -> list[Label]:
        return [classes[target] for target in guess]

    def renumbered(self, guesses: list[Any], targets: list[int]) -> list[Any]:
        return [sorted({targets[tag] for tag in guess} - {UNLABELLED}) for guess in guesses]

    def differ(self, guesses: Sequence[Any], labels: Labels, items: Array) -> Array:
        differs, places = np.ones(len(items), bool), np.flatnonzero(labels.is_complete[items])
        for place, cells in zip(places.tolist(), labels.truth(items[places]), strict=True):
            differs[place] = np.flatnonzero(cells).tolist() != guesses[place]
        return differs

    def completed(self, verdict: Any, predicted: Any, classes: Sequence[Label]) -> Any:
        return predicted if verdict is None else Tags.among(predicted or (), classes).then(verdict).listed(classes)


Task = OneClass
