"""Models that give each of several tags a probability of its own."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self

import numpy as np
import torch
from scipy.special import expit, logit
from torch import Tensor

from aal.models.kernel import MOST_FOR_CLOSED_FORM, KernelClassifier
from aal.protocols import Matrix, Predicts, State
from aal.records import WORDS, Array

LOOSER = 10  # Than C says. Most of a tag's answers are "no", and those are noisy.


class Scores(Protocol):
    def scores(self, rows: Matrix) -> Array:
        """Return shape (rows, tags), higher where a tag is likelier."""


class TagKernel(KernelClassifier):
    """Least squares for all the tags at once. Those that are known on the same rows share one solution."""

    @torch.no_grad()
    def fit_tags(self, rows: Matrix, wanted: Array, weights: Array) -> Array:
        """Both arrays have a column for each tag. Return each row's scores by a fit on the other rows."""
        parts = np.array_split(np.arange(len(wanted)), max(1, -(-len(wanted) // MOST_FOR_CLOSED_FORM)))
        solved = [self._solved(rows[part], wanted[part], weights[part]) for part in parts]
        self._adopt(rows)
        self.weight = torch.cat([weight for weight, _ in solved]).to(self.weight) / len(parts)
        return torch.cat([held_out for _, held_out in solved]).numpy()

    @torch.no_grad()
    def scores(self, rows: Matrix) -> Array:
        return self._mapped(rows).numpy(force=True)

    def _solved(self, rows: Matrix, wanted: Array, weights: Array) -> tuple[Tensor, Tensor]:
        self._adopt(rows)
        landmarks = self._landmarks()
        likeness, targets = self._likeness(landmarks, landmarks).cpu().double(), torch.from_numpy(wanted).double()
        weight, own = torch.zeros_like(targets), torch.zeros_like(targets)
        patterns, pattern_of = np.unique(weights.T, axis=0, return_inverse=True)
        for number, pattern in enumerate(patterns):
            known, tags = (torch.from_numpy(np.flatnonzero(it)) for it in (pattern, pattern_of == number))
            ridge = LOOSER / self.logistic.C / torch.from_numpy(pattern)[known]
            inverse = torch.cholesky_inverse(torch.linalg.cholesky(likeness[known][:, known] + ridge.diag()))
            solution = weight[known[:, None], tags] = inverse @ targets[known][:, tags]
            own[known[:, None], tags] = solution * (1 / inverse.diagonal() - ridge)[:, None]
        return weight, likeness @ weight - own


@dataclass(frozen=True)
class OnePerTag:
    """Any classifier, once for each tag. None stands where there was nothing to learn."""

    models: list[Predicts | None]

    def scores(self, rows: Matrix) -> Array:
        chances = [np.full(rows.shape[0], 0.5) if it is None else it.predict_proba(rows)[:, 1] for it in self.models]
        return logit(np.column_stack(chances).clip(1e-3, 1 - 1e-3))

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)


@dataclass(frozen=True)
class TagMix:
    """Each tag's log-odds are a weighted sum of scores, each on its own reading of the items."""

    bias: Array
    linear: dict[str, Array] = field(default_factory=dict)
    """By reading, weights of shape (columns, tags)."""
    models: list[tuple[str, Scores, Array]] = field(default_factory=list)
    """A reading, the model that takes it, and a weight for its score of each tag."""

    def predict_proba(self, features: Any) -> Tensor:
        """Take the features by reading, or those of the words alone."""
        readings = features if isinstance(features, dict) else {WORDS: features}
        total = np.tile(self.bias, (readings[WORDS].shape[0], 1)).astype(np.float32)
        for reading, weight in self.linear.items():
            total += readings[reading] @ weight
        for reading, model, weight in self.models:
            total += weight * model.scores(readings[reading])
        return torch.from_numpy(expit(total))

    def rescaled(self, factor: Array, shift: Array | float = 0.0) -> TagMix:
        linear = {reading: (weight * factor).astype(np.float32) for reading, weight in self.linear.items()}
        models = [(reading, model, weight * factor) for reading, model, weight in self.models]
        return TagMix(self.bias * factor + shift, linear, models)

    def __add__(self, other: TagMix) -> TagMix:
        """No reading is linear in both."""
        return replace(
            self, bias=self.bias + other.bias, linear=self.linear | other.linear, models=self.models + other.models
        )

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)
