"""Linear base models whose weights follow from each class's sum of rows, so that a row is left out by subtracting it.

Each takes a row's likeliest class for its class. Shapes: rows are (items, columns), and logits (items, classes).
"""

from __future__ import annotations

import torch
from torch import Tensor

from aal.models import tensors
from aal.models.kernel import cholesky_solve, whitened
from aal.models.saved import SavedModule
from aal.models.training_set import Link
from aal.utils import checks

WIDEST = 1_100  # Wider rows go by the classes' means, since their covariance is slow to invert.
ENOUGH_ROWS = 2_000  # For a covariance.
TINY = 1e-6


class Linear(SavedModule):
    weight: Tensor
    """Of shape (columns, classes)."""

    def __init__(self) -> None:
        super().__init__()
        self.register_empty("weight")

    def logits(self, rows: Tensor) -> Tensor:
        return tensors.times(rows, self.weight)


class MultinomialNB(Linear):
    """Naive Bayes on sparse weighted words (Manning, Raghavan and Schütze 2008, section 13.2), with no class prior.

    Args:
        smoothing: The count that each word starts with, in a class of the mean size. It is in proportion to the size,
            or rare words would all point to the small classes.
    """

    def __init__(self, smoothing: float = 0.1) -> None:
        super().__init__()
        self.smoothing = checks.positive("smoothing", smoothing)

    def learn(self, rows: Tensor, targets: Tensor, weights: Tensor, link: Link, left_out: Tensor) -> Tensor:
        members, weights, (width, classes) = targets.argmax(dim=1), weights[:, 0], (rows.shape[1], targets.shape[1])
        counts = tensors.class_sums(rows, members, weights, classes).abs()
        sizes = counts.sum(dim=0)
        counts += self.smoothing * classes * sizes / sizes.sum().clamp(min=TINY) + TINY**2
        totals = counts.sum(dim=0)
        logarithms = (counts * (width / totals) + TINY).log()
        self.weight = (logarithms - logarithms.mean(dim=1, keepdim=True)) * (sizes > 0)

        rows, members, weights = tensors.take(rows, left_out), members[left_out], weights[left_out]
        owners, columns, values = (part.to(self.device) for part in tensors.entries(rows))
        own, values = members[owners], values.abs()
        by_word = (1 - weights[owners] * values / counts[columns, own]).clamp(min=TINY).log() * values
        by_word, length = (weights.new_zeros(len(weights)).index_add_(0, owners, part) for part in (by_word, values))
        loss = by_word - length * (1 - weights * length / totals[members]).clamp(min=TINY).log()
        return self.logits(rows) + loss[:, None] * targets[left_out]


class LinearDiscriminant(Linear):
    """Each class's direction: its mean, in coordinates where the rows have no correlations, at unit length.

    Args:
        shrinkage: What is added to the covariance's diagonal, as a multiple of its mean. With None, correlations are
            ignored, and a logit is the cosine with the class's mean.
    """

    def __init__(self, shrinkage: float | None = 2.0) -> None:
        super().__init__()
        self.shrinkage = None if shrinkage is None else checks.positive("shrinkage", shrinkage)

    def learn(self, rows: Tensor, targets: Tensor, weights: Tensor, link: Link, left_out: Tensor) -> Tensor:
        members, weights = targets.argmax(dim=1), weights[:, 0]
        sums, root = tensors.class_sums(rows, members, weights, targets.shape[1]), self._root(rows)
        directions = sums if root is None else cholesky_solve(root, sums)
        lengths = (directions * sums).sum(dim=0)
        self.weight = directions / lengths.clamp(min=TINY**2).sqrt()

        rows, members, weights = tensors.take(rows, left_out), members[left_out], weights[left_out]
        logits = self.logits(rows)
        own = tensors.squared_lengths(rows if root is None else whitened(root, rows.float())).to(logits)
        with_all = logits.gather(1, members[:, None])[:, 0] * lengths[members].sqrt()
        rest = lengths[members] - 2 * weights * with_all + weights**2 * own
        without = (with_all - weights * own) / rest.clamp(min=TINY**2).sqrt() * (rest > 1e-4 * lengths[members])
        return logits.scatter(1, members[:, None], without[:, None])

    def _root(self, rows: Tensor) -> Tensor | None:
        if self.shrinkage is None or not tensors.is_dense(rows) or rows.shape[1] > WIDEST:
            return None
        some = rows[:: max(1, len(rows) // ENOUGH_ROWS)].float()
        covariance = some.T @ some / max(1, len(some))
        covariance.diagonal().add_(self.shrinkage * covariance.diagonal().mean() + TINY**2)
        return torch.linalg.cholesky(covariance)
