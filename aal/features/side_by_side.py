"""A document's words and its encoder's vector in one dense row, which is how a stream reads `features=pretrained`."""

from __future__ import annotations

import logging
from collections.abc import Callable
from typing import ClassVar, Self

import numpy as np

from aal.errors import AalError
from aal.features.centred import CentredEncoder
from aal.features.sentence_model import SentenceModel
from aal.features.tfidf import Lsa
from aal.protocols import State
from aal.records import Array, Items, Kind

log = logging.getLogger(__name__)

WORDS_WEIGHT = 0.5
CENTRED_ON = 256  # The last documents, whose vectors are still at hand.


class SideBySide:
    reads: ClassVar[tuple[Kind, ...]] = ("text",)

    def __init__(self, words: Lsa, load: Callable[[], SentenceModel] | None = None) -> None:
        self.words, self._load = words, load
        self.encoder: CentredEncoder | None = None

    def fit(self, items: Items) -> Self:
        """The rows are computed when they are asked for, which a stream never does."""
        self.words.fit(items)
        self._items, model = items, self.encoder.model if self.encoder else self._loaded()
        self.encoder = CentredEncoder.around(model, items[-CENTRED_ON:]) if model else None
        return self

    def __getitem__(self, items: Array) -> Array:
        return self.transform([self._items[item] for item in items])

    def transform(self, items: Items) -> Array:
        words = self.words.transform(items)
        return words if self.encoder is None else np.hstack([WORDS_WEIGHT * words, self.encoder.transform(items)])

    def state(self) -> State:
        return {"words": self.words, "encoder": self.encoder}

    @classmethod
    def from_state(cls, state: State) -> Self:
        features = cls(state["words"])
        features.encoder = state["encoder"]
        return features

    def _loaded(self) -> SentenceModel | None:
        load, self._load = self._load, None
        try:
            return load() if load else None
        except AalError as error:
            log.warning("%s Going on with words alone.", error)
            return None
