"""The quadratic that stands for the logistic loss in one Newton step, and its minimum under each penalty."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from aal.protocols import Matrix
from aal.records import Array
from aal.utils.matrices import with_values

DENSE_CELLS, DENSE_COLUMNS = 1_000_000, 1_000
MOST_STEPS, STEPS_BETWEEN_CHECKS, POWER_STEPS = 400, 8, 6
DIVERGING = 30
SURE = 0.5  # Of the mean curvature.


@dataclass(frozen=True)
class Columns:
    rows: Matrix
    transposed: Matrix
    squares: Matrix
    """Transposed too."""

    @classmethod
    def all_of(cls, rows: Matrix) -> Self:
        if isinstance(rows, np.ndarray):
            return cls(rows, rows.T, rows.T**2)
        transposed = rows.T
        return cls(rows, transposed, with_values(transposed, transposed.data**2))

    @classmethod
    def some_of(cls, rows: csr_array, columns: Array) -> Self:
        chosen = rows[:, columns]
        is_small = len(columns) <= DENSE_COLUMNS and rows.shape[0] * len(columns) <= DENSE_CELLS
        return cls.all_of(chosen.toarray() if is_small else chosen)


class Curvature:
    """The loss's second derivatives by the weights, when the intercept follows them. That centres the columns."""

    def __init__(self, columns: Columns, by_row: Array) -> None:
        self.columns, self.by_row, self.total = columns, by_row, float(by_row.sum())
        self.mean = columns.transposed @ by_row / self.total
        squares = columns.squares @ by_row
        self.diagonal = np.maximum(squares - self.total * self.mean**2, 1e-6 * squares) + 1e-12

    def spreads(self, ridge: float) -> Array:
        return np.sqrt((self.diagonal + ridge) / self.total)

    def times(self, move: Array) -> Array:
        return self.columns.transposed @ (self.by_row * (self.columns.rows @ move - self.mean @ move))

    def ridge_move(self, slope: Array, penalty: float, enough: Array) -> Array:
        """By conjugate gradients, until no gradient exceeds `enough`."""
        move, left, inverse = np.zeros_like(slope), -slope, 1 / (self.diagonal + penalty)
        direction = left * inverse
        size = left @ direction
        for _ in range(MOST_STEPS):
            if (np.abs(left) <= enough).all():
                break
            bend = self.times(direction) + penalty * direction
            length = size / (direction @ bend)
            move += length * direction
            left -= length * bend
            scaled = left * inverse
            size, before = left @ scaled, size
            direction = scaled + size / before * direction
        return move

    def lasso_move(self, slope: Array, weight: Array, penalty: float, enough: Array, caution: float = 1.1) -> Array:
        """By FISTA, which shares a weight among identical columns where coordinate descent would pick one."""
        if not len(weight):
            return weight
        steps, descend = self._descent(slope, weight, caution)
        upper, lower, small = steps * penalty, steps * -penalty, steps * enough
        found, ahead, age, least = weight, weight, 0, np.inf
        for _ in range(MOST_STEPS // STEPS_BETWEEN_CHECKS):
            for _ in range(STEPS_BETWEEN_CHECKS):
                start, before, found = ahead, found, descend(ahead)
                found -= np.minimum(np.maximum(found, lower), upper)
                age += 1
                ahead = found + (age - 1) / (age + 2) * (found - before)
            last = found - start
            if (size := float((np.abs(last) / small).max())) <= 1:
                break
            if size > DIVERGING * least:  # Power iteration fell short of the greatest curvature.
                return self.lasso_move(slope, weight, penalty, enough, 2 * caution)
            least = min(least, size)
            if last / steps @ (found - before) < 0:
                ahead, age = found, 0
        return found - weight

    def _descent(self, slope: Array, weight: Array, caution: float) -> tuple[Array, Callable[[Array], Array]]:
        """Return a safe step for each column, and the function that takes it down the quadratic."""
        if not isinstance(rows := self.columns.rows, np.ndarray):
            times = self._rough_times()
            steps = self._steps(times) / caution
            return steps, lambda point: point - steps * (slope + times(point - weight))
        centred = rows - self.mean
        centred *= np.sqrt(self.by_row)[:, None]
        matrix = centred.T @ centred
        steps = self._steps(matrix.dot) / caution
        shift = steps * (matrix @ weight - slope)
        matrix *= -steps[:, None]
        matrix.flat[:: len(weight) + 1] += 1
        return steps, lambda point: matrix.dot(point) + shift

    def _rough_times(self) -> Callable[[Array], Array]:
        """Rows that the model is sure of have little curvature, and count on the diagonal alone."""
        unsure = np.flatnonzero(self.by_row > SURE * self.by_row.mean())
        most = Curvature(Columns.all_of(self.columns.rows[unsure]), self.by_row[unsure])
        rest = np.maximum(self.diagonal - most.diagonal, 0)
        return lambda move: most.times(move) + rest * move

    def _steps(self, times: Callable[[Array], Array]) -> Array:
        """By power iteration, on columns that are scaled to one curvature."""
        scale = self.diagonal**-0.5
        vector = np.cos(np.arange(len(scale), dtype=np.float32)) + 1
        for _ in range(POWER_STEPS):
            vector = scale * times(scale * vector / (np.sqrt(vector @ vector) + 1e-30))
        return 1 / (self.diagonal * max(1.0, float(np.sqrt(vector @ vector))))
