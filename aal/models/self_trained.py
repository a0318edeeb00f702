"""A student mixed with a naive Bayes model of words, which it has taught on the unlabelled pool."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor

from aal.protocols import Matrix, Predicts, State
from aal.records import Array


@dataclass(frozen=True)
class SelfTrained:
    """Takes rows that hold the student's features, and then the words'."""

    student: Predicts
    seen: Array
    """The classes that have labels. The others keep the student's probabilities."""
    weight: Array
    bias: Array
    mix: float

    def predict_proba(self, features: Matrix) -> Tensor:
        split = features.shape[1] - len(self.weight)
        probabilities = self.student.predict_proba(features[:, :split].toarray()).numpy().copy()  # type: ignore[union-attr]
        among_seen = probabilities[:, self.seen]
        words = features @ np.pad(self.weight, ((split, 0), (0, 0))) + self.bias
        mixed = softmax((1 - self.mix) * centred_log(among_seen) + self.mix * words, axis=1)
        probabilities[:, self.seen] = mixed * among_seen.sum(axis=1, keepdims=True)
        return torch.from_numpy(probabilities)

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)


def centred_log(probabilities: Array) -> Array:
    scores = np.log(probabilities + 1e-6)
    return scores - scores.mean(axis=1, keepdims=True)
