"""A thread that does its job again whenever it is woken."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, job: Callable[[], object], name: str) -> None:
        self.job, self.stopping = job, False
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
        while self._woken.wait():
            self._woken.clear()
            if self.stopping:
                return
            try:
                self.job()
            except Exception as error:  # Labelling must go on, whatever befalls the model.
                log.error("%s failed: %s", self._thread.name, error)
