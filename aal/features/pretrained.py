"""`features=pretrained`: the pool's own words, and a sentence encoder that joins them when it can."""

from __future__ import annotations

from functools import partial
from typing import ClassVar, NoReturn

import torch

from aal.errors import AalError
from aal.features.encoding import Encoding
from aal.features.hub import located
from aal.features.sentence_model import SentenceModel
from aal.features.side_by_side import SideBySide
from aal.features.tfidf import Lsa
from aal.items.base import ItemSet
from aal.records import Items, Kind
from aal.utils import checks


class Pretrained:
    """A sentence encoder together with the pool's own words, which `Lsa` reads. Without the encoder, they go on alone.

    Args:
        name: A sentence-transformers model, by its name on Hugging Face or its folder.
        prefix: What goes before each text. With None, the model's own prompt.
        max_tokens: How much of a document is read. Of a longer one it reads both ends.
        head_start: The seconds of encoding that a prediction may take beyond those that the person has spent.
        dimensions: How many directions of the words are kept.
        longest: The most words in an n-gram.
        stemmer: "porter" for English, a Snowball language such as "german", or "none".
        terms: How many n-grams are kept, the commonest first.
        short: Where most documents have at most this many words, runs of characters count as terms too.
        device: Where the encoder runs.
        precision: "32-true", "bf16-mixed" or "16-mixed".
        quick: Whether, on a CPU and at the usual precision, it runs with 8-bit weights under ONNX Runtime.
    """

    reads: ClassVar[tuple[Kind, ...]] = ("text",)

    def __init__(
        self,
        name: str,
        prefix: str | None = None,
        max_tokens: int = 128,
        head_start: float = 120,
        dimensions: int = 200,
        longest: int = 2,
        stemmer: str | None = "porter",
        terms: int = 50_000,
        short: int = 25,
        device: torch.device | str = "cpu",
        precision: str = "32-true",
        quick: bool = True,
    ) -> None:
        self.words = Lsa(dimensions, longest, stemmer, terms, short)
        self.head_start = checks.number("features.head_start", head_start)
        max_tokens, prefix = checks.whole_number("features.max_tokens", max_tokens), prefix and str(prefix)
        self.name = located(name)
        self._load = partial(
            SentenceModel.named,
            self.name,
            prefix,
            max_tokens,
            str(device),
            precision,
            checks.flag("features.quick", quick),
        )

    def encoding(self, items: ItemSet) -> Encoding:
        return Encoding(items, self.name, self._load, self.head_start)

    def for_stream(self) -> SideBySide:
        return SideBySide(self.words, self._load)

    def fit(self, items: Items) -> NoReturn:
        raise AalError("features=pretrained cannot be reduced to a table. Use features=lsa or features=encoder.")

    transform = fit
