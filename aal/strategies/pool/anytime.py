"""Algorithms 1 and 2 of "Anytime Active Learning" (Ramirez-Loaiza, Culotta and Bilgic 2014)."""

from __future__ import annotations

import numpy as np

from aal.errors import AalError
from aal.features.views import AnyOf, views_in
from aal.protocols import State, View
from aal.records import Query
from aal.strategies.pool.annotator import AnnotatorModel, Snippets
from aal.strategies.pool.state import PoolState
from aal.utils import checks


class Anytime:
    """Asks for the snippet with the greatest utility × chance of an answer ÷ cost.

    With one size and no neutrality model it is Algorithm 1, and otherwise Algorithm 2.

    Args:
        utility: "uncertainty" for 1 - max p on the whole document, or "constant".
        annotator_model: Predicts each snippet's cost and its chance of an answer.
        view: Which part of a document a snippet shows, or several to choose from.
        rng: The source of every random choice.
        k: The one snippet size, in words.
        sizes: The sizes to choose from, in place of `k`.
        subsample: How many random candidates are scored each time, or None for all.
    """

    reads = ("text",)

    def __init__(
        self,
        utility: str,
        annotator_model: AnnotatorModel,
        view: View | AnyOf,
        rng: np.random.Generator,
        k: int | None = None,
        sizes: list[int] | None = None,
        subsample: int | None = 250,
    ) -> None:
        if k is not None and sizes is not None:
            raise AalError("Give strategy.k, for one size, or strategy.sizes, for several, but not both.")
        self.sizes = [checks.whole_number("strategy.k", k)] if sizes is None else checks.sizes("strategy.sizes", sizes)
        self.utility = checks.one_of("strategy.utility", utility, ("uncertainty", "constant"))
        self.subsample = None if subsample is None else checks.whole_number("strategy.subsample", subsample)
        self.annotator, self.views, self.rng = annotator_model, views_in(view), rng

    def select(self, state: PoolState, count: int) -> list[Query]:
        items = state.subsample(self.subsample and max(self.subsample, count), self.rng)
        if not len(items):
            return []
        self.annotator.observe(state)
        utility = 1 - state.rivals(items).numpy().max(axis=1) if self.utility == "uncertainty" else 1.0
        options, values = [], []
        for view in map(state.informed, self.views):
            for size, snippets in zip(self.sizes, Snippets.by_size(state.pool, items, view, self.sizes), strict=True):
                values.append(utility * self.annotator.chance(snippets) / self.annotator.seconds(snippets))
                options.append((view, size))
        best_option, best_value = np.argmax(values, axis=0), np.max(values, axis=0)
        chosen = np.argsort(-best_value, kind="stable")[:count]  # The subsample's random order breaks ties.
        return [state.pool.query(items[index], *options[best_option[index]]) for index in chosen]

    def diagnostics(self) -> dict[str, float]:
        return self.annotator.diagnostics()

    def snapshot(self) -> State:
        return {"annotator": self.annotator.snapshot()}

    def restore(self, snapshot: State) -> None:
        self.annotator.restore(snapshot["annotator"])
