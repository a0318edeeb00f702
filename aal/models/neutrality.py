"""Models of the chance that a snippet gets a label rather than "can't tell"."""

from __future__ import annotations

import copy
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from aal.capabilities import restored, snapshot_of
from aal.models.design import Features
from aal.models.saved import SavedModule
from aal.protocols import Classifier, State

RECENT = 300  # Answers. An annotator changes over a long day.
TYPICAL, LONGEST = 25, 400  # Words.
CURVE_PRIOR, CURVE_SPREAD = (0.8, 0.8, 0.0), (1.5, 0.7, 0.7)
NEWTON_STEPS = 8


class ByContent(SavedModule):
    """The paper's Q(z | x): a classifier of snippets. It expects an answer until it has seen both outcomes.

    Args:
        classifier: Learns to tell the snippets that get a label from those that get "can't tell".
    """

    saved = ("informed",)
    certain: Tensor

    def __init__(self, classifier: Classifier) -> None:
        super().__init__()
        self.classifier = classifier
        self.informed = False
        self.register_buffer("certain", torch.ones(1), persistent=False)

    def fit(self, features: Features, sizes: Tensor, answered: Tensor) -> None:
        self.informed = 0 < int(answered.sum()) < len(answered)
        if self.informed:
            self.classifier.fit(features, answered.long(), 2)

    def forward(self, features: Features, sizes: Tensor) -> Tensor:
        if not self.informed:
            return self.certain.repeat(len(sizes))
        return self.classifier.predict_proba(features)[:, 1].to(self.certain.device)

    def snapshot(self) -> State:
        """The classifier may be a user's, which need not be a torch module."""
        return {"informed": self.informed, "classifier": snapshot_of(self.classifier)}

    def restore(self, snapshot: State) -> None:
        self.informed = restored(self.classifier, snapshot["classifier"]) and snapshot["informed"]


class BySize(SavedModule):
    """The share of answers among earlier questions of about the same size, starting from one imagined answer."""

    log_sizes: Tensor
    answered: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("log_sizes", torch.zeros(0))
        self.register_buffer("answered", torch.zeros(0))

    def fit(self, features: Features, sizes: Tensor, answered: Tensor) -> None:
        self.log_sizes, self.answered = sizes.to(self.log_sizes).log1p(), answered.to(self.answered)

    def forward(self, features: Features, sizes: Tensor) -> Tensor:
        nearness = torch.exp(-8 * (sizes.to(self.log_sizes).log1p()[:, None] - self.log_sizes) ** 2)
        return (nearness @ self.answered + 1) / (nearness.sum(dim=1) + 1)


class SizeCurve(SavedModule):
    """Bayesian logistic regression, by Laplace's approximation, on a snippet's log size and whether it is the whole.

    Unlike `BySize`, it expects more of longer snippets before it has tried one, and knows how sure it is.
    """

    covariance: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.tensor(CURVE_PRIOR, dtype=torch.float64))
        self.register_buffer("covariance", torch.tensor(CURVE_SPREAD, dtype=torch.float64).square().diag())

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
    certain: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("certain", torch.ones(1), persistent=False)

    def fit(self, features: Features, sizes: Tensor, answered: Tensor) -> None:
        """There is nothing to learn."""

    def forward(self, features: Features, sizes: Tensor) -> Tensor:
        return self.certain.repeat(len(sizes))
