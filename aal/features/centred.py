"""Documents as a sentence encoder's vectors, measured from the middle of their pool."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from aal.features.sentence_model import SentenceModel
from aal.features.tfidf import unit_length
from aal.features.views import Ends
from aal.protocols import State
from aal.records import Array, Items

WORDS_PER_TOKEN = 0.71


@dataclass(frozen=True)
class CentredEncoder:
    """A long document is read at both ends, since a review's verdict comes last and a post's subject first."""

    model: SentenceModel
    centre: Array

    @classmethod
    def around(cls, model: SentenceModel, sample: Items) -> Self:
        return cls(model, model.encode(_ends(model, sample)).mean(axis=0))

    @property
    def width(self) -> int:
        return len(self.centre)

    def transform(self, items: Items) -> Array:
        return unit_length(self.model.encode(self.read(items)) - self.centre)

    def read(self, items: Items) -> list[str]:
        """Return what the model gets of each document."""
        return _ends(self.model, items)

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)


def words_read_by(model: SentenceModel) -> int:
    return max(2, int(WORDS_PER_TOKEN * model.max_tokens))


def _ends(model: SentenceModel, texts: Iterable[str]) -> list[str]:
    return [Ends().cut(text, words_read_by(model)) for text in texts]
