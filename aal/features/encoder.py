"""A pretrained sentence encoder. Documents are encoded when they are first needed, and kept in the cache."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch

from aal import checks
from aal.cache import fingerprint
from aal.errors import AalError
from aal.features.tfidf import unit_length
from aal.features.vectors import VectorCache
from aal.progress import progress
from aal.protocols import State
from aal.records import Array, Items, Kind, take

FIRST_DOCUMENTS, DOCUMENTS_PER_QUESTION = 32, 8
CHUNK = 32
CHARACTERS_PER_TOKEN = 20  # More text than this is not even tokenised.


class EncodedRows:
    def __init__(self, encoder: Encoder, items: Items) -> None:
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
    """Embeddings, centred and scaled to unit length. `descriptions` maps class names to a sentence on each."""

    reads: ClassVar[tuple[Kind, ...]] = ("text",)

    def __init__(
        self,
        name: str,
        prefix: str = "",
        max_tokens: int = 256,
        descriptions: Mapping[str, str] | None = None,
        device: torch.device | str = "cpu",
        precision: str = "32-true",
    ) -> None:
        if find_spec("sentence_transformers") is None:
            raise AalError("features=encoder needs an extra: pip install 'aal[encoder]'.")
        if not isinstance(descriptions or {}, Mapping):
            raise AalError("features.descriptions must map classes to sentences, such as {spam: 'An advertisement'}.")
        folder = Path(str(name)).expanduser()
        self.name = str(folder.resolve()) if folder.is_dir() else str(name)
        self.prefix, self.max_tokens = str(prefix or ""), checks.whole_number("features.max_tokens", max_tokens)
        self.descriptions = {str(label): str(text) for label, text in (descriptions or {}).items()}
        self.device = torch.device(device)
        self.half = {"bf16-mixed": torch.bfloat16, "16-mixed": torch.float16}.get(precision)
        files = sorted((file.name, file.stat().st_mtime) for file in folder.glob("*")) if folder.is_dir() else None
        self.vectors = VectorCache(fingerprint(self.name, files, self.max_tokens, precision))
        self.centre: Array = np.zeros(0, dtype=np.float32)
        self.described: dict[str, Array] = {}
        """A row for each described class, which the learner takes as a labelled example."""

    def fit(self, items: Items) -> EncodedRows:
        rows = EncodedRows(self, items)
        self.centre = self._encode(take(items, rows.order[:FIRST_DOCUMENTS])).mean(axis=0)
        if self.descriptions:
            # Descriptions are more like each other than like any document, so they get a centre of their own.
            vectors = self._encode(list(self.descriptions.values()))
            centre = vectors.mean(axis=0) if len(vectors) > 1 else self.centre
            self.described = dict(zip(self.descriptions, unit_length(vectors - centre), strict=True))
        return rows

    def transform(self, items: Items) -> Array:
        return unit_length(self._encode(items).reshape(-1, len(self.centre)) - self.centre)

    def state(self) -> State:
        settings = {"name": self.name, "prefix": self.prefix, "max_tokens": self.max_tokens}
        return {"settings": settings, "centre": self.centre}

    @classmethod
    def from_state(cls, state: State) -> Self:
        features = cls(**state["settings"])
        features.centre = state["centre"]
        return features

    def _encode(self, items: Items) -> Array:
        texts = [self.prefix + str(item)[: CHARACTERS_PER_TOKEN * self.max_tokens] for item in items]
        texts = [text.encode(errors="replace").decode() for text in texts]
        known = self.vectors.get(texts)
        new = sorted(set(texts) - set(known), key=lambda text: (len(text), text))  # Like lengths need little padding.
        with progress("Encoding", len(new), "documents") as advance:
            for chunk in (new[start : start + CHUNK] for start in range(0, len(new), CHUNK)):
                model = _load(self.name, self.max_tokens, str(self.device))
                with torch.autocast(self.device.type, self.half, enabled=self.half is not None):
                    vectors = model.encode(chunk, batch_size=8, normalize_embeddings=True, show_progress_bar=False)
                known |= self.vectors.put(dict(zip(chunk, vectors.astype(np.float32), strict=True)))
                advance(len(chunk))
        return np.array([known[text] for text in texts], dtype=np.float32)


@cache
def _load(name: str, max_tokens: int, device: str) -> Any:
    from sentence_transformers import SentenceTransformer

    try:
        model = SentenceTransformer(name, device=device, trust_remote_code=False)
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise AalError(
            f"Cannot load the encoder {name} ({reason}). Check features.name, or use features=lsa."
        ) from error
    model.max_seq_length = min(max_tokens, model.max_seq_length or max_tokens)
    return model
