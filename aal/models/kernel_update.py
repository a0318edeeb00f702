"""Solve a kernel model again after a few of its rows have changed, from the factor of an earlier fit."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from aal.records import Array

MOST_CHANGES = 96
ALIKE = 0.02  # A ridge or a spread that has moved by less than this share counts as it was.


@dataclass(frozen=True)
class Factored:
    """A fit in closed form: `root` is the Cholesky factor of the rows' likeness plus the ridge."""

    rows: Array
    targets: Array
    ridge: Array
    root: Tensor
    weight: Tensor

    def __deepcopy__(self, memo: dict) -> Self:
        """Nothing changes it, so a model's copies share it."""
        return self

    def changes(self, rows: Array, targets: Array, ridge: Array) -> tuple[Array, Array] | None:
        """Return which of these rows are new and which of its own are gone, or None if they are too many."""
        if abs(len(rows) - len(self.rows)) > MOST_CHANGES:
            return None
        places = defaultdict(list)
        for place, key in enumerate(_keys(self.rows, self.targets)):
            places[key].append(place)
        matched = np.array([places[key].pop(0) if places[key] else -1 for key in _keys(rows, targets)])
        is_kept = (matched >= 0) & (np.abs(ridge / self.ridge[matched] - 1) < ALIKE)
        new, gone = np.flatnonzero(~is_kept), np.setdiff1d(np.arange(len(self.rows)), matched[is_kept])
        return (new, gone) if len(new) + len(gone) <= MOST_CHANGES else None

    def updated(self, likeness: Tensor, ridge: Tensor, wanted: Tensor, gone: Array) -> Tensor:
        """Return the weights of its own rows and then of the new ones, whose likeness to both is given.

        The new rows border the old system, and so does one constraint for each row that is gone: its weight is zero.
        """
        size, new, count = len(self.rows), len(wanted), len(wanted) + len(gone)
        border, corner = self.weight.new_zeros(size, count), self.weight.new_zeros(count, count)
        border[:, :new], corner[:new, :new] = likeness[:, :size].T, likeness[:, size:] + ridge.diag()
        border[gone, range(new, count)] = 1
        halfway = torch.linalg.solve_triangular(self.root, border, upper=False)
        missed = torch.cat([wanted - likeness[:, :size] @ self.weight, -self.weight[gone]])
        found = torch.linalg.solve(corner - halfway.T @ halfway, missed)
        through = torch.linalg.solve_triangular(self.root.T, halfway, upper=True)
        return torch.cat([torch.addmm(self.weight, through, found, alpha=-1), found[:new]])


def _keys(rows: Array, targets: Array) -> list[tuple[bytes, int]]:
    return list(zip(map(np.ndarray.tobytes, rows), targets.tolist(), strict=True))
