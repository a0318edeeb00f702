"""A pool's passage through a sentence encoder, which can take longer than the labelling."""

from __future__ import annotations

import atexit
import logging
import math
import threading
import time
from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any

import numpy as np

from aal.errors import AalError
from aal.features.centred import CentredEncoder
from aal.features.hub import DOWNLOADING, downloaded_bytes
from aal.features.sentence_model import CHUNK, SentenceModel
from aal.items.base import ItemSet
from aal.records import Array, take
from aal.utils.worker import yield_to_others

log = logging.getLogger(__name__)

LOADING_SECONDS = 15  # What importing the library and loading a model are reckoned to take.
FEWEST, MOST = 64, 20_000  # Documents in a sample.
ENOUGH_SECONDS, MORE_PER_LABEL = 450, 2  # A larger sample teaches little more, but must outgrow the labels.
GROWTH = 1.25  # A sample grows in steps, since each step has the pool learned again.
OTHER_LANGUAGES = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Encoding:
    """Documents are encoded in a fixed random order, so the first `count` are a sample of the pool.

    How many a learner uses follows from the person's seconds, whatever the machine and the cache. So runs repeat, and a
    simulation gets no more than one core could have encoded while a person answered.
    """

    def __init__(self, items: ItemSet, name: str, load: Callable[[], SentenceModel], head_start: float) -> None:
        self.items, self.name, self.head_start, self._load = items, name, head_start, load
        order = np.random.default_rng(0).permutation(len(items))
        self.order = order[items.askable[order]]
        self.advice: str | None = None
        """Why there is no encoder, or why another would do better."""
        self._encoder: CentredEncoder | None = None
        self._has_tried = self._is_closed = False
        self._loading, self._working = threading.Lock(), threading.RLock()
        self._rows: dict[int, Array] = {}
        self._done = 0
        """How many of `order` have been through the encoder. Those past any sample are in the cache alone."""
        self._wanted: tuple[Collection[int], float] = (), 0.0
        self._thread: threading.Thread | None = None

    def encoder(self) -> CentredEncoder | None:
        """Wait for the model. Return None if it cannot be had."""
        with self._loading:
            if not self._has_tried and len(self.order):
                try:
                    self._encoder = self._start(self._load())
                except AalError as error:
                    self.advice = f"{error} Going on with words alone."
                if self.advice:
                    log.warning("%s", self.advice)
            self._has_tried = True
        return self._encoder

    def __getitem__(self, items: Array) -> Array:
        encoder = self.encoder()
        assert encoder is not None
        if new := [item for item in items.tolist() if item not in self._rows]:
            self._rows.update(zip(new, encoder.transform(take(self.items.values, np.array(new))), strict=True))
        return np.array([self._rows[item] for item in items.tolist()], np.float32).reshape(-1, encoder.width)

    def affordable(self, seconds: float, labelled: Collection[int]) -> int:
        """Return the size of the sample that so many seconds pay for, after the labelled items."""
        if seconds <= LOADING_SECONDS or self.encoder() is None:
            return 0
        spare = seconds - LOADING_SECONDS - self.seconds_for(labelled)
        paid_for, enough = self._running_seconds.searchsorted([spare, ENOUGH_SECONDS], "right")
        return self._in_steps(min(paid_for, enough + MORE_PER_LABEL * len(labelled)))

    def ready(self, labelled: Collection[int]) -> int:
        """Return the size of the sample that can be used without waiting."""
        if self._encoder is None or sum(item not in self._rows for item in labelled) > CHUNK:
            return 0
        return self._in_steps(self._done)

    def largest(self) -> int:
        """Return the size of the largest sample, whatever it costs."""
        return 0 if self.encoder() is None else len(self._running_seconds)

    def seconds_for(self, items: Collection[int]) -> float:
        encoder = self.encoder()
        return 0.0 if encoder is None else float(encoder.seconds_for(self.items.values[item] for item in items).sum())

    def work(self, labelled: Collection[int], seconds: float) -> None:
        """Take up what the cache holds, and encode for about so long."""
        end = time.monotonic() + seconds if self.encoder() else 0
        while time.monotonic() < end and self._step(labelled, self.affordable(math.inf, labelled)):
            pass

    def run_ahead(self, labelled: Collection[int], seconds: float) -> None:
        """Encode in the background what so many seconds pay for. With infinity, go on through the whole pool."""
        self._wanted = labelled, seconds
        if not self._is_closed and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._run, name="Encoding", daemon=True)
            self._thread.start()

    def close(self) -> None:
        """Wait for the encoder, which would abort a process that ends under it, but not for a download."""
        self._is_closed = True
        with self._working:
            pass

    def progress(self) -> dict[str, Any]:
        if self._encoder is not None:
            return {"stage": "encoding", "done": self._done, "total": len(self.order), "advice": self.advice}
        if self._has_tried:
            return {"stage": "failed", "advice": self.advice}
        if self.name in DOWNLOADING:
            return {"stage": "downloading", "bytes": downloaded_bytes(self.name), "advice": None}
        return {"stage": "loading", "advice": None}

    def _start(self, model: SentenceModel) -> CentredEncoder:
        first = take(self.items.values, self.order[:FEWEST])
        if not model.knows_the_language_of(first):
            self.advice = (
                f"The encoder {self.name} knows few of these documents' words. "
                f"For a language other than English, try features.name={OTHER_LANGUAGES}"
            )
        with self._working:
            return CentredEncoder.around(model, first)

    @cached_property
    def _running_seconds(self) -> Array:
        assert self._encoder is not None
        items, places = np.unique(self.order[:MOST], return_inverse=True)  # In the order on disk.
        return self._encoder.seconds_for(self.items.values[item] for item in items.tolist())[places].cumsum()

    def _in_steps(self, count: int) -> int:
        if count >= len(self._running_seconds):
            return len(self._running_seconds)
        return 0 if count < FEWEST else int(FEWEST * GROWTH ** int(math.log(count / FEWEST, GROWTH) + 1e-6))

    def _run(self) -> None:
        atexit.register(self.close)
        try:
            yield_to_others()
            while self.encoder() is not None:
                labelled, seconds = self._wanted
                if not self._step(labelled, len(self.order) if seconds == math.inf else self.affordable(seconds, ())):
                    return
        except Exception as error:  # Labelling must go on, whatever befalls the encoder.
            log.error("Encoding failed: %s", error)
        finally:
            atexit.unregister(self.close)

    def _step(self, labelled: Collection[int], count: int) -> bool:
        """Encode a few more documents, labelled ones first. Return whether there were any."""
        missing = [item for item in labelled if item not in self._rows][:CHUNK]
        with self._working:
            following = self.order[self._done : count][:CHUNK]
            if self._is_closed or self._encoder is None or not (missing or len(following)):
                return False
            if missing or self._done < MOST:
                self[np.array(missing) if missing else following]
            else:
                self._encoder.transform(take(self.items.values, following))
            self._done += 0 if missing else len(following)
        return True
