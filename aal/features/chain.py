"""Items reduced to a few numbers, and then treated as a table."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import issparse

from aal.errors import AalError
from aal.protocols import Featurizer, Matrix, Rows, State, lightened
from aal.records import Array, Items, Kind


@dataclass
class Chain:
    reads: ClassVar[tuple[Kind, ...]] = ("text", "mixed", "photo")
    fits_on_sample: ClassVar[bool] = True

    reducer: Featurizer
    columns: Featurizer

    def fit(self, items: Items) -> Rows:
        return self.columns.fit(as_table(self.reducer.fit(items)[np.arange(len(items))]))

    def transform(self, items: Items) -> Matrix:
        return self.columns.transform(as_table(self.reducer.transform(items)))

    def light(self) -> Self:
        return replace(self, reducer=lightened(self.reducer))

    def state(self) -> State:
        return {"reducer": self.reducer, "columns": self.columns}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(state["reducer"], state["columns"])


def as_table(reduced: Matrix) -> Array:
    if issparse(reduced):
        raise AalError("This strategy or model needs a few dense features for each document. Use features=lsa.")
    return np.asarray(reduced, dtype=np.float64)
