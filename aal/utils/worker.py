"""A thread that does its job again whenever it is woken."""

from __future__ import annotations

import logging
import os
import sys
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)


def yield_to_others() -> None:
    if sys.platform == "linux":  # Elsewhere it would slow the whole process, and not just this thread.
        os.nice(10)


class Worker:
    def __init__(self, job: Callable[[], object], name: str, yields: bool = False) -> None:
        """With `yields`, other threads get the cores first."""
        self.job, self.yields, self.stopping = job, yields, False
        self._woken = threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self.stopping = True
        self._woken.set()
        self._thread.join()

    def _run(self) -> None:
        if self.yields:
            yield_to_others()
        while self._woken.wait():
            self._woken.clear()
            if self.stopping:
                return
            try:
                self.job()
            except Exception as error:  # Labelling must go on, whatever befalls the model.
                log.error("%s failed: %s", self._thread.name, error)
