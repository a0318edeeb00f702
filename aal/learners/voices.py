"""All that there is to learn from, and the opinions that are formed on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Voice:
    """A mix, with its scores of the sample and of the labelled items."""

    mix: Mix
    sample: Array
    held_out: Array
    """As if each item's own label were unknown."""

    @classmethod
    def linear(cls, reading: str, weight: Array, evidence: Evidence, held_out: Array | None = None) -> Voice:
        """`held_out` is a weight that the labelled items had no part in, if they had one in `weight`."""
        mix = Mix(np.zeros(evidence.classes), {reading: weight.astype(np.float32)})
        sample, unled = mix.scores(evidence.sample), weight if held_out is None else held_out
        voice = cls(mix, sample, evidence.labelled[reading] @ unled).standardised()
        if held_out is None:
            return voice
        reference = evidence.sample[reading][:: max(1, len(sample) // 500)] @ held_out
        return cls(voice.mix, voice.sample, standardised_by(evidence.labelled[reading] @ held_out, reference))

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
