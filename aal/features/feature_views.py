"""The ways in which a stacked model reads an item."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Self

from scipy.sparse import issparse

from aal.features.centred import CentredEncoder
from aal.features.tfidf import Lsa
from aal.protocols import State, Transforms, lightened
from aal.records import ENCODER, TERMS, WORDS, Items


@dataclass(frozen=True)
class FeatureViews:
    words: Transforms
    encoder: CentredEncoder | None = None

    def transform(self, items: Items) -> Any:
        if isinstance(self.words, Lsa):
            terms = self.words.terms_of(items)
            views = {WORDS: self.words.project(terms), TERMS: terms}
        else:
            rows = self.words.transform(items)
            views = dict.fromkeys([WORDS, TERMS] if issparse(rows) else [WORDS], rows)
        return views if self.encoder is None else views | {ENCODER: self.encoder.transform(items)}

    def light(self) -> Self:
        return type(self)(lightened(self.words))

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)
