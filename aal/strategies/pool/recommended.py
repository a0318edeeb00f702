"""The pool strategy to use when the aim is the best model for the time."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from aal.features.views import AnyOf, views_in
from aal.protocols import Matrix, State, View
from aal.records import WHOLE, Array, Query
from aal.strategies.pool.annotator import AnnotatorModel, Snippets
from aal.strategies.pool.distances import Coverage
from aal.strategies.pool.state import PoolState
from aal.utils import checks

DISPUTED = 0.15  # The doubt that is added where the words and the encoder disagree.
UNANSWERED = 0.15  # And where an item's class would be one that has a name, but no answer yet.
NEAR_DUPLICATE = 0.8
TAG_CANDIDATES = 5  # For each question.
MOST_LANDMARKS = 1_000
LABELS_TO_COMPARE_VIEWS = 10
TRIAL_SHARE = 0.2  # Of questions whose size is drawn from what may be best, and not what seems so.
SEARCHING = 4  # It explores this many times as often while a class has no label.
RELEARN = 1.03  # The annotator and the views are judged again when the answers have grown by this factor.
PROBE_DOCUMENTS, PROBE_WORDS = 400, 25


class Recommended:
    """Chooses the item by its doubt, or to cover the pool; the view by its fidelity; and the size by what the
    annotator is expected to give per second.

    Args:
        view: Which part of a document is shown, or several views to choose among.
        annotator_model: What a question is expected to cost, and its chance of an answer.
        rng: The source of every random choice.
        sizes: The numbers of words that it may show. With None, 10, 25, 50, 100 and 200.
        whole: Whether it may also show whole documents.
        start: Until there are this many labels, every question is chosen to cover the pool.
        explore: The share of later questions that are.
        subsample: How many random items are scored for each choice.
    """

    def __init__(
        self,
        view: View | AnyOf,
        annotator_model: AnnotatorModel,
        rng: np.random.Generator,
        sizes: list[int] | None = None,
        whole: bool = True,
        start: int = 6,
        explore: float = 0.05,
        subsample: int = 250,
    ) -> None:
        self.views, self.rng = views_in(view), rng
        self.sizes = checks.sizes("strategy.sizes", [10, 25, 50, 100, 200] if sizes is None else sizes)
        self.whole = checks.flag("strategy.whole", whole)
        self.start = checks.whole_number("strategy.start", start, least=0)
        self.explore = checks.number("strategy.explore", explore, 0, 1)
        self.subsample = checks.whole_number("strategy.subsample", subsample)
        self.annotator = annotator_model
        self._probes: Array | None = None
        """The documents on which the views are compared."""
        self._fidelity: Fidelity | None = None
        self._best_view, self._labels_then = 0, 0

    def select(self, state: PoolState, count: int) -> list[Query]:
        if not len(state.unasked):
            return _second_looks(state, count)
        items = self._items(state, count)
        if state.pool.item_set.kind != "text" or self.annotator.cost.unit == "labels":
            return [state.pool.query(item) for item in items]
        if not self.annotator.observed <= len(state.history) < RELEARN * self.annotator.observed:
            self.annotator.observe(state)
            self.annotator.reliability.fit(state)
        view = self._view(state)
        return [self._question(state, item, view) for item in items]

    def diagnostics(self) -> dict[str, float]:
        if not self.annotator.observed:
            return {}
        return {**self.annotator.diagnostics(), "decay": self.annotator.reliability.decay}

    def snapshot(self) -> State:
        return {
            "annotator": self.annotator.snapshot(),
            "probes": self._probes,
            "view": [self._best_view, self._labels_then],
        }

    def restore(self, snapshot: State) -> None:
        self.annotator.restore(snapshot["annotator"])
        self._probes = snapshot["probes"]
        self._best_view, self._labels_then = snapshot["view"]

    def _items(self, state: PoolState, count: int) -> Array:
        items = state.subsample(max(self.subsample, 4 * count), self.rng)
        asked = np.array([*state.unanswered[-MOST_LANDMARKS:], *list(state.targets)[-MOST_LANDMARKS:]], dtype=np.int64)
        coverage = Coverage(state.pool.rows[items], state.pool.rows[asked])
        seen = sorted({*state.targets.values(), *(state.estimator.named.tolist() if state.estimator else ())})
        explore = self.explore * (SEARCHING if len(seen) < state.classes and state.thresholds is None else 1)
        worth = None
        if state.thresholds is not None:
            worth = self._worth(state, items, _doubt_in_tags(state, items, count), np.ones(len(items)))
        elif len(seen) > 1:
            worth = self._worth(state, items, _doubt_in_classes(state, items, seen), coverage.gains())
        chosen: list[int] = []
        while len(chosen) < min(count, len(items)):
            is_early = len(state.targets) + len(chosen) < self.start
            values = coverage.gains() if worth is None or is_early or self.rng.random() < explore else worth
            # What is nearly a copy of an item asked about, or of one in this batch, comes after everything else.
            values = np.where(coverage.covered > NEAR_DUPLICATE, values / (1 + values) - coverage.covered - 1, values)
            values[chosen] = -math.inf
            chosen.append(int(values.argmax()))
            coverage.add(chosen[-1])
        return items[chosen]

    def _worth(self, state: PoolState, items: Array, doubt: Array, gains: Array) -> Array:
        """Doubt counts for more where an item stands for many others, and where it is quick to read."""
        shortest = state.pool.shown_words(items, self.views[0], min(self.sizes))
        return doubt * np.sqrt(gains / self.annotator.cost.expected(shortest))

    def _view(self, state: PoolState) -> View:
        if len(self.views) == 1 or len(state.targets) < LABELS_TO_COMPARE_VIEWS:
            return self.views[0]
        if self._probes is None:
            self._probes = state.subsample(PROBE_DOCUMENTS, self.rng)
        if not self._labels_then <= len(state.targets) < RELEARN * self._labels_then:
            self._fidelity = self._fidelity or Fidelity(state, self.views, self._probes)
            self._best_view, self._labels_then = int(self._fidelity(state).argmax()), len(state.targets)
        return self.views[self._best_view]

    def _question(self, state: PoolState, item: int, view: View) -> Query:
        options = [state.pool.query(item, view, size) for size in self.sizes]
        options += [state.pool.query(item)] if self.whole else []
        annotator = self.annotator.drawn(self.rng) if self.rng.random() < TRIAL_SHARE else self.annotator
        snippets = Snippets.of(state.pool, options)
        # Under label noise, the labels needed grow with the inverse square of the answers' reliability.
        worth = annotator.chance(snippets) * annotator.reliability(snippets.sizes) ** 2 / annotator.seconds(snippets)
        return options[int(worth.argmax())]


def _doubt_in_classes(state: PoolState, items: Array, seen: list[int]) -> Array:
    probabilities = state.probabilities(items).numpy()
    doubt = _doubt(probabilities[:, seen])
    doubt += UNANSWERED * np.delete(probabilities, list(set(state.targets.values())), axis=1).sum(axis=1)
    if state.estimator is not None:
        doubt += DISPUTED * state.estimator.disputed(items)
    return doubt


def _doubt_in_tags(state: PoolState, items: Array, count: int) -> Array:
    """Only a few items compete: the answers must also tell how common each tag is, and so stay near a sample."""
    doubt, leanings = np.zeros(len(items)), state.leanings(items[: TAG_CANDIDATES * count])
    doubt[: len(leanings)] = (leanings * (1 - leanings)).sum(axis=1)
    return doubt


def _doubt(probabilities: Array) -> Array:
    """Return 1 where the two likeliest classes are level, and 0 where the second has no chance."""
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    return 2 * second / np.maximum(first + second, 1e-12)


def _second_looks(state: PoolState, count: int) -> list[Query]:
    """Once every item has been asked about, show the whole of those whose snippets were not enough."""
    seen_whole = {query.item for query, _ in state.history if query.view == WHOLE}
    items = [item for item in state.unanswered.tolist() if item not in seen_whole]
    return [state.pool.query(item) for item in items[:count]]


class Fidelity:
    """The correlation between what the student makes of a view's snippets and of the whole documents.

    It is taken over many documents. Choosing each document's most telling window would only confirm the student.
    """

    def __init__(self, state: PoolState, views: Sequence[View], items: Array) -> None:
        self.wholes = state.pool.rows[items]
        self.snippets = [state.pool.snippets(items, view, [PROBE_WORDS])[0] for view in views]

    def __call__(self, state: PoolState) -> Array:
        whole = _reading(state, self.wholes)
        return np.array([whole @ _reading(state, snippets) for snippets in self.snippets])


def _reading(state: PoolState, rows: Matrix) -> Array:
    scores = np.log(state.student.predict_proba(rows).numpy() + 1e-4)
    scores -= scores.mean(axis=1, keepdims=True)
    scores -= scores.mean(axis=0)
    return scores.ravel() / max(float(np.linalg.norm(scores)), 1e-9)
