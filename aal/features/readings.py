"""Every way in which a mix reads a document."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from aal.capabilities import HasTerms, lightened
from aal.features.centred import CentredEncoder
from aal.protocols import State, Transforms
from aal.records import ENCODER, TERMS, WORDS, Array, Items


@dataclass(frozen=True)
class Reader:
    words: Transforms
    encoder: CentredEncoder | None = None

    def transform(self, items: Items) -> Any:
        if isinstance(self.words, HasTerms):
            terms = self.words.terms_of(items)
            readings = {WORDS: self.words.project(terms), TERMS: terms}
        else:
            readings = {WORDS: self.words.transform(items)}
        return readings if self.encoder is None else readings | {ENCODER: self.encoder.transform(items)}

    def words_alone(self) -> Self:
        return type(self)(self.words)

    def is_encoded(self, items: Items) -> Array:
        return np.ones(len(items), dtype=bool) if self.encoder is None else self.encoder.is_cached(items)

    def light(self) -> Self:
        return type(self)(lightened(self.words), self.encoder)

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)
