"""All that there is to learn from, and the opinions that are formed on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from aal.models.mix import Mix, Readings
from aal.records import WORDS, Array


@dataclass(frozen=True)
class Evidence:
    labelled: Readings
    targets: Array
    names: Readings
    """A row for each class, under each reading that a model takes."""
    named: dict[str, Array]
    """By reading, whether each class's row says anything."""
    sample: Readings
    """Of the pool, with no regard to labels."""

    @property
    def classes(self) -> int:
        return len(self.named[WORDS])

    def of_the_last(self, labels: int) -> Evidence:
        labelled = {reading: rows[-labels:] for reading, rows in self.labelled.items()}
        return replace(self, labelled=labelled, targets=self.targets[-labels:])


@dataclass(frozen=True)
class Voice:
    """A mix, with its scores of the sample and of the labelled items."""

    mix: Mix
    sample: Array
    held_out: Array
    """As if each item's own label were unknown."""

    @classmethod
    def of(cls, mix: Mix, sample: Readings, held_out: Array) -> Voice:
        """Standardise a mix. `held_out` is standardised already."""
        return replace(cls(mix, mix.scores(sample), held_out).standardised(), held_out=held_out)

    @classmethod
    def linear(cls, reading: str, weight: Array, evidence: Evidence, unled: Array | None = None) -> Voice:
        """If the labelled items had a part in `weight`, `unled` is the weight without them."""
        mix, labelled = (
            Mix(np.zeros(evidence.classes), {reading: weight.astype(np.float32)}),
            evidence.labelled[reading],
        )
        if unled is None:
            return cls(mix, mix.scores(evidence.sample), labelled @ weight).standardised()
        rows = evidence.sample[reading]
        reference = rows[:: max(1, rows.shape[0] // 500)]
        return cls.of(mix, evidence.sample, standardised_by(labelled @ unled, reference @ unled))

    def standardised(self) -> Voice:
        """Over the sample, each class then scores 0 on average, and the scores' spread is 1."""
        scale = spread(self.sample)
        return self.rescaled(1 / scale, -self.sample.mean(axis=0) / scale)

    def rescaled(self, factor: Array | float, shift: Array | float = 0.0) -> Voice:
        return Voice(self.mix.rescaled(factor, shift), self.sample * factor + shift, self.held_out * factor + shift)

    def __add__(self, other: Voice) -> Voice:
        return Voice(self.mix + other.mix, self.sample + other.sample, self.held_out + other.held_out)


def chorus(voices: Sequence[Voice], weights: Sequence[float] | Array) -> Voice:
    return reduce(add, (voice.rescaled(weight) for voice, weight in zip(voices, weights, strict=True)))


def spread(scores: Array) -> float:
    """A voice that scores all items alike gets an infinite spread, which silences it."""
    centred = scores - scores.mean(axis=0)
    found = float((centred - centred.mean(axis=1, keepdims=True)).std())
    return found if found > 1e-5 else np.inf


def standardised_by(scores: Array, sample: Array) -> Array:
    return (scores - sample.mean(axis=0)) / spread(sample)
