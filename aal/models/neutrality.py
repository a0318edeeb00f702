"""Models of the chance that a snippet gets a label rather than "can't tell"."""

from __future__ import annotations

import copy
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from aal.models.saved import SavedModule
from aal.models.tensors import Features, finest
from aal.protocols import Classifier, State, restored, snapshot_of

RECENT = 300  # Answers. An annotator changes over a long day.
TYPICAL, LONGEST = 25, 400  # Words.
CURVE_PRIOR, CURVE_SPREAD = (0.8, 0.8, 0.0), (1.5, 0.7, 0.7)
NEWTON_STEPS = 8


class ByContent(SavedModule):
    """The paper's Q(z | x): a classifier of snippets. It expects an answer until it has seen both outcomes.

    Args:
        classifier: Learns to tell the snippets that get a label from those that get "can't tell".
        device: Where its chances are.
    """

    saved = ("informed",)

    def __init__(self, classifier: Classifier, device: torch.device | str = "cpu") -> None:
        super().__init__(device)
        self.classifier = classifier
        self.informed = False

    def fit(self, features: Features, sizes: Tensor, answered: Tensor) -> None:
        self.informed = 0 < int(answered.sum()) < len(answered)
        if self.informed:
            self.classifier.fit(features, answered.long(), 2)

    def forward(self, features: Features, sizes: Tensor) -> Tensor:
        if not self.informed:
            return self.place.new_ones(len(sizes))
        return self.classifier.predict_proba(features)[:, 1].to(self.place)

    def snapshot(self) -> State:
        """The classifier may be a user's, which need not be a torch module."""
        return {"informed": self.informed, "classifier": snapshot_of(self.classifier)}

    def restore(self, snapshot: State) -> None:
        self.informed = restored(self.classifier, snapshot["classifier"]) and snapshot["informed"]


class BySize(SavedModule):
    """The share of answers among earlier questions of about the same size, starting from one imagined answer.

    Args:
        device: Where it runs.
    """

    log_sizes: Tensor
    answered: Tensor

    def __init__(self, device: torch.device | str = "cpu") -> None:
        super().__init__(device)
        self.register_empty("log_sizes", "answered")

    def fit(self, features: Features, sizes: Tensor, answered: Tensor) -> None:
        self.log_sizes, self.answered = sizes.to(self.log_sizes).log1p(), answered.to(self.answered)

    def forward(self, features: Features, sizes: Tensor) -> Tensor:
        nearness = torch.exp(-8 * (sizes.to(self.log_sizes).log1p()[:, None] - self.log_sizes) ** 2)
        return (nearness @ self.answered + 1) / (nearness.sum(dim=1) + 1)


class SizeCurve(SavedModule):
    """Bayesian logistic regression, by Laplace's approximation, on a snippet's log size and whether it is the whole.

    Unlike `BySize`, it expects more of longer snippets before it has tried one, and knows how sure it is.

    Args:
        device: Where it runs.
    """

    covariance: Tensor

    def __init__(self, device: torch.device | str = "cpu") -> None:
        super().__init__(device)
        self.weight = nn.Parameter(self.place.new_tensor(CURVE_PRIOR, dtype=finest(self.device)))
        self.register_buffer("covariance", self.weight.new_tensor(CURVE_SPREAD).square().diag())

    def fit(self, features: Features, sizes: Tensor, answered: Tensor) -> None:
        self.fit_lengths(sizes, torch.zeros_like(sizes), answered)

    def forward(self, features: Features, sizes: Tensor) -> Tensor:
        return self.at_lengths(sizes, torch.zeros_like(sizes))

    @torch.no_grad()
    def fit_lengths(self, sizes: Tensor, whole: Tensor, answered: Tensor) -> None:
        rows, outcomes = self._rows(sizes, whole)[-RECENT:], answered.to(self.weight)[-RECENT:]
        prior, precision = self.weight.new_tensor(CURVE_PRIOR), self.weight.new_tensor(CURVE_SPREAD) ** -2
        weight = prior
        for _ in range(NEWTON_STEPS):
            chance = torch.sigmoid(rows @ weight)
            # The floor damps the step, which would overshoot after a run of equal outcomes.
            curvature = rows.T * (chance * (1 - chance)).clamp(min=0.1) @ rows + precision.diag()
            slope = rows.T @ (outcomes - chance) - (weight - prior) * precision
            weight = weight + torch.linalg.solve(curvature, slope)
        self.weight.copy_(weight)
        self.covariance = torch.linalg.inv(curvature)

    def at_lengths(self, sizes: Tensor, whole: Tensor) -> Tensor:
        return torch.sigmoid(self._rows(sizes, whole) @ self.weight.detach())

    def drawn(self, rng: np.random.Generator) -> Self:
        draw = rng.multivariate_normal(self.weight.tolist(), self.covariance.tolist())
        other = copy.deepcopy(self)
        other.weight = nn.Parameter(self.weight.new_tensor(draw))
        return other

    def _rows(self, sizes: Tensor, whole: Tensor) -> Tensor:
        log_sizes = (sizes.to(self.weight).clamp(1, LONGEST) / TYPICAL).log()
        return torch.stack([torch.ones_like(log_sizes), log_sizes, whole.to(log_sizes)], dim=1)


class AlwaysAnswers(SavedModule):
    """Expects an answer to every snippet.

    Args:
        device: Where it runs.
    """

    def __init__(self, device: torch.device | str = "cpu") -> None:
        super().__init__(device)

    def fit(self, features: Features, sizes: Tensor, answered: Tensor) -> None:
        """There is nothing to learn."""

    def forward(self, features: Features, sizes: Tensor) -> Tensor:
        return self.place.new_ones(len(sizes))
