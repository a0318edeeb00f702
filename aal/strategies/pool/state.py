"""All that a pool strategy may know."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
import torch
from scipy.special import expit, logit
from torch import Tensor

from aal.features.pool import Pool
from aal.features.views import Passage
from aal.models.stacking import StackingClassifier
from aal.models.training_set import Softmax
from aal.protocols import Predicts, Transforms, View
from aal.records import Answer, Array, Query
from aal.strategies.pool.posterior import covariance
from aal.strategies.pool.relevance import Relevance

MOST_ASKED = 1_000


class Fitted(Protocol):
    """The student with all its feature views. `PoolEstimator` explains each."""

    new_stack: Callable[[], StackingClassifier]

    @property
    def encoded(self) -> Array | None: ...

    @property
    def named(self) -> Array: ...

    @property
    def stack(self) -> StackingClassifier | None: ...

    def probabilities(self, items: Array) -> Tensor: ...

    def embeddings(self, items: Array) -> Tensor: ...

    def fitted(self, stack: StackingClassifier) -> StackingClassifier: ...


@dataclass(frozen=True)
class PoolState:
    """What a pool strategy may know.

    Args:
        pool: The items and their features.
        student: The model, fitted on `targets`.
        classes: How many classes there are.
        targets: The class index of each labelled item, in the order in which they were labelled. On the labelling page,
            the last few are missing while a slow refit catches up.
        history: Every question and its answer, oldest first. An undo removes one, and a correction replaces its answer.
        unasked: The items that are neither labelled nor asked about yet.
        unanswered: The items that got nothing but "can't tell", which may be asked again with more text.
        estimator: The student together with what it knows besides the labels, such as the class names.
        thresholds: Where an item may have several tags, the probability above which it gets each. A target then stands
            for a combination of tags, and the probabilities of an item need not sum to 1.
    """

    pool: Pool
    student: Predicts
    classes: int
    targets: Mapping[int, int]
    history: Sequence[tuple[Query, Answer]]
    unasked: Array
    unanswered: Array
    estimator: Fitted | None = None
    thresholds: Array | None = None

    def probabilities(self, items: Array) -> Tensor:
        """Return the student's probabilities for whole items, of shape (items, classes)."""
        if self.estimator is None:
            return self.student.predict_proba(self.pool.rows[items])
        return self.estimator.probabilities(items)

    def embeddings(self, items: Array) -> Tensor:
        """Return dense rows of shape (items, columns), on the model's device. Their mean squared length is 1.

        The encoder's columns join once it has read all of these items, so ask at once for those that you compare.
        """
        assert self.estimator is not None
        return self.estimator.embeddings(items)

    def beside_asked(self, items: Array) -> tuple[Tensor, Tensor]:
        """Return the embeddings of these items, and of up to a thousand that are labelled or got "can't tell"."""
        unanswered, encoded = self.unanswered, self.estimator.encoded if self.estimator else None
        unanswered = unanswered if encoded is None else unanswered[np.isin(unanswered, encoded)]
        asked = np.append(unanswered, np.fromiter(self.targets, np.int64))[-MOST_ASKED:]
        rows = self.embeddings(np.append(items, asked))
        return rows[: len(items)], rows[len(items) :]

    def samples(self, items: Array, count: int, rng: np.random.Generator) -> Tensor:
        """Return `rivals` as models that fit the labels might have them, of shape (count, items, classes).

        The logits are drawn from a Gaussian process around the student's, so they vary most far from any label.
        """
        unknown = covariance(*self.beside_asked(items), len(items))
        logits = self.rivals(items).clamp(min=1e-9).log().to(unknown)
        # What the logits vary by over the items is the part of their variance that the labels explain.
        spread = Softmax().spread(logits).clamp(min=1) / (1 - unknown.diagonal().mean()).clamp(min=0.1).sqrt()
        root = torch.linalg.cholesky(unknown + 1e-3 * torch.eye(len(items), device=unknown.device))
        noise = torch.from_numpy(rng.standard_normal((count, *logits.shape), np.float32)).to(root)
        return torch.softmax(logits + spread * root @ noise, dim=2).cpu()

    def informed(self, view: View) -> View:
        """Return the view to ask with. `view=passage` goes by what the student knows by now, and others do not."""
        return Relevance.of(self).informed(view) if isinstance(view, Passage) else view

    def as_it_is(self) -> tuple[Transforms, Predicts]:
        """Return the student with the features that it takes, as a `polish` that does nothing would."""
        if self.estimator is None or self.estimator.stack is None:
            return self.pool.features, self.student
        return self.pool.feature_views(self.estimator.encoded is not None), self.student

    def leanings(self, items: Array) -> Array:
        """Return each tag's probability, shifted so that it is a half at the tag's threshold."""
        assert self.thresholds is not None
        return expit(
            logit(self.probabilities(items).numpy().clip(1e-6, 1 - 1e-6)) - logit(self.thresholds.clip(max=0.999))
        )

    def rivals(self, items: Array) -> Tensor:
        """Return probabilities that sum to 1: of the classes, or for and against each item's most doubtful tag."""
        if self.thresholds is None:
            return self.probabilities(items)
        margins = np.abs(self.leanings(items) - 0.5).min(axis=1)
        return torch.from_numpy(np.column_stack([0.5 + margins, 0.5 - margins]))

    def subsample(self, size: int | None, rng: np.random.Generator) -> Array:
        """Return `size` unasked items in random order, or with None all whose features are at hand."""
        items = self.pool.at_hand(self.unasked, len(self.history))
        if self.estimator is not None and (sample := self.estimator.encoded) is not None:
            encoded = items[np.isin(items, sample)]
            items = encoded if size is not None and len(encoded) >= size else items
        return rng.choice(items, len(items) if size is None else min(size, len(items)), replace=False)


@runtime_checkable
class PoolStrategy(Protocol):
    def select(self, state: PoolState, count: int) -> list[Query]:
        """Return up to `count` questions about different items, best first; none when nothing is worth asking."""
