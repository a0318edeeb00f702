"""Categorical naive Bayes with a Dirichlet prior: equations 1, 2 and 5 of the stream paper."""

from __future__ import annotations

from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from aal import checks
from aal.errors import AalError
from aal.models.lookup import Lookup, softmax
from aal.protocols import Matrix, State
from aal.records import Array


class NaiveBayes(nn.Module):
    """Takes bins from 0 to `categories` - 1, and -1 for a missing value.

    As in scikit-learn, the prior is spread over a feature's bins up to the highest that a labelled row has had.
    Its counts stay on the CPU, because one row's work is far less than a trip to another device.
    """

    needs_bins = True
    counts: Tensor
    """Of shape (classes, features, categories)."""
    class_counts: Tensor
    support: Tensor
    """Of shape (features, categories): 1 for the bins that are in use, of which there are at least two."""

    def __init__(self, categories: int = 10, alpha: float = 0.5, forget: float = 0.0) -> None:
        super().__init__()
        self.categories = checks.whole_number("model.categories", categories, least=2)
        self.alpha = checks.positive("model.alpha", alpha)
        self.forget = checks.number("model.forget", forget, 0, 0.999)
        self.register_buffer("counts", torch.zeros(0, 0, categories, dtype=torch.float64))
        self.register_buffer("support", torch.zeros(0, categories, dtype=torch.float64))
        self.register_buffer("class_counts", torch.zeros(0, dtype=torch.float64))

    def fit(self, features: Matrix, targets: Tensor, classes: int, weights: Tensor | None = None) -> None:
        """Count the rows, oldest first, as if they had come one at a time."""
        bins = torch.from_numpy(self._checked(features))
        worth = (1 - self.forget) ** torch.arange(len(targets) - 1, -1, -1, dtype=torch.float64)
        worth = worth if weights is None else worth * weights
        self.counts = self.counts.new_zeros(classes, bins.shape[1], self.categories)
        self.class_counts = self.counts.new_zeros(classes).index_add_(0, targets, worth)
        row, column = (bins >= 0).nonzero(as_tuple=True)
        self.counts.index_put_((targets[row], column, bins[row, column]), worth[row], accumulate=True)
        highest = torch.from_numpy(bins.numpy().max(axis=0, initial=1))
        self.support = (torch.arange(self.categories) <= highest[:, None]).double()

    def update(self, row: Array, target: int) -> None:
        """Count one more row, in a time that does not depend on how many came before."""
        if not len(self.counts):
            self.fit(row[:0].reshape(0, len(row)), torch.zeros(0, dtype=torch.long), target + 1)
        if (new := target + 1 - len(self.counts)) > 0:
            self.counts = nn.functional.pad(self.counts, (0, 0, 0, 0, 0, new))
            self.class_counts = nn.functional.pad(self.class_counts, (0, new))
        counts, class_counts = self.counts.numpy(), self.class_counts.numpy()  # Views, and quicker to index.
        if self.forget:
            counts *= 1 - self.forget
            class_counts *= 1 - self.forget
        present = np.flatnonzero(row >= 0)
        counts[target, present, row[present]] += 1
        class_counts[target] += 1
        self.support.numpy()[np.arange(self.categories) <= row[:, None]] = 1

    def likelihoods(self) -> Tensor:
        """Return the posterior mean of p(value | class), shaped like `counts`."""
        return self._normalised(self.counts + self.alpha)

    def committee(self, members: int, gamma: float, generator: torch.Generator) -> Tensor:
        """Draw `members` sets of likelihoods from the posterior in one go (equation 5)."""
        shapes = (self.counts + self.alpha).expand(members, -1, -1, -1)
        draws = torch._standard_gamma(shapes, generator).add_(gamma)  # Dirichlet.sample takes no generator.
        return self._normalised(draws)

    def log_prior(self) -> Array:
        counts = self.class_counts.numpy() + 1e-300
        return np.log(counts / counts.sum())

    def forward(self, features: Matrix) -> Tensor:
        log_likelihood = Lookup(self.likelihoods()[None])(self._checked(features))[0]
        return torch.from_numpy(softmax(log_likelihood + self.log_prior()[:, None]).T)

    def predict_proba(self, features: Matrix) -> Tensor:
        return self(features)

    def state(self) -> State:
        return {"alpha": self.alpha, "buffers": {name: buffer.numpy() for name, buffer in self.named_buffers()}}

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls(state["buffers"]["counts"].shape[2], state["alpha"])
        for name, buffer in state["buffers"].items():
            model.register_buffer(name, torch.tensor(buffer))
        return model

    def _normalised(self, weights: Tensor) -> Tensor:
        return weights.div_((weights * self.support).sum(dim=-1, keepdim=True))

    def _checked(self, features: Matrix) -> Array:
        if not isinstance(features, np.ndarray) or features.dtype.kind != "i":
            raise AalError("model=naive_bayes takes categories. Use features=bins.")
        if features.max(initial=0) >= self.categories:
            raise AalError(f"There are more bins than model.categories={self.categories}. Raise it.")
        return features
