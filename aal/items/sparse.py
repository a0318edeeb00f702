"""Rows of numbers of which most are zero, such as a user's own counts of words."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from aal.items.base import ShownWhole
from aal.records import Array, Kind


class SparseMatrix(csr_array):
    """Its length is its number of rows, as with any other items."""

    def __len__(self) -> int:
        return self.shape[0]


class SparseRows(ShownWhole):
    kind: ClassVar[Kind] = "table"
    values: Any

    @classmethod
    def from_stored(cls, values: Any, columns: Iterable[str] = ()) -> Self:
        return cls(SparseMatrix((values["data"], values["indices"], values["indptr"]), tuple(values["shape"])), columns)

    def stored(self) -> Any:
        rows = self.values
        return {"data": rows.data, "indices": rows.indices, "indptr": rows.indptr, "shape": rows.shape}

    @property
    def width(self) -> int:
        return self.values.shape[1]

    def extended(self, values: list[Any]) -> Self:
        return type(self)(SparseMatrix(vstack([self.values, csr_array(values)])), self.columns)

    def keys(self) -> Iterable[Hashable]:
        rows = self.values
        return ((rows.indices[a:b].tobytes(), rows.data[a:b].tobytes()) for a, b in pairwise(rows.indptr.tolist()))

    def _text(self, item: int) -> str:
        row = self.values[[item]]
        return ", ".join(f"{column}: {value:g}" for column, value in zip(row.indices, row.data, strict=True))

    def _has_content(self) -> Array:
        return np.diff(self.values.indptr) > 0
