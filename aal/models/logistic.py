"""Logistic regression, with C as scikit-learn means it."""

from __future__ import annotations

import warnings

import torch
from torch import Tensor, nn

from aal.errors import ConvergenceWarning
from aal.models.proximal import link
from aal.models.saved import SavedModule
from aal.models.solver import SOLVERS, Solver
from aal.models.tensors import Features, as_tensor, times
from aal.utils import checks


class Logistic(SavedModule):
    """Binary for two classes and multinomial for more. Each fit starts from the one before.

    Shapes: features are (items, columns), and probabilities (items, classes).

    Args:
        C: The weight of the loss against the penalty.
        balanced: Whether each class weighs the same in all.
        tolerance: The largest gradient that counts as zero, as a share of the penalty's.
        max_steps: The most passes of "sgd" or "accelerated" over the rows. After that it warns.
        device: Where the weights live.
        solver: "sgd" for mini-batches, "accelerated" for the full batch, or "auto" to choose by the number of rows.
            With None, "sgd" under L1 and "auto" under L2.
    """

    saved = ("C", "balanced", "tolerance", "max_steps", "solver")
    usual_solver = "auto"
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
        solver: str | None = None,
    ) -> None:
        super().__init__(device)
        self.C = checks.positive("model.C", C)
        self.balanced = checks.flag("model.balanced", balanced)
        self.tolerance = checks.positive("model.tolerance", tolerance)
        self.max_steps = checks.whole_number("model.max_steps", max_steps)
        self.solver = checks.one_of("model.solver", solver or self.usual_solver, SOLVERS)
        self.weight = nn.Parameter(torch.zeros(0, device=device))
        self.bias = nn.Parameter(torch.zeros(0, device=device))
        self.register_buffer("seen", torch.zeros(0, dtype=torch.long, device=device))
        self.register_buffer("prior", torch.zeros(0, device=device))

    @torch.no_grad()
    def fit(self, features: Features, targets: Tensor, classes: int, weights: Tensor | None = None) -> None:
        """Learn from rows of features, and a class index below `classes` for each."""
        device = self.device
        targets = torch.as_tensor(targets, dtype=torch.long, device=device)
        weights = torch.as_tensor(torch.ones(len(targets)) if weights is None else weights).float().to(device)
        counts = torch.bincount(targets, weights, minlength=classes).float()
        seen = counts.nonzero()[:, 0]
        self.prior = ((counts + 1) / (counts.sum() + classes)).to(self.weight)
        shape = (features.shape[1], 1 if len(seen) == 2 else len(seen))
        if self.weight.shape != shape or not torch.equal(seen, self.seen):
            self.weight = nn.Parameter(self.weight.new_zeros(shape))
            self.bias = nn.Parameter(self.weight.new_zeros(shape[1]))
        self.seen = seen
        if len(seen) < 2:
            return
        if self.balanced:
            weights = weights * (counts.sum() / (len(seen) * counts.clamp(min=1e-12)))[targets]
        wanted = (targets[:, None] == seen[-shape[1] :]).float()
        settings = self.C, self.tolerance, self.max_steps, self.solver
        solver = Solver(as_tensor(features, device), wanted, weights[:, None], *settings)
        weight, bias = self.weight.detach().float(), self.bias.detach().float()
        if not self._solve(solver, weight, bias):
            message = f"Logistic regression did not converge in {self.max_steps} steps. Raise max_steps, or lower C."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.weight.copy_(weight)
        self.bias.copy_(bias)

    def forward(self, features: Features) -> Tensor:
        """Return probabilities of shape (rows, classes), on the module's device."""
        if len(self.seen) < 2:
            return self.prior.repeat(features.shape[0], 1)
        return self._probabilities(times(as_tensor(features, self.device), self.weight) + self.bias)

    @torch.no_grad()
    def predict_proba(self, features: Features) -> Tensor:
        """As `forward`, but on the CPU and without gradients."""
        return self(features).cpu()

    def _probabilities(self, scores: Tensor) -> Tensor:
        """A class without rows keeps the share that Laplace's rule gives it."""
        among_seen = torch.sigmoid(torch.cat([-scores, scores], dim=1)) if len(self.seen) == 2 else link(scores)
        if len(self.seen) == len(self.prior):
            return among_seen
        # The cap keeps a class without rows from ever being the likeliest.
        unseen = self.prior.min().clamp(max=0.5 / len(self.prior))
        left = 1 - unseen * (len(self.prior) - len(self.seen))
        probabilities = unseen.repeat(len(scores), len(self.prior))
        probabilities[:, self.seen] = among_seen * left
        return probabilities

    def _solve(self, solver: Solver, weight: Tensor, bias: Tensor) -> bool:
        raise NotImplementedError


class L1Logistic(Logistic):
    """Minimises |w|₁ + C Σ loss. Weights that are not needed are exactly zero.

    >>> model = L1Logistic(C=10, solver="sgd")
    >>> model.fit(torch.tensor([[0.0, 1.0], [1.0, 1.0], [4.0, 1.0], [5.0, 1.0]]), torch.tensor([0, 0, 1, 1]), 2)
    >>> model(torch.tensor([[0.5, 1.0], [4.5, 1.0]])).argmax(dim=1).tolist(), (model.weight != 0).flatten().tolist()
    ([0, 1], [True, False])
    """

    usual_solver = "sgd"

    def _solve(self, solver: Solver, weight: Tensor, bias: Tensor) -> bool:
        return solver.l1(weight, bias)


class L2Logistic(Logistic):
    """Minimises ½|w|² + C Σ loss."""

    def _solve(self, solver: Solver, weight: Tensor, bias: Tensor) -> bool:
        return solver.l2(weight, bias)
