"""A model whose classes come in another order."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from aal.protocols import Predicts, State

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class Reordered:
    model: Predicts
    order: list[int]

    def predict_proba(self, features: Any) -> Tensor:
        return self.model.predict_proba(features)[:, self.order]

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)
