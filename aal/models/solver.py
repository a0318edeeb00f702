"""Minimise a penalised logistic loss. Under L1 most weights stay zero, so only a working set of columns is solved."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from aal.models import proximal, tensors
from aal.models.proximal import Loss, Standardised

SOLVERS = ("auto", "sgd", "accelerated")
LARGE = 5_000  # From this many rows mini-batches are quicker, unless there are more columns still.
MINI_BATCH, FEWEST_BATCHES = 1_000, 4
NEW_COLUMNS, NEAR = 64, 0.9  # A column whose gradient is this share of the penalty joins the working set.
ROUNDING = 2e-6  # What float32 can resolve of a gradient, for each row.
SMALL = 400_000  # Up to this many cells, a dense product beats the sparse one's overhead.


@dataclass
class Solver:
    """Minimises the sum of the rows' losses plus the penalty over C. The intercept is not penalised."""

    features: Tensor
    targets: Tensor
    """Probabilities of shape (rows, classes), or (rows, 1) for two classes."""
    weights: Tensor
    """Of shape (rows, 1)."""
    C: float
    tolerance: float
    steps: int
    """Passes over the rows. It counts down as it works."""
    method: str

    def l2(self, weight: Tensor, bias: Tensor) -> bool:
        """Improve `weight` and `bias` in place, and return whether they have converged."""
        used, columns = self._columns_that_reach(0)
        found, _ = self._descend(columns, weight[used], bias, power=2)
        weight.zero_()[used] = found
        return self.steps > 0

    def l1(self, weight: Tensor, bias: Tensor) -> bool:
        # No residual exceeds 1, so a column whose values sum to 1/C or less can never earn a weight.
        used, columns = self._columns_that_reach(1 / self.C)
        found = weight[used]
        working = _places(found.any(dim=1))
        while self.steps > 0:
            found[working], residual = self._descend(tensors.take(columns, working), found[working], bias, power=1)
            pull = (tensors.times(columns, residual).abs().amax(dim=1) * self.C).index_fill_(0, working, 0)
            if not (pull > 1 + self.tolerance).any():
                break
            active, near = _places(found.any(dim=1)), _places(pull > NEAR)
            entering = near[pull[near].argsort(descending=True, stable=True)[: max(NEW_COLUMNS, len(active))]]
            working = torch.cat([active, entering]).sort().values
        weight.zero_()[used] = found
        return self.steps > 0

    def _columns_that_reach(self, least: float) -> tuple[Tensor, Tensor]:
        """Return the numbers of the columns whose values sum to more than this, and those columns as rows."""
        if tensors.is_dense(self.features):
            used = _places(self.weights[:, 0] @ self.features.abs().float() > least)
            return used, self.features.T[used].float()
        sizes = tensors.mapped(self.features, torch.abs)
        is_used = tensors.class_sums(sizes, torch.zeros_like(self.weights[:, 0]).long(), self.weights[:, 0], 1) > least
        return _places(is_used[:, 0]), tensors.transposed(tensors.some_columns(self.features, is_used[:, 0]))

    def _descend(self, columns: Tensor, weight: Tensor, bias: Tensor, power: int) -> tuple[Tensor, Tensor]:
        """Solve on these columns alone. Set the bias, and return the weights and the residuals."""
        if not tensors.is_dense(columns) and columns.numel() <= max(SMALL, 4 * len(columns.values())):
            columns = columns.to_dense().to(weight)
        rows, total = tensors.transposed(columns), float(self.weights.sum())
        mean, scale = self._moments(columns, self.weights / total, ridge=4 / (self.C * total) if power == 2 else 0)
        penalty = proximal.soft_threshold if power == 1 else proximal.shrink
        strength = torch.cat([scale**-power / self.C, scale.new_zeros(1, 1)])
        tolerance = self.tolerance / self.C / torch.cat([scale, scale.new_ones(1, 1)])
        tolerance = tolerance.clamp(min=ROUNDING * total, max=self.tolerance * total / 10)
        solution = torch.cat([weight * scale, bias + mean.T @ weight])
        if self.method == "sgd" or (self.method == "auto" and rows.shape[0] >= max(LARGE, rows.shape[1])):
            rng = np.random.default_rng(0)  # Only the route to the optimum depends on it, so there is nothing to save.
            batches = self._batches(rows, mean, scale, rng)
            solution, self.steps = proximal.stochastic(batches, penalty, strength, solution, tolerance, self.steps, rng)
        else:
            loss = Loss(Standardised(rows, mean, scale), self.targets, self.weights)
            solution, self.steps = proximal.accelerated(loss, penalty, strength, solution, tolerance, self.steps)
        weight = solution[:-1] / scale
        bias.copy_(solution[-1] - mean[:, 0] @ weight)
        return weight, (proximal.link(tensors.times(rows, weight) + bias) - self.targets) * self.weights

    def _moments(self, columns: Tensor, shares: Tensor, ridge: float) -> tuple[Tensor, Tensor]:
        """Return each column's mean and deviation, of shape (columns, 1)."""
        mean = tensors.times(columns, shares)
        if tensors.is_dense(columns):
            variance = (columns - mean).square_() @ shares
        else:
            variance = tensors.times(tensors.mapped(columns, torch.square), shares) - mean**2
        return mean, (variance.maximum(1e-6 * mean**2) + ridge + 1e-12).sqrt()

    def _batches(self, rows: Tensor, mean: Tensor, scale: Tensor, rng: np.random.Generator) -> list[Loss]:
        count = max(min(len(self.targets), FEWEST_BATCHES), len(self.targets) // MINI_BATCH)
        order = torch.as_tensor(rng.permutation(len(self.targets)), device=mean.device)
        return [
            Loss(Standardised(tensors.take(rows, batch), mean, scale), self.targets[batch], self.weights[batch])
            for batch in order.tensor_split(count)
        ]


def _places(mask: Tensor) -> Tensor:
    return mask.nonzero()[:, 0]
