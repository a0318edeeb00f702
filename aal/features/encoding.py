"""A pool's passage through a sentence encoder, which can take longer than the labelling."""

from __future__ import annotations

import atexit
import logging
import math
import threading
import time
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from aal.errors import AalError
from aal.features.centred import CentredEncoder
from aal.features.hub import DOWNLOADING, downloaded_bytes
from aal.features.sampled import MOST_DOCUMENTS
from aal.features.sentence_model import CHUNK, SentenceModel
from aal.items.base import ItemSet
from aal.records import Array, take
from aal.utils.progress import progress
from aal.utils.worker import yield_to_others

log = logging.getLogger(__name__)

FEWEST, MOST = 64, 20_000  # Documents in a sample.
GROWTH = 1.25  # A sample grows in steps, since each step has the pool learned again.
OTHER_LANGUAGES = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Encoding:
    """Documents are encoded in a fixed random order, so the first `count` are a sample of the pool."""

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
        self._wanted: tuple[Collection[int], int] = (), 0
        self._thread: threading.Thread | None = None

    @property
    def exported(self) -> int:
        """How many documents an export reads with the encoder. Beyond a large pool's sample it would take days."""
        return len(self.order) if len(self.order) <= MOST_DOCUMENTS else MOST

    @property
    def is_busy(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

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

    def ready(self, labelled: Collection[int]) -> int:
        """Return the size of the sample that can be used without waiting."""
        if self._encoder is None or sum(item not in self._rows for item in labelled) > CHUNK:
            return 0
        return self.in_steps(self._done)

    def largest(self) -> int:
        """Return the size of the largest sample, whatever it costs."""
        return 0 if self.encoder() is None else min(len(self.order), MOST)

    def in_steps(self, count: int) -> int:
        """Return the size of the largest sample that has no more documents than this."""
        if count < min(FEWEST, len(self.order)):
            return 0
        if count >= self.largest():
            return self.largest()
        return int(FEWEST * GROWTH ** int(math.log(count / FEWEST, GROWTH) + 1e-6))

    def wait(self, labelled: Collection[int], seconds: float, count: int = MOST) -> bool:
        """Encode the first `count` for about so long, and the least sample in any case. Return whether all are done."""
        count, end = min(count, len(self.order)), time.monotonic() + seconds
        with progress("Encoding", count - self._done, "documents", quiet=count - self._done <= FEWEST) as advance:
            while self.encoder() and (time.monotonic() < end or self._done < FEWEST):
                before = self._done
                if not self._step(labelled, count):
                    break
                advance(self._done - before)
        return self._encoder is None or self._done >= count

    def run_ahead(self, labelled: Collection[int], count: int = MOST) -> None:
        """Encode the labelled items and the first `count` in the background."""
        self._wanted = labelled, count
        if not self._is_closed and not self.is_busy:
            self._thread = threading.Thread(target=self._run, name="Encoding", daemon=True)
            self._thread.start()

    def close(self) -> None:
        """Stop encoding, after the documents that are under way."""
        self._is_closed = True
        with self._working:
            pass

    def progress(self) -> dict[str, Any]:
        if self._encoder is not None:
            return {"stage": "encoding", "done": self._done, "total": self.exported, "advice": self.advice}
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

    def _run(self) -> None:
        atexit.register(self._before_exit)
        try:
            yield_to_others()
            while self.encoder() is not None and self._step(*self._wanted):
                pass
        except Exception as error:  # Labelling must go on, whatever befalls the encoder.
            log.error("Encoding failed: %s", error)
        finally:
            atexit.unregister(self._before_exit)

    def _before_exit(self) -> None:
        """A process that ends while torch is at work in a thread aborts. A download is not worth waiting for."""
        self.close()
        while self.is_busy and self._thread and self.name not in DOWNLOADING:
            self._thread.join(0.1)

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
