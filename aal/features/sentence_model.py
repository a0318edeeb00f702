"""A sentence-transformers model: where it comes from, what it is prompted with, and its vectors."""

from __future__ import annotations

import math
import re
import tempfile
import threading
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from aal.errors import AalError
from aal.features.hub import fetched, reason_for
from aal.features.quantised import Quantised
from aal.features.vectors import VectorCache
from aal.items.words import split_words
from aal.protocols import State
from aal.records import Array
from aal.storage.cache import fingerprint
from aal.storage.codec import READING
from aal.utils.progress import progress

CHUNK = 32
CHARACTERS_PER_TOKEN = 20  # More text than this is not even tokenised.
KNOWN_WORDS, MULTILINGUAL_VOCABULARY = 0.7, 100_000
E5 = re.compile(r'(?:^|/)(?:multilingual-)?e5-(?:small|base|large)(?!.*instruct)|use the "query: " prefix')
STORED_FILE = re.compile(r"(?:\w[\w.-]*/)*\w[\w.-]*\.(?:json|txt|model|jinja|safetensors)")
HALVES = {"bf16-mixed": torch.bfloat16, "16-mixed": torch.float16}


class SentenceModel:
    """Make one with `named`. Threads may share it."""

    def __init__(
        self, network: Any, prefix: str, max_tokens: int, precision: str = "32-true", quick: bool = False
    ) -> None:
        self.network, self.prefix, self.half = network, prefix, HALVES.get(precision)
        self.is_static = network.max_seq_length == math.inf
        self.max_tokens = min(max_tokens, network.max_seq_length or max_tokens)
        if not self.is_static:
            network.max_seq_length = self.max_tokens
        weights = [tensor.float().numpy(force=True) for tensor in network.state_dict().values()]
        if not all(np.isfinite(weight).all() for weight in weights):
            raise AalError("its weights are damaged: some are not numbers")
        vocabulary = network.tokenizer.get_vocab()
        content = fingerprint(*weights, sorted(vocabulary, key=vocabulary.__getitem__), repr(network))
        is_worth_it = quick and not self.is_static and self.half is None and network.device.type == "cpu"
        self.quick = cache(partial(Quantised.of, network, content))
        self.quantised = self.quick() if is_worth_it else None
        self.vectors = VectorCache(
            fingerprint(content, self.max_tokens, self.quantised.path.stem if self.quantised else precision)
        )
        self.layer_weights = sum(weight.size for weight in weights) - max(weight.size for weight in weights)
        self.width: int = network.get_embedding_dimension()
        self._in_use = threading.Lock()  # A fast tokenizer fails when two threads call it.

    @classmethod
    def named(
        cls,
        name: str,
        prefix: str | None,
        max_tokens: int,
        device: str = "cpu",
        precision: str = "32-true",
        quick: bool = False,
    ) -> Self:
        """Load a model from its folder or the hub. With a `prefix` of None it gets its own prompt."""
        try:
            network = fetched(_whole_network, name, device=device)
            return cls(network, _own_prompt(name, network) if prefix is None else prefix, max_tokens, precision, quick)
        except Exception as error:  # Each of the libraries underneath has errors of its own.
            raise AalError(f"Cannot load the encoder {name}: {reason_for(name, error)}.") from error

    def encode(self, texts: Iterable[str]) -> Array:
        """Return a unit vector for each text, from the cache where it has one."""
        prompted = self.prompted(texts)
        known = self.vectors.get(prompted)
        new = sorted(
            set(prompted) - set(known), key=lambda text: (len(text), text)
        )  # Like lengths need little padding.
        with progress("Encoding", len(new), "documents", quiet=len(new) <= 2 * CHUNK) as advance:
            for chunk in (new[start : start + CHUNK] for start in range(0, len(new), CHUNK)):
                known |= self.vectors.put(dict(zip(chunk, self._run(chunk), strict=True)))
                advance(len(chunk))
        return np.array([known[text] for text in prompted], dtype=np.float32).reshape(-1, self.width)

    def word_vectors(self, words: list[str]) -> Array:
        """Return the mean of each word's pieces in the model's first layer, which takes no pass through the rest."""
        if self.is_static:
            return self.encode(words)
        table = max((it.weight for it in self.network.modules() if isinstance(it, torch.nn.Embedding)), key=len)
        with self._in_use:
            pieces = self.network.tokenizer(words, add_special_tokens=False)["input_ids"]
        rows = table.float().numpy(force=True)
        return np.array([rows[own or [0]].mean(axis=0) for own in pieces])

    def knows_the_language_of(self, texts: Iterable[str]) -> bool:
        """A model for English has most English words whole in its vocabulary, and few of any other language."""
        words = [word for text in texts for word in split_words(text[:1_000].lower()) if word.isalpha()]
        with self._in_use:
            vocabulary = {token.lstrip("Ġ▁") for token in self.network.tokenizer.get_vocab()}
        known = sum(word in vocabulary for word in words)
        return len(vocabulary) > MULTILINGUAL_VOCABULARY or known >= KNOWN_WORDS * len(words)

    def __reduce__(self) -> tuple[Any, ...]:
        """scikit-learn sends fitted estimators between processes by pickling."""
        return self.from_state, (self.state(),)

    def state(self) -> State:
        with tempfile.TemporaryDirectory() as folder, self._in_use:
            self.network.save(folder, create_model_card=False)
            paths = {path.relative_to(folder).as_posix(): path for path in sorted(Path(folder).rglob("*"))}
            files = {name: np.fromfile(path, np.uint8) for name, path in paths.items() if path.is_file()}
        _check_stored(files)
        return {"files": files, "prefix": self.prefix, "max_tokens": self.max_tokens, "quick": bool(self.quantised)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        _check_stored(state["files"])
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name, content in state["files"].items():
                (path := Path(folder) / name).parent.mkdir(parents=True, exist_ok=True)
                content.tofile(path)
            return cls.named(
                folder, state["prefix"], state["max_tokens"], str(READING.get().device), quick=state["quick"]
            )

    def prompted(self, texts: Iterable[str]) -> list[str]:
        cut = (self.prefix + text[: CHARACTERS_PER_TOKEN * self.max_tokens] for text in texts)
        return [text.encode(errors="replace").decode() for text in cut]

    def _run(self, texts: list[str]) -> Array:
        if self.quantised:
            with self._in_use:
                tokens = self.network.tokenizer(texts, truncation=True, max_length=self.max_tokens)["input_ids"]
            return self.quantised(tokens)
        with self._in_use, torch.autocast(self.network.device.type, self.half, enabled=self.half is not None):
            vectors = self.network.encode(
                texts,
                prompt="",
                batch_size=8 if len(texts[-1]) > 100 else CHUNK,
                normalize_embeddings=True,
                show_progress_bar=False,
            )
        return np.asarray(vectors, dtype=np.float32)


def _whole_network(name: str, **options: Any) -> Any:
    """Without its tokenizer's files a model loads all the same, and reads every word as unknown."""
    from sentence_transformers import SentenceTransformer

    network = SentenceTransformer(name, **options)
    if network.tokenizer.get_vocab().keys() <= set(getattr(network.tokenizer, "all_special_tokens", ())):
        raise OSError("its tokenizer's files are missing")
    return network


def _own_prompt(name: str, network: Any) -> str:
    """The E5 models give theirs only in prose, in the model card."""
    prompts = {key.lower(): prompt for key, prompt in network.prompts.items()}
    declared = prompts.get("classification") or prompts.get(str(network.default_prompt_name).lower())
    return declared or ("query: " if E5.search(name) or E5.search(network._model_card_text or "") else "")


def _check_stored(files: Iterable[str]) -> None:
    """Data alone, and nothing that leads out of the folder."""
    for name in files:
        if not STORED_FILE.fullmatch(name):
            raise AalError(f"A saved model cannot hold the encoder's file {name!r}. Save a light model instead.")
