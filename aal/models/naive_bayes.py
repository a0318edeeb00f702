"""Categorical naive Bayes with a Dirichlet prior: equations 1, 2 and 5 of the stream paper."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn

from aal.errors import AalError
from aal.models.lookup import Lookup
from aal.models.saved import SavedModule
from aal.models.tensors import Features, as_matrix, finest
from aal.records import Array
from aal.utils import checks


class NaiveBayes(SavedModule):
    """Takes bins from 0 to `categories` - 1, and -1 for a missing value.

    As in scikit-learn, the prior is spread over a feature's bins up to the highest that a labelled row has had.
    Shapes: features are (items, columns), and probabilities (items, classes).

    Args:
        categories: The most bins that a feature may have.
        alpha: The Dirichlet prior's count for each bin.
        forget: The share of every count that is lost with each new row.
        device: Where the counts live.

    >>> model = NaiveBayes(categories=2, alpha=1)
    >>> model.fit(torch.tensor([[0], [0], [1], [1]]), torch.tensor([0, 0, 1, 1]), 2)
    >>> model(torch.tensor([[0], [-1]])).round(decimals=2).tolist()
    [[0.75, 0.25], [0.5, 0.5]]
    """

    needs_bins = True
    saved = ("categories", "alpha", "forget")
    counts: Tensor
    """Of shape (classes, features, categories)."""
    class_counts: Tensor
    support: Tensor
    """Of shape (features, categories): 1 for the bins that are in use, of which there are at least two."""

    def __init__(
        self, categories: int = 10, alpha: float = 0.5, forget: float = 0.0, device: torch.device | str = "cpu"
    ) -> None:
        super().__init__(device)
        self.categories = checks.whole_number("model.categories", categories, least=2)
        self.alpha = checks.positive("model.alpha", alpha)
        self.forget = checks.number("model.forget", forget, 0, 0.999)
        for name, shape in {"counts": (0, 0, categories), "support": (0, categories), "class_counts": (0,)}.items():
            self.register_buffer(name, self.place.new_zeros(shape, dtype=finest(self.device)))

    def fit(self, features: Features, targets: Tensor, classes: int, weights: Tensor | None = None) -> None:
        """Count the rows, oldest first, as if they had come one at a time."""
        checked = self._checked(features)
        bins = torch.tensor(checked, device=self.counts.device)
        targets = torch.as_tensor(targets, dtype=torch.long, device=bins.device)
        worth = (1 - self.forget) ** torch.arange(len(targets) - 1, -1, -1).to(self.counts)
        worth = worth if weights is None else worth * weights.to(worth)
        self.counts = self.counts.new_zeros(classes, bins.shape[1], self.categories)
        self.class_counts = self.counts.new_zeros(classes).index_add_(0, targets, worth)
        row, column = (bins >= 0).nonzero(as_tuple=True)
        self.counts.index_put_((targets[row], column, bins[row, column]), worth[row], accumulate=True)
        self.support = self._up_to(checked.max(axis=0, initial=1))

    def update(self, row: Array | Tensor, target: int) -> None:
        """Count one more row, in a time that does not depend on how many came before."""
        bins = self._checked(row)
        if not len(self.counts):
            self.fit(bins[:0].reshape(0, len(bins)), torch.zeros(0, dtype=torch.long), target + 1)
        if (new := target + 1 - len(self.counts)) > 0:
            self.counts = nn.functional.pad(self.counts, (0, 0, 0, 0, 0, new))
            self.class_counts = nn.functional.pad(self.class_counts, (0, new))
        if self.forget:
            self.counts.mul_(1 - self.forget)
            self.class_counts.mul_(1 - self.forget)
        self.counts[target].add_(torch.from_numpy(np.arange(self.categories) == bins[:, None]).to(self.counts))
        self.class_counts[target].add_(1)
        self.support.clamp_(min=self._up_to(bins))

    def likelihoods(self) -> Tensor:
        """Return the posterior mean of p(value | class), shaped like `counts`."""
        return self._normalised(self.counts + self.alpha)

    def committee(self, members: int, gamma: float, generator: torch.Generator) -> Tensor:
        """Draw `members` sets of likelihoods from the posterior in one go (equation 5)."""
        shapes = (self.counts + self.alpha).to(generator.device).expand(members, -1, -1, -1)
        draws = torch._standard_gamma(shapes, generator).add_(gamma)  # Dirichlet.sample takes no generator.
        return self._normalised(draws.to(self.counts))

    def bins_in_use(self) -> Array:
        return self.support.cpu().numpy() > 0

    def log_prior(self) -> Tensor:
        counts = self.class_counts + torch.finfo(self.class_counts.dtype).tiny
        return counts.log() - counts.sum().log()

    def forward(self, features: Features) -> Tensor:
        """Return probabilities of shape (rows, classes), on the module's device."""
        log_likelihood = Lookup(self.likelihoods()[None])(self._checked(features))[0].T
        return torch.softmax(log_likelihood + self.log_prior(), dim=1)

    def predict_proba(self, features: Features) -> Tensor:
        """As `forward`, but on the CPU."""
        return self(features).cpu()

    def _normalised(self, weights: Tensor) -> Tensor:
        return weights.div_((weights * self.support).sum(dim=-1, keepdim=True))

    def _up_to(self, highest: Array) -> Tensor:
        return torch.from_numpy(np.arange(self.categories) <= highest[:, None]).to(self.counts)

    def _checked(self, features: Features) -> Array:
        bins = as_matrix(features)
        if not isinstance(bins, np.ndarray) or bins.dtype.kind not in "iu":
            raise AalError("model=naive_bayes takes categories, as dense integers. Use features=bins.")
        if bins.max(initial=0) >= self.categories:
            raise AalError(f"There are more bins than model.categories={self.categories}. Raise it.")
        return bins.astype(np.int64, copy=False)
