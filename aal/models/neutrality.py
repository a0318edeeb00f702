"""Models of the chance that a snippet gets a label rather than "can't tell"."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from aal.protocols import Classifier, Matrix


class ByContent(nn.Module):
    """The paper's Q(z | x): a classifier of snippets. It expects an answer until it has seen both outcomes."""

    def __init__(self, classifier: Classifier) -> None:
        super().__init__()
        self.classifier = classifier
        self.informed = False

    def fit(self, features: Matrix, sizes: Tensor, answered: Tensor) -> None:
        self.informed = 0 < int(answered.sum()) < len(answered)
        if self.informed:
            self.classifier.fit(features, answered.long(), 2)

    def forward(self, features: Matrix, sizes: Tensor) -> Tensor:
        return self.classifier.predict_proba(features)[:, 1] if self.informed else torch.ones(len(sizes))


class BySize(nn.Module):
    """The share of answers among earlier questions of about the same size, starting from one imagined answer."""

    def __init__(self) -> None:
        super().__init__()
        self.log_sizes, self.answered = torch.zeros(0), torch.zeros(0)

    def fit(self, features: Matrix, sizes: Tensor, answered: Tensor) -> None:
        self.log_sizes, self.answered = sizes.log1p(), answered.float()

    def forward(self, features: Matrix, sizes: Tensor) -> Tensor:
        nearness = torch.exp(-8 * (sizes.log1p()[:, None] - self.log_sizes) ** 2)
        return (nearness @ self.answered + 1) / (nearness.sum(dim=1) + 1)


class AlwaysAnswers(nn.Module):
    def fit(self, features: Matrix, sizes: Tensor, answered: Tensor) -> None:
        """There is nothing to learn."""

    def forward(self, features: Matrix, sizes: Tensor) -> Tensor:
        return torch.ones(len(sizes))
