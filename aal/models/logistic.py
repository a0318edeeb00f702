"""Logistic regression, with C as scikit-learn means it."""

from __future__ import annotations

import warnings
from typing import Self

import torch
from torch import Tensor, nn

from aal import checks
from aal.errors import ConvergenceWarning
from aal.models.design import multiply
from aal.models.proximal import link
from aal.models.solver import Solver
from aal.protocols import Matrix, State


class Logistic(nn.Module):
    """Binary for two classes and multinomial for more. Each fit starts from the one before."""

    weight: Tensor
    bias: Tensor
    seen: Tensor
    """The classes that have rows. The weights are for these alone."""
    prior: Tensor

    def __init__(
        self,
        C: float = 1.0,
        balanced: bool = False,
        tolerance: float = 0.01,
        max_steps: int = 20_000,
        device: torch.device | str = "cpu",
    ) -> None:
        super().__init__()
        self.C = checks.positive("model.C", C)
        self.balanced = checks.flag("model.balanced", balanced)
        self.tolerance = checks.positive("model.tolerance", tolerance)
        self.max_steps = checks.whole_number("model.max_steps", max_steps)
        for name in ("weight", "bias", "seen", "prior"):
            self.register_buffer(name, torch.zeros(0, dtype=torch.long if name == "seen" else None, device=device))

    @torch.no_grad()
    def fit(self, features: Matrix, targets: Tensor, classes: int, weights: Tensor | None = None) -> None:
        device = self.weight.device
        targets, weights = targets.to(device), None if weights is None else weights.to(self.weight)
        counts = torch.bincount(targets, weights, minlength=classes).float()
        seen = counts.nonzero()[:, 0]
        self.prior = (counts + 1) / (counts.sum() + classes)
        shape = (features.shape[1], 1 if len(seen) == 2 else len(seen))
        if self.weight.shape != shape or not torch.equal(seen, self.seen):
            self.weight, self.bias = self.weight.new_zeros(shape), self.weight.new_zeros(shape[1])
        self.seen = seen
        if len(seen) < 2:
            return
        if self.balanced:
            balance = (counts.sum() / (len(seen) * counts.clamp(min=1e-12)))[targets]
            weights = balance if weights is None else weights * balance
        wanted = (targets[:, None] == seen[-shape[1] :]).float()
        row_weights = None if weights is None else weights[:, None]
        if not self._solve(Solver(features, wanted, row_weights, self.C, self.tolerance, self.max_steps)):
            message = f"Logistic regression did not converge in {self.max_steps} steps. Raise max_steps, or lower C."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)

    def forward(self, features: Matrix) -> Tensor:
        """Return probabilities. A class without rows keeps the share that Laplace's rule gives it."""
        if len(self.seen) < 2:
            return self.prior.repeat(features.shape[0], 1)
        scores = multiply(features, self.weight) + self.bias
        among_seen = torch.sigmoid(torch.cat([-scores, scores], dim=1)) if len(self.seen) == 2 else link(scores)
        if len(self.seen) == len(self.prior):
            return among_seen
        # The cap keeps a class without rows from ever being the likeliest.
        unseen = min(float(self.prior.min()), 0.5 / len(self.prior))
        probabilities = scores.new_full((len(scores), len(self.prior)), unseen)
        probabilities[:, self.seen] = among_seen * (1 - unseen * (len(self.prior) - len(self.seen)))
        return probabilities

    def predict_proba(self, features: Matrix) -> Tensor:
        return self(features).cpu()

    def state(self) -> State:
        return {"C": self.C, "buffers": {name: buffer.cpu().numpy() for name, buffer in self.named_buffers()}}

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls(state["C"])
        for name, buffer in state["buffers"].items():
            model.register_buffer(name, torch.tensor(buffer))
        return model

    def _solve(self, solver: Solver) -> bool:
        raise NotImplementedError


class L1Logistic(Logistic):
    """Minimises |w|₁ + C Σ loss. Weights that are not needed are exactly zero."""

    def _solve(self, solver: Solver) -> bool:
        return solver.l1(self.weight, self.bias)


class L2Logistic(Logistic):
    """Minimises ½|w|² + C Σ loss."""

    def _solve(self, solver: Solver) -> bool:
        return solver.l2(self.weight, self.bias)
