"""Minimise a penalised logistic loss. Under L1 most weights stay zero, so only a working set of columns is solved."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from aal.models import proximal
from aal.models.design import Standardised, column_sums, dense_if_faster, multiply
from aal.models.narrowing import Narrowing
from aal.models.newton import NEAR, NEW_COLUMNS, ROUNDING, Newton
from aal.protocols import Matrix
from aal.records import Array

SOLVERS = ("auto", "sgd", "accelerated")
LARGE = 5_000  # From this many rows mini-batches are quicker, unless there are more columns still.
MINI_BATCH, FEWEST_BATCHES = 1_000, 4


@dataclass
class Solver:
    """Minimises the sum of the rows' losses plus the penalty over C. The intercept is not penalised."""

    features: Matrix
    targets: Tensor
    """Probabilities of shape (rows, classes), or (rows, 1) for two classes."""
    weights: Tensor | None
    C: float
    tolerance: float
    steps: int
    """Passes over the rows. It counts down as it works."""
    method: str
    narrowing: Narrowing = field(default_factory=Narrowing)

    def l2(self, weight: Tensor, bias: Tensor) -> bool:
        """Improve `weight` and `bias` in place, and return whether they have converged."""
        if self._by_shortcut(Newton.l2, weight, bias):
            return True
        columns = np.flatnonzero(self._reach())
        if 2 * len(columns) > len(weight):  # Cutting out the unused columns would take longer than carrying them.
            weight[:], _ = self._descend(self.features, weight, bias, power=2)
            return self.steps > 0
        start = weight[columns]
        weight.zero_()
        weight[columns], _ = self._descend(self._columns(columns), start, bias, power=2)
        return self.steps > 0

    def l1(self, weight: Tensor, bias: Tensor) -> bool:
        if self._by_shortcut(Newton.l1, weight, bias):
            return True
        # No residual exceeds 1, so a column whose values sum to 1/C or less can never earn a weight.
        columns = np.flatnonzero(self._reach() * self.C > 1)
        features = self._columns(columns)
        features = features if isinstance(features, np.ndarray) else features.tocsc()
        found = weight[columns]
        working = np.flatnonzero(found.any(dim=1).cpu().numpy())
        while self.steps > 0:
            found[working], residual = self._descend(features[:, working], found[working], bias, power=1)
            pull = np.abs(features.T @ residual.cpu().numpy()).max(axis=1, initial=0) * self.C
            pull[working] = 0
            if not (pull > 1 + self.tolerance).any():
                break
            active = np.flatnonzero(found.any(dim=1).cpu().numpy())
            near = np.flatnonzero(pull > NEAR)
            entering = near[np.argsort(-pull[near], kind="stable")[: max(NEW_COLUMNS, len(active))]]
            working = np.union1d(active, entering)
        weight.zero_()
        weight[columns] = found
        return self.steps > 0

    def _by_shortcut(self, solve: Callable[[Newton], bool], weight: Tensor, bias: Tensor) -> bool:
        suits = self.method == "auto" and weight.shape[1] == 1 and weight.device.type == "cpu"
        if not suits or isinstance(self.features, np.ndarray) or _is_tall(self.features):
            return False
        rows, weights = self.features.tocsr().astype(np.float32, copy=False), weight.numpy()[:, 0]
        rows, used = self.narrowing(rows) if rows.nnz < rows.shape[1] else (rows, np.arange(rows.shape[1]))
        problem = rows, self.targets.numpy()[:, 0], self._row_weights(), self.C, self.tolerance
        newton = Newton(*problem, weights[used], float(bias))
        has_converged = solve(newton)
        weight.zero_()
        weights[used] = newton.weight
        bias.fill_(newton.bias)
        return has_converged

    def _reach(self) -> Array:
        return column_sums(self.features, self._row_weights(), np.abs)

    def _row_weights(self) -> Array:
        return np.ones(len(self.targets), np.float32) if self.weights is None else self.weights[:, 0].cpu().numpy()

    def _columns(self, columns: Array) -> Matrix:
        return self.features if len(columns) == self.features.shape[1] else self.features[:, columns]

    def _descend(self, features: Matrix, weight: Tensor, bias: Tensor, power: int) -> tuple[Tensor, Tensor]:
        """Solve on these columns alone. Set the bias, and return the weights and the residuals."""
        features, row_weights = dense_if_faster(features), self._row_weights()
        total = float(row_weights.sum())
        mean, scale = self._moments(features, row_weights / total, ridge=4 / (self.C * total) if power == 2 else 0)
        penalty = proximal.soft_threshold if power == 1 else proximal.shrink
        strength = torch.cat([scale**-power / self.C, scale.new_zeros(1)])[:, None]
        tolerance = (self.tolerance / self.C / torch.cat([scale, scale.new_ones(1)]))[:, None]
        solution = torch.cat([weight * scale[:, None], (bias + mean @ weight)[None]])
        tolerance = tolerance.clamp(min=ROUNDING * total, max=self.tolerance * total / 10)
        if self.method == "sgd" or (self.method == "auto" and _is_tall(features)):
            rng = np.random.default_rng(0)  # Only the route to the optimum depends on it, so there is nothing to save.
            batches = self._batches(features, mean, scale, rng)
            solution, self.steps = proximal.stochastic(batches, penalty, strength, solution, tolerance, self.steps, rng)
        else:
            loss = proximal.Loss(Standardised(features, mean, scale), self.targets, self.weights)
            solution, self.steps = proximal.accelerated(loss, penalty, strength, solution, tolerance, self.steps)
        weight = solution[:-1] / scale[:, None]
        bias.copy_(solution[-1] - mean @ weight)
        residual = proximal.link(multiply(features, weight) + bias) - self.targets
        return weight, residual if self.weights is None else residual * self.weights

    def _moments(self, features: Matrix, shares: Array, ridge: float) -> tuple[Tensor, Tensor]:
        shares = shares.astype(np.float64) / shares.sum(dtype=np.float64)
        if isinstance(features, np.ndarray):
            mean = shares.astype(features.dtype if features.dtype.kind == "f" else np.float64) @ features
            centred = features - mean
            variance = shares.astype(mean.dtype) @ np.square(centred, out=centred)
        else:
            mean = column_sums(features, shares, lambda values: values)
            variance = column_sums(features, shares, np.square) - mean**2
        variance = np.maximum(variance, 1e-6 * mean**2) + ridge + 1e-12
        return torch.from_numpy(mean).to(self.targets), torch.from_numpy(np.sqrt(variance)).to(self.targets)

    def _batches(self, features: Matrix, mean: Tensor, scale: Tensor, rng: np.random.Generator) -> list[proximal.Loss]:
        features = features if isinstance(features, np.ndarray) else features.tocsr()
        count = max(min(len(self.targets), FEWEST_BATCHES), len(self.targets) // MINI_BATCH)
        return [
            proximal.Loss(
                Standardised(features[rows], mean, scale),
                self.targets[rows],
                None if self.weights is None else self.weights[rows],
            )
            for rows in np.array_split(rng.permutation(len(self.targets)), count)
        ]


def _is_tall(features: Matrix) -> bool:
    return features.shape[0] >= max(LARGE, features.shape[1])
