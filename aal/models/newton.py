"""A shortcut to the optimum that `solver.py` defines, for two classes and sparse rows on the CPU.

One more answer moves the optimum little, and from so near proximal Newton (Lee, Sun and Saunders 2014) takes two or
three steps. It is in NumPy, whose calls cost a fraction of torch's on arrays this small.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from aal.models.curvature import Columns, Curvature
from aal.records import Array

NEW_COLUMNS, ROWS_PER_NEW_COLUMN = 64, 50
NEAR = 0.9  # A column whose gradient is this share of the penalty joins the working set.
ROUNDING = 2e-6  # What float32 can resolve of a gradient, for each row.
MOST_STEPS, HALVINGS = 50, 12
FORCING = 0.1  # Each step's quadratic is solved until its gradient is this share of what it was.


@dataclass
class Newton:
    """Improves `weight` in place, and `bias`. Where it gives up, the general solver carries on from there."""

    features: csr_array
    targets: Array
    row_weights: Array
    C: float
    tolerance: float
    weight: Array
    bias: float

    def l2(self) -> bool:
        return self._descend(Columns.all_of(self.features), self.weight, power=2) is not None

    def l1(self) -> bool:
        transposed, solved = self.features.T, None
        residual: Array | None = self._residual(self.features @ self.weight + self.bias)
        for _ in range(MOST_STEPS):
            if residual is None:
                break
            pull = transposed @ residual
            np.abs(pull, out=pull)
            active = np.flatnonzero(self.weight != 0)
            pull[active if solved is None else solved] = 0
            near = np.flatnonzero(pull > NEAR / self.C)
            is_wanted = pull[near] * self.C > 1 + self.tolerance
            if solved is not None and not is_wanted.any():
                return True
            room = max(NEW_COLUMNS, len(active), len(self.targets) // ROWS_PER_NEW_COLUMN)
            working = np.sort(np.concatenate([active, near[np.argsort(-pull[near], kind="stable")[:room]]]))
            # While many columns wait outside, the optimum without them is not worth reaching.
            solved = working if is_wanted.sum() <= max(NEW_COLUMNS, len(active) // 10) else None
            weight = self.weight[working]
            residual = self._descend(Columns.some_of(self.features, working), weight, 1, one_step=solved is None)
            self.weight[working] = weight
        return False

    def _descend(self, columns: Columns, weight: Array, power: int, one_step: bool = False) -> Array | None:
        """Return the residuals at the optimum for these columns, or None if it was not reached."""
        penalty, total = 1 / self.C, float(self.row_weights.sum())
        scores = columns.rows @ weight + self.bias
        objective = self._objective(scores, weight, power)
        for _ in range(MOST_STEPS):
            residual, chance = self._residual(scores), expit(scores)
            slope, bias_slope = columns.transposed @ residual, float(residual.sum())
            curvature = Curvature(columns, self.row_weights * np.maximum(chance * (1 - chance), 1e-5))
            if power == 2:
                slope += penalty * weight
            shrink = penalty if power == 1 else 0.0
            left = np.where(weight == 0, np.abs(slope) - shrink, np.abs(slope + shrink * np.sign(weight)))
            spreads = np.append(curvature.spreads(penalty - shrink), 1)
            allowed = np.minimum(self.tolerance * penalty, self.tolerance * total / 10 * spreads)
            allowed = np.maximum(allowed, ROUNDING * total * spreads)
            worst = float((np.append(left, abs(bias_slope)) / allowed).max())
            if worst <= 1:
                return residual
            slope -= curvature.mean * bias_slope
            enough = allowed[:-1] * max(0.5, FORCING * worst)
            if power == 1:
                move = curvature.lasso_move(slope, weight, penalty, enough)
            else:
                move = curvature.ridge_move(slope, penalty, enough)
            bias_move = -bias_slope / curvature.total - float(curvature.mean @ move)
            change = columns.rows @ move + bias_move
            for share in (0.5**halving for halving in range(HALVINGS)):
                tried = self._objective(scores + share * change, weight + share * move, power)
                if tried <= objective * (1 + 1e-7):
                    break
            else:
                return None
            weight += share * move
            scores, self.bias, objective = scores + share * change, self.bias + share * bias_move, tried
            if one_step:
                return self._residual(scores)
        return None

    def _residual(self, scores: Array) -> Array:
        return (expit(scores) - self.targets) * self.row_weights

    def _objective(self, scores: Array, weight: Array, power: int) -> float:
        losses = np.logaddexp(0, scores * (1 - 2 * self.targets)) * self.row_weights
        sizes = np.abs(weight) if power == 1 else weight * weight
        return float(losses.sum(dtype=np.float64) + sizes.sum(dtype=np.float64) / power / self.C)
