"""What a stacked model is fitted on, under which link, and what its base models say of those rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TypeAlias

import torch
from torch import Tensor

from aal.utils import checks

Views: TypeAlias = dict[str, Tensor]
"""The same items' features, of shape (items, columns), under the name of each feature view."""
SILENT = 1e-5  # Logits that vary less than this say nothing, and must not be blown up to match the others.


class Softmax:
    """One class an item. This link and its loss are all that differs from several tags.

    Shapes: logits, targets and probabilities are (items, classes).
    """

    multi_label = False

    def __call__(self, logits: Tensor) -> Tensor:
        return torch.softmax(logits, dim=1)

    def loss(self, logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
        """Return the sum of the weighted log losses."""
        return -(weights * targets * torch.log_softmax(logits, dim=1)).sum()

    def centred(self, targets: Tensor, weights: Tensor) -> Tensor:
        """Return the targets for least squares, in which 0 is what an item far from every label should get."""
        return targets - 1 / targets.shape[1]

    def spread(self, logits: Tensor) -> Tensor:
        """Return how much logits vary over the items. What all of an item's classes share does not count."""
        centred = logits - logits.mean(dim=0)
        return (centred - centred.mean(dim=1, keepdim=True)).square().mean().sqrt()

    def likelihood(self, probabilities: Tensor, targets: Tensor) -> tuple[Tensor, float]:
        """Return the chance of each label, and that of a label which is given at random."""
        return (probabilities * targets).sum(dim=1, keepdim=True), 1 / targets.shape[1]

    def times_hessian(self, probabilities: Tensor, changes: Tensor) -> Tensor:
        """Multiply changes of the logits, of shape (..., items, classes), by the loss's second derivatives."""
        return probabilities * (changes - (probabilities * changes).sum(dim=-1, keepdim=True))

    def summed_hessian(self, probabilities: Tensor, weights: Tensor) -> Tensor:
        weighted = weights * probabilities
        return weighted.sum(dim=0).diag() - weighted.T @ probabilities


class Sigmoid:
    """As `Softmax`, where each tag is a question of its own."""

    multi_label = True

    def __call__(self, logits: Tensor) -> Tensor:
        return torch.sigmoid(logits)

    def loss(self, logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")

    def centred(self, targets: Tensor, weights: Tensor) -> Tensor:
        hits, total = (weights * targets).sum(dim=0), weights.sum(dim=0)
        return (targets - (hits + 0.5) / (total + 1)) * ((hits > 0) & (hits < total))

    def spread(self, logits: Tensor) -> Tensor:
        return (logits - logits.mean(dim=0)).square().mean(dim=0).sqrt()

    def likelihood(self, probabilities: Tensor, targets: Tensor) -> tuple[Tensor, float]:
        """Nobody ticks tags at random."""
        return torch.lerp(1 - probabilities, probabilities, targets), 0.0

    def times_hessian(self, probabilities: Tensor, changes: Tensor) -> Tensor:
        return probabilities * (1 - probabilities) * changes

    def summed_hessian(self, probabilities: Tensor, weights: Tensor) -> Tensor:
        return (weights * probabilities * (1 - probabilities)).sum(dim=0).diag()


Link: TypeAlias = Softmax | Sigmoid


def link_for(multi_label: bool) -> Link:
    return Sigmoid() if multi_label else Softmax()


def inverse(spread: Tensor) -> Tensor:
    return (spread > SILENT) / spread.clamp(min=SILENT)


@dataclass(frozen=True)
class Rows:
    views: Views
    targets: Tensor
    """Probabilities, of shape (rows, classes)."""
    weights: Tensor
    """Of shape (rows, 1), or (rows, tags) where a row says more of some tags than of others. A label weighs 1."""

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def totals(self) -> Tensor:
        """Each class's weight."""
        return (self.targets * self.weights).sum(dim=0)

    def weighted(self, factor: Tensor | float) -> Rows:
        return replace(self, weights=self.weights * factor)


@dataclass(frozen=True)
class RowWeights:
    """What rows weigh, where a label weighs 1.

    Args:
        suggestion: Another model's label.
        unseen: A tag that a snippet did not show, beside one that the whole item lacks.
    """

    suggestion: float = 0.05
    unseen: float = 0.25

    def __post_init__(self) -> None:
        checks.number("row_weights.suggestion", self.suggestion)
        checks.number("row_weights.unseen", self.unseen)


@dataclass(frozen=True)
class TrainingSet:
    """A label, a class name, a suggestion and a pseudo-label are all rows, with targets and a weight."""

    link: Link
    labels: Rows
    """Oldest first."""
    names: Rows
    """A row for each class, or none. One whose name says nothing has no weight."""
    pool: Rows
    """A sample, on which logits are put on one scale. Its rows weigh nothing, but for suggestions or pseudo-labels."""
    is_unlabelled: Tensor
    """Of shape (pool rows,): whether a row may get a pseudo-label."""
    held_out: int = 1_000
    """How many of the last labels get leave-one-out logits."""

    @property
    def classes(self) -> int:
        return self.labels.targets.shape[1]

    def weighted(self, factor: float) -> TrainingSet:
        parts = {name: getattr(self, name).weighted(factor) for name in ("labels", "names", "pool")}
        return replace(self, **parts)

    def typical(self, logits: Logits) -> Tensor:
        """Return logits such as new items would get: the pool's, with held-out ones in place of its labelled rows."""
        unlabelled = logits.pool[self.is_unlabelled]
        return torch.cat([unlabelled, logits.labels[: len(self.pool) - len(unlabelled)]])

    @property
    def judges(self) -> Rows:
        """The labels that get leave-one-out logits, without their features."""
        return Rows({}, self.labels.targets[-self.held_out :], self.labels.weights[-self.held_out :])


@dataclass(frozen=True)
class Logits:
    """Each row's, of shape (rows, classes), as if it had been left out of the fit."""

    labels: Tensor
    """Of `TrainingSet.judges`."""
    pool: Tensor
    optimism: Tensor
    """What a pool row's own suggestion or pseudo-label adds to its logits when it is not left out."""

    def affine(self, scale: Tensor | float, shift: Tensor | float = 0.0) -> Logits:
        return Logits(self.labels * scale + shift, self.pool * scale + shift, self.optimism * scale)

    def __add__(self, other: Logits) -> Logits:
        return Logits(self.labels + other.labels, self.pool + other.pool, self.optimism + other.optimism)


def one_hot(targets: Tensor, classes: int) -> Tensor:
    """An index of -1 gives a row of zeros."""
    return (targets[:, None] == torch.arange(classes, device=targets.device)).float()
