"""The pool strategy to use when the aim is the best model for the time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from aal.features.views import AnyOf, views_in
from aal.protocols import State, View
from aal.records import WHOLE, Array, Query
from aal.strategies.pool.annotator import RECENT, AnnotatorModel, Snippets
from aal.strategies.pool.posterior import covariance
from aal.strategies.pool.relevance import Relevance
from aal.strategies.pool.state import PoolState
from aal.utils import checks

SHORTLIST = 0.3  # The most doubtful share of the sample are the candidates.
TAG_CANDIDATES = 5  # For each question.
TRIAL_SHARE = 0.2  # Of questions whose size is drawn from what may be best, and not what seems so.
SEARCHING = 4  # It explores this many times as often while a class has no label.
RELEARN = 1.03  # The annotator and the terms are judged again when the answers have grown by this factor.
OWN = 0.02  # An item's own variance counts a little, for when it stands for no other.


class Recommended:
    """Asks about the item whose answer would most reduce the variance of the doubtful ones (Ji and Han 2012), and shows
    as much of it as gives the most per second.

    Args:
        view: Which part of a document is shown, or several views to choose among.
        annotator_model: What a question is expected to cost, and its chance of an answer.
        rng: The source of every random choice.
        sizes: The numbers of words that it may show. With None, 10, 25, 50, 100 and 200.
        whole: Whether it may also show whole documents.
        start: Until there are this many labels, every item counts as doubtful, so that the questions cover the pool.
        explore: The share of later questions that are chosen so.
        subsample: How many random items stand for the pool in each choice.
        noise: The variance of an answer, where that of an item far from any label is 1.
        balance: An item counts for its class's share to the power of minus this. At 1, each class counts the same.
        relevance: How far a snippet is judged by what its terms say, and not by its length.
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
        subsample: int = 1_000,
        noise: float = 0.3,
        balance: float = 0.5,
        relevance: float = 0.7,
    ) -> None:
        self.views, self.rng = views_in(view), rng
        self.sizes = checks.sizes("strategy.sizes", [10, 25, 50, 100, 200] if sizes is None else sizes)
        self.whole = checks.flag("strategy.whole", whole)
        self.start = checks.whole_number("strategy.start", start, least=0)
        self.explore = checks.number("strategy.explore", explore, 0, 1)
        self.subsample = checks.whole_number("strategy.subsample", subsample)
        self.noise = checks.number("strategy.noise", noise, 0.01)
        self.balance = checks.number("strategy.balance", balance, 0, 1)
        self.relevance = checks.number("strategy.relevance", relevance, 0, 1)
        self.annotator = annotator_model
        self._term_weights: Array = np.zeros(0, np.float32)

    def select(self, state: PoolState, count: int) -> list[Query]:
        if not len(state.unasked):
            return _second_looks(state, count)
        items = self._items(state, count)
        if state.pool.item_set.kind != "text" or self.annotator.cost.unit == "labels":
            return [state.pool.query(item) for item in items]
        relevance = Relevance(state.pool, self._term_weights)
        if not (self.annotator.observed <= len(state.history) < RELEARN * self.annotator.observed and relevance.fits):
            relevance = Relevance.of(state)
            self._term_weights, recent = relevance.weights, [query for query, _ in state.history[-RECENT:]]
            self.annotator.observe(state, self._worth_in_words(recent, relevance))
        return [self._question(state, item, relevance) for item in items]

    def diagnostics(self) -> dict[str, float]:
        if not self.annotator.observed:
            return {}
        return {**self.annotator.diagnostics(), "decay": self.annotator.reliability.decay}

    def snapshot(self) -> State:
        return {"annotator": self.annotator.snapshot(), "terms": self._term_weights}

    def restore(self, snapshot: State) -> None:
        self.annotator.restore(snapshot["annotator"])
        self._term_weights = snapshot.get("terms", self._term_weights)

    def _items(self, state: PoolState, count: int) -> Array:
        items = state.subsample(max(self.subsample, 4 * count), self.rng)
        count = min(count, len(items))
        seen = {*state.targets.values(), *(state.estimator.named.tolist() if state.estimator else ())}
        explore = self.explore * (SEARCHING if len(seen) < state.classes and state.thresholds is None else 1)
        covers = (len(state.targets) + np.arange(count) < self.start) | (self.rng.random(count) < explore)
        if state.thresholds is not None:
            doubt, stake = _doubt_in_tags(state, items, count), torch.ones(len(items))
        elif len(seen) > 1:
            doubt, stake = self._doubt_in_classes(state.probabilities(items))
        else:
            doubt = stake = torch.ones(len(items))
            covers[:] = True
        size = min(len(items), max(4 * count, round(SHORTLIST * self.subsample)))
        is_candidate = np.arange(len(items)) < size * covers.any()  # They are in random order.
        is_candidate[doubt.argsort(descending=True, stable=True)[:size].numpy()] = True
        order = np.argsort(~is_candidate, kind="stable")
        items, first = items[order], int(is_candidate.sum())

        unknown = covariance(*state.beside_asked(items), first, noise=self.noise)
        doubt, stake = doubt[order].to(unknown), stake[order].to(unknown)
        shortest = state.pool.shown_words(items[:first], self.views[0], min(self.sizes))
        haste = torch.from_numpy(self.annotator.cost.expected(shortest) ** -0.5).to(unknown)
        chosen: list[int] = []
        for is_covering in covers:
            variances, squares = unknown.diagonal() + self.noise, unknown.square()
            squares.diagonal().mul_(OWN)
            gains = squares.sum(dim=1) if is_covering else doubt[:first] * (squares @ stake)
            worth = haste * gains / variances
            worth[chosen] = -1
            chosen.append(best := int(worth.argmax()))
            unknown = unknown.addr(unknown[:, best], unknown[best] / variances[best], alpha=-1)
        return items[chosen]

    def _doubt_in_classes(self, probabilities: Tensor) -> tuple[Tensor, Tensor]:
        """Return one less each item's margin, and that weighted for its two likeliest classes."""
        top, classes = probabilities.topk(2)
        doubt, weights = 1 - top[:, 0] + top[:, 1], (probabilities.mean(dim=0) + 1e-4) ** -self.balance
        return doubt, doubt * weights[classes].sum(dim=1)

    def _question(self, state: PoolState, item: int, relevance: Relevance) -> Query:
        options = [
            state.pool.query(item, view, size) for view in map(relevance.informed, self.views) for size in self.sizes
        ]
        options += [state.pool.query(item)] if self.whole else []
        annotator = self.annotator.drawn(self.rng) if self.rng.random() < TRIAL_SHARE else self.annotator
        snippets = Snippets.of(state.pool, options)
        telling = replace(snippets, sizes=self._worth_in_words(options, relevance))
        # Under label noise, the labels needed grow with the inverse square of the answers' reliability.
        worth = annotator.chance(telling) * annotator.reliability(telling.sizes) ** 2 / annotator.seconds(snippets)
        return options[int(worth.argmax())]

    def _worth_in_words(self, queries: Sequence[Query], relevance: Relevance) -> Array:
        sizes = np.array([query.size for query in queries], float)
        if len(relevance.weights) and (cut := [place for place, it in enumerate(queries) if it.view != WHOLE]):
            sizes[cut] += self.relevance * (relevance.in_words([queries[it].text for it in cut]) - sizes[cut])
        return sizes


def _doubt_in_tags(state: PoolState, items: Array, count: int) -> Tensor:
    """Only a few items compete: the answers must also tell how common each tag is, and so stay near a sample."""
    doubt, leanings = torch.zeros(len(items)), state.leanings(items[: TAG_CANDIDATES * count])
    doubt[: len(leanings)] = torch.from_numpy((leanings * (1 - leanings)).sum(axis=1))
    return doubt


def _second_looks(state: PoolState, count: int) -> list[Query]:
    """Once every item has been asked about, show the whole of those whose snippets were not enough."""
    seen_whole = {query.item for query, _ in state.history if query.view == WHOLE}
    items = [item for item in state.unanswered.tolist() if item not in seen_whole]
    return [state.pool.query(item) for item in items[:count]]
