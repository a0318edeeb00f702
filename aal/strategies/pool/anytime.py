"""Algorithms 1 and 2 of "Anytime Active Learning" (Ramirez-Loaiza, Culotta and Bilgic 2014)."""

from __future__ import annotations

import numpy as np
import torch

from aal import checks
from aal.errors import AalError
from aal.features.pool import stack
from aal.features.views import AnyOf, views_in
from aal.protocols import CostModel, Matrix, Neutrality, View
from aal.records import Query
from aal.strategies.pool.state import PoolState


class Anytime:
    """Asks for the snippet with the greatest utility × chance of an answer ÷ cost.

    With one size and no neutrality model it is Algorithm 1, and otherwise Algorithm 2.
    """

    reads = ("text",)

    def __init__(
        self,
        utility: str,
        cost: CostModel,
        neutrality: Neutrality,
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
        self.cost, self.neutrality, self.views, self.rng = cost, neutrality, views_in(view), rng
        self._shown: list[Query] = []
        self._shown_features: list[Matrix] = []

    def select(self, state: PoolState, count: int) -> list[Query]:
        items = state.subsample(self.subsample and max(self.subsample, count), self.rng)
        if not len(items):
            return []
        self._learn_neutrality(state)
        utility = 1 - state.probabilities(items).numpy().max(axis=1) if self.utility == "uncertainty" else 1.0
        options, values = [], []
        for view in self.views:
            for size, snippets in zip(self.sizes, state.pool.snippets(items, view, self.sizes), strict=True):
                shown = state.pool.shown_words(items, view, size)
                chance = self.neutrality(snippets, torch.from_numpy(shown)).numpy()
                values.append(utility * chance / self.cost.expected(shown))
                options.append((view, size))
        best_option, best_value = np.argmax(values, axis=0), np.max(values, axis=0)
        chosen = np.argsort(-best_value, kind="stable")[:count]  # The subsample's random order breaks ties.
        return [state.pool.query(items[index], *options[best_option[index]]) for index in chosen]

    def _learn_neutrality(self, state: PoolState) -> None:
        shown = [query for query, _ in state.history]
        if shown[: len(self._shown)] != self._shown:
            self._shown, self._shown_features = [], []
        if new := shown[len(self._shown) :]:
            features = state.pool.features.transform([query.text for query in new])
            self._shown, self._shown_features = shown, [stack([*self._shown_features, features])]
        if shown:
            answered = torch.tensor([answer.label is not None for _, answer in state.history])
            self.neutrality.fit(self._shown_features[0], torch.tensor([query.size for query in shown]), answered)
