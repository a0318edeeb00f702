"""A classifier that goes by the labelled rows nearest to an item."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple, Self

import torch
from torch import Tensor

from aal.models import tensors
from aal.models.saved import SavedModule
from aal.models.tensors import Features, as_tensor
from aal.models.training_set import Link, Softmax, one_hot
from aal.utils import checks

LEAST_RIDGE, LEAST_WEIGHT = 1e-2, 1e-5  # What float32 can resolve, when rows are copies of each other.
BLOCK = 256
GROWTH = 1.25  # The landmarks are spread afresh when the rows have grown by this factor.


class KernelRidge(SavedModule):
    """Least squares with a Gaussian kernel, in closed form (Rasmussen and Williams 2006, sections 5.4.2 and 8.3.1).

    With more rows than `landmarks`, every row still counts, but only that many are compared with.
    Shapes: features are (items, columns), and logits and probabilities (items, classes).

    Args:
        C: The weight of the loss against the penalty.
        balanced: Whether each class weighs the same in all.
        gamma: The kernel is exp(-gamma × squared distance), where the rows' mean squared length is 1.
        landmarks: The most rows that an item is compared with.
        device: Where the weights live.

    >>> model = KernelRidge()
    >>> corners = torch.tensor([[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]])
    >>> model.fit(corners, torch.tensor([0, 0, 1, 1]), 2)
    >>> model(0.9 * corners).argmax(dim=1).tolist()
    [0, 0, 1, 1]
    """

    saved = ("C", "balanced", "gamma", "landmarks", "width")
    values: Tensor
    """Of the landmarks. For sparse ones, `columns` and `starts` are CSR's."""
    columns: Tensor
    starts: Tensor
    sharpness: Tensor
    weight: Tensor
    """Of shape (landmarks, classes)."""

    def __init__(
        self,
        C: float = 1.0,
        balanced: bool = False,
        gamma: float = 0.75,
        landmarks: int = 2_000,
        device: torch.device | str = "cpu",
    ) -> None:
        super().__init__(device)
        self.C, self.balanced = checks.positive("model.C", C), checks.flag("model.balanced", balanced)
        self.gamma, self.landmarks = checks.positive("gamma", gamma), checks.whole_number("landmarks", landmarks)
        self.width, self._earlier = 0, EarlierSums()
        self.register_empty("values", "sharpness", "weight")
        for name in ("columns", "starts"):
            self.register_buffer(name, self.place.int())

    def fit(self, features: Features, targets: Tensor, classes: int, weights: Tensor | None = None) -> None:
        wanted = one_hot(torch.as_tensor(targets, device=self.device), classes)
        worth = wanted.new_ones(len(wanted), 1) if weights is None else torch.as_tensor(weights).to(wanted)[:, None]
        self.learn(as_tensor(features, self.device), wanted, worth, Softmax(), self.place.long())

    def forward(self, features: Features) -> Tensor:
        """A lead of 1, which an item gets beside a labelled one, makes a class nearly certain among any number."""
        logits = self.logits(features)
        return torch.softmax(logits * (2 + 2 * math.log(logits.shape[1])), dim=1)

    def predict_proba(self, features: Features) -> Tensor:
        return self(features).cpu()

    def logits(self, features: Features) -> Tensor:
        rows, size = as_tensor(features, self.device), 8 * BLOCK
        parts = (tensors.part(rows, start, size) for start in range(0, max(1, rows.shape[0]), size))
        return torch.cat([self._kernel(part) @ self.weight for part in parts])

    def learn(self, rows: Tensor, targets: Tensor, weights: Tensor, link: Link, left_out: Tensor) -> Tensor:
        weights = weights * balance(targets, weights) if self.balanced and not link.multi_label else weights
        wanted, weights = link.centred(targets, weights), (self.C * weights).clamp(LEAST_WEIGHT, 1 / LEAST_RIDGE)
        among = self._choose_landmarks(rows, weights.amax(dim=1))
        solve = self._exactly if len(among) == len(wanted) else self._by_landmarks
        self.weight, logits = wanted.new_zeros(len(among), wanted.shape[1]), wanted[left_out]
        for classes, own in _alike(weights):
            self.weight[:, classes], logits[:, classes] = solve(among, rows, wanted[:, classes], own, left_out)
        return logits

    def _exactly(
        self, among: Tensor, rows: Tensor, wanted: Tensor, weights: Tensor, left_out: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return the weights, and the leave-one-out logits."""
        root = torch.linalg.cholesky(among + (1 / weights).diag())
        weight = cholesky_solve(root, wanted)
        precision = whitened(root, one_hot(left_out, len(root))).square().sum(dim=1, keepdim=True)
        return weight, wanted[left_out] - weight[left_out] / precision

    def _by_landmarks(
        self, among: Tensor, rows: Tensor, wanted: Tensor, weights: Tensor, left_out: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Ridge regression on Nyström features, whose products are the kernel as the landmarks see it."""
        identity = torch.eye(len(among), device=self.device)
        basis = torch.linalg.cholesky(among + LEAST_RIDGE * identity)
        sums = self._earlier.longest_start_of(among, rows, wanted, weights) or Sums(0, identity, 0 * wanted[:1])
        lasting = (len(wanted) - wanted.shape[1]) // BLOCK * BLOCK  # The last rows are class names, which change.
        for start in range(sums.rows, len(wanted), BLOCK):
            features = whitened(basis, self._kernel(tensors.part(rows, start, BLOCK)))
            sums = sums.plus(features, wanted[start : start + BLOCK], weights[start : start + BLOCK])
            if sums.rows == lasting:
                self._earlier.keep(sums, among, rows, wanted, weights)
        root = torch.linalg.cholesky(sums.squares)
        solution, logits = cholesky_solve(root, sums.products), []
        for chosen in left_out.split(8 * BLOCK):
            features = whitened(basis, self._kernel(tensors.take(rows, chosen)))
            leverage = (weights[chosen] * whitened(root, features).square().sum(dim=1))[:, None].clamp(max=0.999)
            logits.append((features @ solution - leverage * wanted[chosen]) / (1 - leverage))
        return torch.linalg.solve_triangular(basis.T, solution, upper=True), torch.cat(logits)

    def _choose_landmarks(self, rows: Tensor, weights: Tensor) -> Tensor:
        """Return the kernel among them. They are spread over all the rows, since a file may be sorted by class."""
        if (count := len(weights)) > self.landmarks:
            reach = int(self.landmarks * GROWTH ** int(math.log(count / self.landmarks, GROWTH)))
            chosen = torch.arange(self.landmarks, device=self.device) * reach // self.landmarks
            rows, weights = tensors.take(rows, chosen), weights[chosen]
        counts = weights > LEAST_WEIGHT
        size = (tensors.squared_lengths(rows).to(weights) * counts).sum() / counts.sum().clamp(min=1)
        self.width, self.sharpness = rows.shape[1], self.gamma / torch.where(size > 0, size, 1)
        if tensors.is_dense(rows):
            self.values, self.columns, self.starts = rows.float().clone(), self.place.int(), self.place.int()
        else:
            self.values, self.columns, self.starts = rows.values(), rows.col_indices(), rows.crow_indices()
        return self._kernel(rows)

    def _kernel(self, rows: Tensor) -> Tensor:
        landmarks = self.values
        if len(self.starts):
            starts, columns, values = (part.to(rows.device) for part in (self.starts, self.columns, self.values))
            landmarks = tensors.csr(starts, columns, values, self.width)
        lengths, own = (tensors.squared_lengths(part).to(self.place) for part in (rows, landmarks))
        nearness = tensors.products(rows, landmarks).to(self.place).mul_(2).sub_(own).sub_(lengths[:, None])
        return nearness.clamp_(max=0).mul_(self.sharpness).exp_()


class Sums(NamedTuple):
    """The normal equations of so many first rows."""

    rows: int
    squares: Tensor
    products: Tensor

    def plus(self, features: Tensor, wanted: Tensor, weights: Tensor) -> Sums:
        weighted = features.T * weights
        return Sums(self.rows + len(wanted), self.squares.addmm(weighted, features), self.products + weighted @ wanted)


class EarlierSums:
    """A shortcut, which a model's copies share: one more label then costs the same however many came before.

    Blocks are added in the same order either way, so it changes no result.
    """

    def __init__(self) -> None:
        self._kept: deque[tuple[Sums, list[Tensor]]] = deque(maxlen=4)

    def __deepcopy__(self, memo: dict) -> Self:
        return self

    def __reduce__(self) -> tuple[type, tuple]:
        return type(self), ()

    def keep(self, sums: Sums, among: Tensor, *by_row: Tensor) -> None:
        if tensors.is_dense(by_row[0]):
            self._kept.appendleft((sums, [among, *(part[: sums.rows] for part in by_row)]))

    def longest_start_of(self, among: Tensor, *by_row: Tensor) -> Sums | None:
        for sums, then in list(self._kept) if tensors.is_dense(by_row[0]) else ():
            now = among, *(part[: sums.rows] for part in by_row)
            if then[0].device == among.device and all(map(torch.equal, then, now)):
                return sums
        return None


def whitened(root: Tensor, rows: Tensor) -> Tensor:
    """Return the rows in coordinates where the matrix of this Cholesky factor is the identity."""
    return torch.linalg.solve_triangular(root.T, rows, upper=True, left=False)


def cholesky_solve(root: Tensor, columns: Tensor) -> Tensor:
    """Torch's own came to MPS much later than triangular solves did."""
    halfway = torch.linalg.solve_triangular(root, columns, upper=False)
    return torch.linalg.solve_triangular(root.mT, halfway, upper=True)


def balance(targets: Tensor, weights: Tensor) -> Tensor:
    """Return for each row the factor that gives its class the weight of any other."""
    totals = (targets * weights).sum(dim=0)
    return targets @ (totals.sum() / (totals > 0).sum().clamp(min=1) / totals.clamp(min=LEAST_WEIGHT))[:, None]


def _alike(weights: Tensor) -> Iterator[tuple[Tensor | slice, Tensor]]:
    """Yield the columns that weigh the rows alike, and so share one system, with those weights."""
    if weights.shape[1] == 1:
        yield slice(None), weights[:, 0]
        return
    left = torch.arange(weights.shape[1], device=weights.device)
    while len(left):
        is_same = (weights[:, left] == weights[:, left[:1]]).all(dim=0)
        yield left[is_same], weights[:, left[0]]
        left = left[~is_same]
