"""Fill a workspace's suggestions from a language model. Each reply is stored as it comes, beside a running server."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from aal.annotations.events import Replied
from aal.errors import AalError
from aal.learners.clone import Clone
from aal.oracles.language_model import PAID, LanguageModel, Verdict, prompt
from aal.records import UNLABELLED, Array
from aal.storage.workspace import Workspace

EXAMPLES = 5
ROW_CHARACTERS, EXAMPLE_CHARACTERS = 4_000, 500
CHARACTERS_PER_TOKEN, TOKENS_PER_MESSAGE, PROMPTS_COUNTED = 3.5, 5, 20
MOST_FAILURES = 8  # In a row, each after the client's own retries.


class Suggesting:
    def __init__(self, workspace: Workspace, clone: Clone, model: LanguageModel) -> None:
        self.workspace, self.log, self.clone, self.model = workspace, workspace.log, clone, model
        self.outcomes, self.detail = Counter[str](), ""
        self._labelled = np.fromiter(self.log.labels.targets, np.int64)
        self._failures, self._has_ended, self._lock = 0, False, threading.Lock()

    def wanted(self) -> Array:
        """Return the items that this model has not replied to: the least sure first, and the labelled ones last."""
        is_wanted = self.log.items.askable.copy()
        is_wanted[list(self.log.scheme.suggestions.asked[self.model.name])] = False
        items = np.random.default_rng(0).permutation(np.flatnonzero(is_wanted))
        is_open, sureness = self.log.labels.target_of[items] == UNLABELLED, np.full(len(items), 2.0)
        if is_open.any():
            sureness[is_open] = self.clone.completing(items[is_open]).max(axis=1)
        return items[np.argsort(sureness, kind="stable")]

    def tokens(self, items: Array) -> int:
        """Return about how many their prompts have, going by a few of them."""
        some = items[:: len(items) // PROMPTS_COUNTED + 1].tolist()
        sizes = [
            len(it["content"].encode()) / CHARACTERS_PER_TOKEN + TOKENS_PER_MESSAGE
            for item in some
            for it in self._prompt(item)[0]
        ]
        return int(float(f"{sum(sizes) * len(items) / len(some):.2g}"))

    def run(self, items: Array, jobs: int, advance: Callable[[float], object]) -> None:
        """After Ctrl-C or an error, the replies that are under way are still stored."""
        waiting = iter(items.tolist())

        def work() -> None:
            try:
                while not self._has_ended and (item := next(waiting, None)) is not None:
                    self._ask(item)
                    advance(1)
            except BaseException:
                self._has_ended = True
                raise

        with ThreadPoolExecutor(jobs) as threads:
            try:
                for job in [threads.submit(work) for _ in range(jobs)]:
                    job.result()
            finally:
                self._has_ended = True

    def _prompt(self, item: int) -> tuple[list, list[str], int]:
        """Return it, with the classes and the entry that it goes by."""
        log, workspace = self.log, self.workspace
        nearest = self.clone.original.pool.neighbours.nearest(item, self._labelled)[:EXAMPLES].tolist()
        with workspace.turn():
            labels = ((other, log.labels.label_of(other)) for other in reversed(nearest))
            examples = [(self._text(other, EXAMPLE_CHARACTERS), label) for other, label in labels if label is not None]
            classes = {str(name): log.descriptions.get(str(name), "") for name in log.classes}
            messages = prompt(classes, workspace.settings["guidelines"], examples, self._text(item, ROW_CHARACTERS))
            return messages, list(classes), workspace.last_entry

    def _text(self, item: int, most: int) -> str:
        text = self.log.items.display(self.log.items.query(item))
        return text if len(text) <= most else f"{text[: most // 2]} […] {text[-most // 2 :]}"

    def _ask(self, item: int) -> None:
        messages, classes, seen = self._prompt(item)
        if item in self.log.scheme.suggestions.asked[self.model.name]:  # By another run.
            return
        verdict = self.model(messages, classes)
        if verdict.outcome in PAID:
            with self.workspace.turn():
                label = self.log.scheme.meant(verdict.label, seen)
                self.log.record(Replied(item, self.model.name, label, verdict.probability))
        self._count(verdict)

    def _count(self, verdict: Verdict) -> None:
        with self._lock:
            self.outcomes[verdict.outcome] += 1
            self._failures, self.detail = (
                (self._failures + 1) * (verdict.outcome not in PAID),
                verdict.detail or self.detail,
            )
            if self._failures >= MOST_FAILURES:
                raise AalError(
                    f"{self.model.server} has failed {MOST_FAILURES} times in a row, so nothing more is sent."
                )
