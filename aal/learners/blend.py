"""Another model's labels as one more annotator's, whose reliability is learned from people's answers."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from aal.annotations.labels import Lesson
from aal.features.pool import Pool
from aal.learners.held_out import Judge
from aal.records import UNLABELLED, Array

MOST_TAUGHT, MOST_ANSWERS = 2_500, 1_500
TEXT_WEIGHT, TEXT_SPREAD = 0.5, 0.5
ODDS_BEFOREHAND, ODDS_SPREAD = 3, 1.5  # That a suggested label is right.
CONFUSION_SPREAD = 0.7


class Blend:
    """An item's class follows from its suggested label, and from what the labels of the other items say of its text.

    The weights of the two, and the suggester's confusions, are fitted to people's answers. Since they are conditional
    on the suggestion, it does no harm that people are asked where it is doubtful.
    """

    def __init__(self, pool: Pool, lesson: Lesson) -> None:
        assert lesson.suggested is not None
        self.pool, self.suggested, self.classes = pool, lesson.suggested.targets, len(lesson.classes)
        order = pool.encoding.order if pool.encoding else pool.sample(len(lesson.targets))
        places = np.flatnonzero(self.suggested[order] != UNLABELLED)[:MOST_TAUGHT]
        # Many suggestions by their words teach more than the few that the encoder may have reached.
        self.lesson = lesson if lesson.encoded > places.max(initial=0) else replace(lesson, encoded=0)
        self.encoded: Array | None = order[: lesson.encoded] if self.lesson.encoded else None
        self.taught = order[places][~np.isin(order[places], [*lesson.targets, *lesson.unseen])]
        self.named = np.unique(self.suggested[order[places]])
        answers = dict(list(lesson.targets.items())[-MOST_ANSWERS:])
        targets = dict(zip(self.taught.tolist(), self.suggested[self.taught].tolist(), strict=True)) | answers
        self.judge = Judge(pool, targets, self.classes, self.encoded is not None) if targets else None
        self.weights = self._fitted(np.fromiter(answers, np.int64), np.fromiter(answers.values(), np.int64))

    def probabilities(self, items: Array) -> torch.Tensor:
        return torch.from_numpy(softmax(self._scores(self.weights, self._by_text(items), items), axis=1))

    def disputed(self, items: Array) -> Array:
        """Return whether the text speaks against the suggestion."""
        return self._has_one(items) & (self.suggested[items] != self._by_text(items).argmax(axis=1))

    @cached_property
    def accuracy(self) -> float | None:
        """The share of the unanswered items' suggestions that are expected to be right."""
        chances = self.probabilities(self.taught).numpy()[np.arange(len(self.taught)), self.suggested[self.taught]]
        return float(chances.mean()) if len(chances) else None

    def corrected_lesson(self) -> Lesson:
        """Return the lesson with the likeliest class of suggested items, for a model of the text alone."""
        likeliest = self.probabilities(self.taught).argmax(dim=1).tolist()
        targets = dict(zip(self.taught.tolist(), likeliest, strict=True)) | self.lesson.targets
        return replace(self.lesson, targets=targets, suggested=None)

    def _has_one(self, items: Array) -> Array:
        return self.suggested[items] != UNLABELLED

    def _by_text(self, items: Array) -> Array:
        if self.judge is None:
            return np.zeros((len(items), self.classes))
        encoded = np.zeros(0) if self.encoded is None else self.encoded
        return np.concatenate([self.judge.scores(part, np.isin(part, encoded)) for part in self.pool.in_parts(items)])

    def _scores(self, weights: Array, by_text: Array, items: Array) -> Array:
        """The weights are the text's, the suggestion's, and then one for each suggested class and true class."""
        confusions = weights[2:].reshape(self.classes, -1) + weights[1] * np.eye(self.classes)
        return np.where(
            self._has_one(items)[:, None], weights[0] * by_text + confusions[self.suggested[items]], by_text
        )

    def _fitted(self, items: Array, targets: Array) -> Array:
        pairs = self.classes**2
        expected = np.array([TEXT_WEIGHT, np.log(ODDS_BEFOREHAND * max(1, self.classes - 1)), *np.zeros(pairs)])
        spread = np.array([TEXT_SPREAD, ODDS_SPREAD, *np.full(pairs, CONFUSION_SPREAD)])
        items, targets = items[self._has_one(items)], targets[self._has_one(items)]
        by_text, rows = self._by_text(items), np.arange(len(items))

        def loss(surprises: Array) -> tuple[float, Array]:
            logarithms = log_softmax(self._scores(expected + spread * surprises, by_text, items), axis=1)
            errors, by_pair = np.exp(logarithms), np.zeros((self.classes, self.classes))
            errors[rows, targets] -= 1
            np.add.at(by_pair, self.suggested[items], errors)
            gradient = np.concatenate([[(errors * by_text).sum(), by_pair.trace()], by_pair.ravel()])
            return surprises @ surprises / 2 - logarithms[rows, targets].sum(), surprises + spread * gradient

        return expected + spread * minimize(loss, np.zeros(len(spread)), jac=True, method="L-BFGS-B").x
