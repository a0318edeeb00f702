"""A fair share of the encoder for a simulation: what one slow core could have read while a person answered."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from aal.annotations.labels import Labels
from aal.features.encoding import Encoding
from aal.learners.pace import Pace
from aal.records import Array

LOADING_SECONDS = 15  # What importing the library and loading a model are reckoned to take.
ENOUGH_SECONDS, MORE_PER_LABEL = 450, 2  # A larger sample teaches little more, but must outgrow the labels.
BYTES_PER_TOKEN, TOKENS_PER_TEXT = 4, 12  # The second stands for the prompt, padding and overhead.
PRODUCTS_PER_SECOND = 2.4e10  # Tokens times weights: e5-small reads 1,100 tokens a second.
MOST_TOKENS_PER_SECOND = 100_000  # A static model has no layers, and is as quick as its tokenizer.


class SlowCore(Pace):
    """It is the same on every machine, whatever the cache holds, so that runs repeat."""

    def __init__(self) -> None:
        self._running_seconds: Array | None = None

    def encoded(self, encoding: Encoding, labels: Labels, predicting: bool) -> int:
        if (not predicting and labels.seconds <= LOADING_SECONDS) or encoding.encoder() is None:
            return 0
        if self._running_seconds is None:
            items, places = np.unique(encoding.order[: encoding.largest()], return_inverse=True)  # As on disk.
            self._running_seconds = _seconds_for(encoding, items.tolist())[places].cumsum()
        spare = labels.seconds - _seconds_for(encoding, labels.targets).sum()
        if predicting:  # Labels that came with the items took no seconds here, and must not leave the sample none.
            spare = max(spare + encoding.head_start, encoding.head_start / 2)
        paid_for, enough = self._running_seconds.searchsorted([spare - LOADING_SECONDS, ENOUGH_SECONDS], "right")
        return encoding.in_steps(min(paid_for, enough + MORE_PER_LABEL * len(labels.targets)))


def _seconds_for(encoding: Encoding, items: Iterable[int]) -> Array:
    encoder = encoding.encoder()
    assert encoder is not None
    sizes = np.array([len(encoding.items.values[item][:10_000].encode(errors="replace")) for item in items])
    speed = min(PRODUCTS_PER_SECOND / max(1, encoder.model.layer_weights), MOST_TOKENS_PER_SECOND)
    return np.minimum(TOKENS_PER_TEXT + sizes / BYTES_PER_TOKEN, encoder.model.max_tokens) / speed
