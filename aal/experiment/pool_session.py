"""A pool learner on one trial's data."""

from __future__ import annotations

import numpy as np

from aal.annotations.events import Suggested
from aal.experiment.goal_watch import watch
from aal.experiment.metrics import Scores, final_scores
from aal.experiment.session import Predictions, TrialData
from aal.features.ngrams import Ngrams
from aal.learners.pool import PoolLearner
from aal.learners.predictor import Predictor
from aal.protocols import Matrix, Transforms, diagnostics_of
from aal.records import UNLABELLED, Answer, Items, Query


class TestFeatures:
    """The test items' features, computed once for all the trials that share a split."""

    __test__ = False

    def __init__(self, items: Items) -> None:
        self.items = items
        self._known: list[tuple[Transforms, Matrix]] = []

    def under(self, features: Transforms) -> Matrix:
        if not any(known is features for known, _ in self._known):
            transform = features.transform_cached if isinstance(features, Ngrams) else features.transform
            self._known = [*self._known[-1:], (features, transform(self.items))]
        return next(matrix for known, matrix in self._known if known is features)


class PoolSession:
    def __init__(self, learner: PoolLearner, data: TrialData, test: TestFeatures, follows_goal: bool = False) -> None:
        """Looking at a goal takes refits, so it is done only with `follows_goal`."""
        self.learner, self.data, self.test = learner, data, test
        self._trust: dict[str, float] = {}
        if data.suggestions is not None:
            learner.record(
                Suggested([None if it == UNLABELLED else data.label(it) for it in data.suggestions.tolist()])
            )
        for item in data.seeds:
            learner.teach(item, data.label(data.train_targets[item]))
        self.watch = watch(learner, data) if follows_goal else None

    def ask(self) -> Query | None:
        if self.watch is not None and self.watch.is_over():
            return None
        query = self.learner.ask()
        self._trust = self.learner.training.estimator.diagnostics()  # Before a score refits it with a head start.
        return query

    def tell(self, query: Query, answer: Answer) -> None:
        self.learner.tell(query, answer.label, answer.seconds)
        if self.watch is not None:
            self.watch.look()

    def finish(self) -> dict[str, float]:
        return {}

    def predictions(self, calibrated: bool = False) -> Predictions:
        if not len(self.data.test_targets):
            return Predictions(np.zeros((0, len(self.data.classes))), self.data.test_targets)
        predictor = self.learner.predictor(calibrated)
        probabilities = predictor.from_features(self.test.under(predictor.features))
        if self.data.tag_sets is not None:
            return Predictions(probabilities, self.data.tag_sets[self.data.test_targets], predictor.thresholds)
        return Predictions.aligned(probabilities, predictor.classes, self.data.classes, self.data.test_targets)

    def goal_scores(self) -> Scores:
        return {} if self.watch is None else self.watch.scores()

    def outcome(self) -> Scores:
        of_goal = {} if self.watch is None else self.watch.outcome()
        return of_goal | final_scores(self.predictions(calibrated=True), self.data.classes)

    def diagnostics(self) -> dict[str, float]:
        return diagnostics_of(self.learner.strategy) | self._trust

    def predictor(self) -> Predictor:
        return self.learner.predictor()
