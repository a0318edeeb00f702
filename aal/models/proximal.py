"""Proximal gradient descent on the logistic loss: stochastic on mini-batches, or accelerated on the full batch.

The variables are standardised weights, with the intercept in the last row. Gradients are written out, because on these
small problems autograd costs more than the arithmetic.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from aal.models import tensors

STEPS_BETWEEN_CHECKS = 10
POWER_STEPS = 6


class Penalty(Protocol):
    def __call__(self, strength: Tensor) -> Callable[[Tensor], Tensor]:
        """Return the proximal operator of the penalty, at one strength for each row of weights."""


def soft_threshold(strength: Tensor) -> Callable[[Tensor], Tensor]:
    lower = -strength
    return lambda weight: weight - torch.clamp(weight, lower, strength)


def shrink(strength: Tensor) -> Callable[[Tensor], Tensor]:
    factor = 1 / (1 + strength)
    return lambda weight: weight * factor


def link(scores: Tensor) -> Tensor:
    """Turn scores into probabilities. Two classes share one column: that of the second."""
    return torch.sigmoid(scores) if scores.shape[1] == 1 else torch.softmax(scores, dim=1)


class Standardised:
    """A matrix with centred, scaled columns and a last column of ones. A sparse one stays sparse.

    Solvers take far fewer steps on it, since common words no longer all point the same way.
    """

    def __init__(self, rows: Tensor, mean: Tensor, scale: Tensor) -> None:
        self.mean, self.scale, self.is_dense = mean, scale, tensors.is_dense(rows)
        self.matrix = torch.nn.functional.pad((rows - mean.T) / scale.T, (0, 1), value=1.0) if self.is_dense else rows
        self.transposed = tensors.transposed(self.matrix)

    def times(self, weight: Tensor) -> Tensor:
        if self.is_dense:
            return torch.mm(self.matrix, weight)
        plain = weight[:-1] / self.scale
        return tensors.times(self.matrix, plain) + (weight[-1:] - self.mean.T @ plain)

    def transposed_times(self, residual: Tensor) -> Tensor:
        if self.is_dense:
            return torch.mm(self.transposed, residual)
        total = residual.sum(dim=0, keepdim=True)
        return torch.cat([(tensors.times(self.transposed, residual) - self.mean * total) / self.scale, total])


@dataclass(frozen=True)
class Loss:
    design: Standardised
    targets: Tensor
    weights: Tensor

    def residual(self, weight: Tensor) -> Tensor:
        return link(self.design.times(weight)).sub_(self.targets).mul_(self.weights)

    def gradient(self, weight: Tensor) -> Tensor:
        return self.design.transposed_times(self.residual(weight))

    def safe_step(self, width: int) -> float:
        """Return one over the loss's greatest curvature, by power iteration."""
        vector = torch.cos(torch.arange(width, device=self.targets.device, dtype=torch.float32))[:, None] + 1
        for _ in range(POWER_STEPS):
            scores = self.design.times(vector / vector.norm())
            vector = self.design.transposed_times(scores * self.weights)
        total = float(self.weights.sum())
        return (4 if self.targets.shape[1] == 1 else 2) / (1.1 * max(float(vector.norm()), total))


@torch.inference_mode()
def accelerated(
    loss: Loss, penalty: Penalty, strength: Tensor, weight: Tensor, tolerance: Tensor, steps: int
) -> tuple[Tensor, int]:
    """FISTA (Beck and Teboulle 2009) with restarts. Return the weights and the number of steps that are left."""
    step = loss.safe_step(len(weight))
    proximal, small_move = penalty(step * strength), step * tolerance
    ahead, age = weight, 0
    while steps > 0:
        for _ in range(STEPS_BETWEEN_CHECKS):
            start, before = ahead, weight
            weight = proximal(torch.add(ahead, loss.gradient(ahead), alpha=-step))
            age += 1
            ahead = torch.lerp(before, weight, 1 + (age - 1) / (age + 2))
        steps -= STEPS_BETWEEN_CHECKS
        move = weight - start
        if bool((move.abs() <= small_move).all()):
            break
        if float((move * (weight - before)).sum()) < 0:
            ahead, age = weight, 0
    return weight, steps


@torch.inference_mode()
def stochastic(
    batches: Sequence[Loss],
    penalty: Penalty,
    strength: Tensor,
    weight: Tensor,
    tolerance: Tensor,
    steps: int,
    rng: np.random.Generator,
) -> tuple[Tensor, int]:
    """Proximal SGD: every update follows one mini-batch. Return the weights and the number of passes that are left.

    Each batch's gradient is corrected by its value at the start of the pass (SVRG, Xiao and Zhang 2014), so that a
    constant step converges and zeros are exact. Passes are joined by momentum, which restarts when it overshoots.
    """
    step = min(batch.safe_step(len(weight)) for batch in batches)
    proximal, small_move = penalty(step * strength / len(batches)), step * tolerance / len(batches)
    ahead, age = weight, 0
    while steps > 0:
        steps -= 1
        anchors = [batch.residual(ahead) for batch in batches]
        gradients = [batch.design.transposed_times(anchor) for batch, anchor in zip(batches, anchors, strict=True)]
        mean = torch.stack(gradients).mean(dim=0)
        settled = proximal(torch.add(ahead, mean, alpha=-step))
        if bool(((settled - ahead).abs() <= small_move).all()):
            return settled, steps
        before, weight = weight, ahead
        for index in rng.permutation(len(batches)):
            batch = batches[index]
            gradient = batch.design.transposed_times(batch.residual(weight).sub_(anchors[index])).add_(mean)
            weight = proximal(torch.add(weight, gradient, alpha=-step))
        age = 1 if float(((weight - ahead) * (weight - before)).sum()) < 0 else age + 1
        ahead = torch.lerp(before, weight, 1 + (age - 1) / (age + 2))
    return weight, steps
