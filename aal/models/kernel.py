"""A classifier that goes by the labelled rows nearest to an item."""

from __future__ import annotations

import math
from typing import Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from aal.models.design import Features, as_matrix, as_tensor
from aal.models.kernel_update import ALIKE, Factored
from aal.models.logistic import L2Logistic
from aal.models.saved import SavedModule
from aal.protocols import Matrix, State
from aal.utils import checks

SHARPNESS = 0.75  # Two unrelated rows are alike by exp(-2 × this).
MOST_FOR_CLOSED_FORM, LANDMARKS = 3_000, 2_000
LEAST_WEIGHT, JITTER = 1e-4, 1e-2
CHUNK = 4_096
WORTH_UPDATING = 600  # Rows. With fewer, a fresh fit takes no longer.


class KernelClassifier(SavedModule):
    """Least squares with a Gaussian kernel, in closed form. With more than 3,000 rows, or with a `solver` other than
    "auto", it is logistic regression on the likeness to 2,000 of the rows.

    Args:
        C: The weight of the loss against the penalty.
        balanced: Whether each class weighs the same in all.
        tolerance: As for L2Logistic, where that is used.
        max_steps: Likewise.
        device: Where the weights live.
        solver: "auto" for the closed form, or a solver of L2Logistic.

    >>> model = KernelClassifier()
    >>> corners = torch.tensor([[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]])
    >>> model.fit(corners, torch.tensor([0, 0, 1, 1]), 2)
    >>> model(0.9 * corners).argmax(dim=1).tolist()
    [0, 0, 1, 1]
    """

    saved = ("width", "spread", "is_logistic", "last_factored")
    values: Tensor
    """Of the landmarks: the rows that others are compared with. For sparse ones, `columns` and `starts` are CSR's."""
    columns: Tensor
    starts: Tensor
    weight: Tensor
    """From the likeness to each landmark, to the classes' scores or the logistic model's features."""

    def __init__(
        self,
        C: float = 10.0,
        balanced: bool = False,
        tolerance: float = 0.01,
        max_steps: int = 20_000,
        device: torch.device | str = "cpu",
        solver: str = "auto",
    ) -> None:
        super().__init__()
        self.logistic = L2Logistic(checks.positive("model.C", C), balanced, tolerance, max_steps, device, solver)
        self.width, self.spread, self.is_logistic = 0, 1.0, False
        self.last_factored: State | None = None
        """The targets and ridge of the fit that later ones update. Its rows are the first of the landmarks."""
        self._factored: Factored | None = None
        for name, kind in (("values", None), ("columns", torch.int32), ("starts", torch.int32), ("weight", None)):
            self.register_buffer(name, torch.zeros(0, dtype=kind, device=device))

    @torch.no_grad()
    def fit(self, features: Features, targets: Tensor, classes: int, weights: Tensor | None = None) -> None:
        rows = as_matrix(features)
        self.is_logistic = self.logistic.solver != "auto" or rows.shape[0] > MOST_FOR_CLOSED_FORM
        if self.is_logistic:
            self._adopt(rows[np.random.default_rng(0).permutation(rows.shape[0])[:LANDMARKS]])
            root = self._root(self.weight.new_tensor(JITTER), self._landmarks())
            self.weight = torch.linalg.solve_triangular(root.T, torch.eye(len(root)).to(root), upper=True).contiguous()
            self.logistic.fit(self._mapped(rows), targets, classes, weights)
            return
        targets, ridge = self._ridges(targets, classes, weights)
        if not (isinstance(rows, np.ndarray) and len(rows) >= WORTH_UPDATING):
            self._solve(rows, targets, ridge, classes)
        elif not self._update(rows.astype(np.float32, copy=False), targets, ridge, classes):
            root = self._solve(rows, targets, ridge, classes)
            self.last_factored = {"targets": targets.cpu().numpy().copy(), "ridge": ridge.cpu().numpy()}
            self._factored = Factored(self.values.cpu().numpy(), root=root, weight=self.weight, **self.last_factored)

    @torch.no_grad()
    def fit_leaving_out(self, rows: Matrix, targets: Tensor, classes: int, weights: Tensor | None = None) -> Tensor:
        """Fit in closed form. Return for each row the probabilities that a fit on all the others would give it."""
        self.is_logistic, (targets, ridge) = False, self._ridges(targets, classes, weights)
        inverse = torch.cholesky_inverse(self._solve(rows, targets, ridge, classes))
        return _probabilities(self._wanted(targets, classes) - self.weight / inverse.diagonal()[:, None]).cpu()

    def forward(self, features: Features) -> Tensor:
        mapped = self._mapped(features)
        return self.logistic(mapped) if self.is_logistic else _probabilities(mapped)

    @torch.no_grad()
    def predict_proba(self, features: Features) -> Tensor:
        return self(features).cpu()

    def state(self) -> State:
        return self.snapshot()

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls()
        model.restore(state)
        return model

    def set_extra_state(self, state: Tensor) -> None:
        self.last_factored = self._factored = None
        super().set_extra_state(state)

    def _ridges(self, targets: Tensor, classes: int, weights: Tensor | None) -> tuple[Tensor, Tensor]:
        """Return the targets on the device, and each row's ridge, which is how little it weighs."""
        targets = torch.as_tensor(targets, dtype=torch.long, device=self.weight.device)
        weights = torch.as_tensor(torch.ones(len(targets)) if weights is None else weights).to(self.weight)
        if self.logistic.balanced:
            counts = torch.bincount(targets, weights, minlength=classes)
            weights = weights * (counts.sum() / (counts > 0).sum() / counts.clamp(min=LEAST_WEIGHT))[targets]
        return targets, (1 / (self.logistic.C * weights.clamp(min=LEAST_WEIGHT))).clamp(min=JITTER / 10)

    def _wanted(self, targets: Tensor, classes: int) -> Tensor:
        return torch.eye(classes).to(self.weight)[targets] - 1 / classes

    def _solve(self, rows: Matrix, targets: Tensor, ridge: Tensor, classes: int) -> Tensor:
        self._adopt(rows)
        root, self.weight = self._factor(self._landmarks(), targets, ridge, classes)
        return root

    def _factor(self, rows: Features, targets: Tensor, ridge: Tensor, classes: int) -> tuple[Tensor, Tensor]:
        root = self._root(ridge, rows)
        # Contiguous, as it is once loaded, so that both round alike.
        return root, torch.cholesky_solve(self._wanted(targets, classes), root).contiguous()

    def _update(self, rows: np.ndarray, targets: Tensor, ridge: Tensor, classes: int) -> bool:
        """Fit at the cost of what has changed, if that is little."""
        if self.last_factored is None or (self.width, self.weight.shape[1]) != (rows.shape[1], classes):
            return False
        own = self.values[: len(self.last_factored["targets"])]
        if self._factored is None:  # It was loaded.
            stored = {name: torch.tensor(values, device=own.device) for name, values in self.last_factored.items()}
            root, weight = self._factor(own, stored["targets"], stored["ridge"], classes)
            self._factored = Factored(own.cpu().numpy(), root=root, weight=weight, **self.last_factored)
        changes = self._factored.changes(rows, targets.cpu().numpy(), ridge.cpu().numpy())
        if changes is None or abs(np.vdot(rows, rows) / len(rows) / self.spread - 1) > ALIKE:
            return False
        new, gone = changes
        self.values = torch.cat([own, torch.from_numpy(rows[new]).to(own)])
        likeness, wanted = self._likeness(self.values[len(own) :], self.values), self._wanted(targets[new], classes)
        self.weight = self._factored.updated(likeness, ridge[new], wanted, gone)
        return True

    def _root(self, ridge: Tensor, rows: Features) -> Tensor:
        """Copies of a row would defeat float32, and MPS has no float64."""
        likeness = self._likeness(rows, rows)
        likeness = (likeness.cpu() if likeness.device.type == "mps" else likeness).double()
        likeness.diagonal().add_(ridge.to(likeness.device))
        return torch.linalg.cholesky(likeness).to(self.weight)

    def _adopt(self, rows: Matrix) -> None:
        self.width, self.last_factored, self._factored = rows.shape[1], None, None
        if isinstance(rows, np.ndarray):
            parts = rows, np.zeros(0), np.zeros(0)
        else:
            rows = sparse.csr_array(rows)
            parts = rows.data, rows.indices, rows.indptr
        self.values, self.columns, self.starts = (
            torch.tensor(part).to(own)
            for part, own in zip(parts, (self.values, self.columns, self.starts), strict=True)
        )
        self.spread = float(self.values.square().sum()) / max(1, rows.shape[0]) or 1.0

    def _landmarks(self) -> Features:
        if not len(self.starts):
            return self.values
        parts = tuple(part.numpy(force=True) for part in (self.values, self.columns, self.starts))
        return sparse.csr_array(parts, (len(self.starts) - 1, self.width))

    def _mapped(self, features: Features) -> Tensor:
        rows = features if isinstance(features, Tensor) and features.layout == torch.strided else as_matrix(features)
        chunks = (rows[start : start + CHUNK] for start in range(0, max(1, rows.shape[0]), CHUNK))
        landmarks = self._landmarks()
        return torch.cat([self._likeness(chunk, landmarks) @ self.weight for chunk in chunks])

    def _likeness(self, rows: Features, landmarks: Features) -> Tensor:
        if isinstance(landmarks, Tensor):
            dense = as_tensor(rows, landmarks.device).to_dense().to(landmarks)
            products, squares = dense @ landmarks.T, dense.square().sum(dim=1)[:, None] + landmarks.square().sum(dim=1)
        else:
            thin = sparse.csr_array(as_matrix(rows))
            found = (thin @ landmarks.T).toarray(), (thin * thin).sum(axis=1)[:, None] + (landmarks**2).sum(axis=1)
            products, squares = (torch.from_numpy(part).to(self.values) for part in found)
        return torch.exp((2 * products - squares).clamp(max=0) * (SHARPNESS / self.spread))


def _probabilities(scores: Tensor) -> Tensor:
    """A lead of 1, which an item gets beside a labelled one, makes a class nearly certain however many there are."""
    return torch.softmax(scores * (2 + 2 * math.log(scores.shape[1])), dim=1)
