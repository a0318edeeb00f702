"""A pretrained sentence encoder. Documents are encoded when they are first needed, and kept in the cache."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NoReturn, Protocol, Self

import numpy as np
import torch

from aal.errors import AalError
from aal.features.hub import located
from aal.features.sentence_model import SentenceModel
from aal.features.tfidf import unit_length
from aal.protocols import State, Transforms
from aal.records import Array, Items, Kind, take
from aal.utils import checks

FIRST_DOCUMENTS, DOCUMENTS_PER_QUESTION = 32, 8


class Centred(Transforms, Protocol):
    centre: Array


class EncodedRows:
    def __init__(self, encoder: Centred, items: Items) -> None:
        self.encoder, self.items = encoder, items
        self.order = np.random.default_rng(0).permutation(len(items))
        self._rank = np.argsort(self.order)
        self._rows: dict[int, Array] = {}

    def __getitem__(self, items: Array) -> Array:
        if new := [item for item in items.tolist() if item not in self._rows]:
            self._rows.update(zip(new, self.encoder.transform(take(self.items, np.array(new))), strict=True))
        return np.array([self._rows[item] for item in items.tolist()], np.float32).reshape(-1, len(self.encoder.centre))

    def within_reach(self, items: Array, questions: int) -> Array:
        """Return the candidates that a strategy may look at. They grow by a few with each question, whatever the
        cache holds, so that no question waits long and a run can be repeated.
        """
        return items[np.argsort(self._rank[items])[: FIRST_DOCUMENTS + (DOCUMENTS_PER_QUESTION - 1) * questions]]


class Encoder:
    """A pretrained encoder's vectors, centred and scaled to unit length.

    Args:
        name: A sentence-transformers model, by its name on Hugging Face or its folder.
        prefix: What goes before each text. With None, the model's own prompt.
        max_tokens: How much of a document's start is read.
        descriptions: A sentence on any of the classes, by name.
        device: Where the model runs.
        precision: "32-true", "bf16-mixed" or "16-mixed".
        quick: Whether, on a CPU and at the usual precision, it runs with 8-bit weights under ONNX Runtime.
    """

    reads: ClassVar[tuple[Kind, ...]] = ("text",)

    def __init__(
        self,
        name: str,
        prefix: str | None = "",
        max_tokens: int = 256,
        descriptions: Mapping[str, str] | None = None,
        device: torch.device | str = "cpu",
        precision: str = "32-true",
        quick: bool = True,
    ) -> None:
        if not isinstance(descriptions or {}, Mapping):
            raise AalError("features.descriptions must map classes to sentences, such as {spam: 'An advertisement'}.")
        self.name, self.prefix, self.device, self.precision = located(name), prefix and str(prefix), device, precision
        self.max_tokens = checks.whole_number("features.max_tokens", max_tokens)
        self.quick = checks.flag("features.quick", quick)
        self.descriptions = {str(label): str(text) for label, text in (descriptions or {}).items()}
        self.centre: Array = np.zeros(0, dtype=np.float32)

    @cached_property
    def model(self) -> SentenceModel:
        try:
            return SentenceModel.named(
                self.name, self.prefix, self.max_tokens, str(self.device), self.precision, self.quick
            )
        except AalError as error:
            raise AalError(f"{error} Check features.name, or use features=lsa.") from error

    def fit(self, items: Items) -> EncodedRows:
        rows = EncodedRows(self, items)
        self.centre = self.model.encode(take(items, rows.order[:FIRST_DOCUMENTS])).mean(axis=0)
        return rows

    def transform(self, items: Items) -> Array:
        return unit_length(self.model.encode(items) - self.centre)

    def light(self) -> NoReturn:
        raise AalError("features=encoder has no word models to make a light one of. Use features=pretrained or lsa.")

    def state(self) -> State:
        return {"settings": {"name": Path(self.name).name}, "centre": self.centre, "model": self.model}

    @classmethod
    def from_state(cls, state: State) -> Self:
        features = cls(**state["settings"])
        features.centre = state["centre"]
        if state["model"] is not None:  # Otherwise it is fetched by its name.
            features.model = state["model"]
        return features
