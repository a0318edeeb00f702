"""A stream learner on one trial's data."""

from __future__ import annotations

import numpy as np

from aal.experiment.metrics import Scores, final_scores
from aal.experiment.session import Predictions, TrialData
from aal.items.kinds import item_set
from aal.items.values import as_label
from aal.learners.predictor import Predictor
from aal.learners.stream import StreamLearner
from aal.protocols import diagnostics_of
from aal.records import Answer, Array, Items, Query, take


class StreamSession:
    def __init__(self, learner: StreamLearner, data: TrialData) -> None:
        self.learner, self.data, self.order = learner, data, data.order[~np.isin(data.order, data.seeds)]
        self.items, self.passed = item_set(data.train), 0
        self._so_far = np.zeros((len(self.order) if data.test is None else 0, len(data.classes)))
        self._last_told = np.full(len(self._so_far), -1)
        self._last_target = -1
        for item in data.seeds:
            learner.tell(data.train[item], data.classes[data.train_targets[item]])

    def ask(self) -> Query | None:
        while self.passed < len(self.order):
            rows = take(self.data.train, self.order[self.passed : self.passed + self.learner.reach])
            looked_at, wanted = self.learner.scan(rows)
            self._pass(rows[:looked_at])
            if wanted:
                return self.items.query(self.order[self.passed - 1])
        return None

    def tell(self, query: Query, answer: Answer) -> None:
        self.learner.tell(self.data.train[query.item], as_label(answer.label))
        if answer.label is not None:
            self._last_target = self.data.classes.index(str(answer.label))

    def finish(self) -> dict[str, float]:
        if self.data.test is not None or not len(self.order):
            return {}
        self._pass(take(self.data.train, self.order[self.passed :]))  # Rows after the budget's end are scored too.
        return {"last_label_accuracy": float((self._last_told == self._targets_so_far()).mean())}

    def predictions(self) -> Predictions:
        if self.data.test is None:
            return Predictions(self._so_far[: self.passed], self._targets_so_far())
        return self._predict(self.data.test, self.data.test_targets)

    def goal_scores(self) -> Scores:
        return {}

    def outcome(self) -> Scores:
        return final_scores(self.predictions(), self.data.classes)

    def diagnostics(self) -> dict[str, float]:
        manager = self.learner.manager
        return {**diagnostics_of(self.learner.strategy), "query_rate": manager.asked / max(1, manager.seen)}

    def predictor(self) -> Predictor:
        return self.learner.predictor()

    def _pass(self, rows: Items) -> None:
        span = slice(self.passed, self.passed + len(rows))
        self.passed = span.stop
        if self.data.test is None and len(rows):
            self._so_far[span] = self._predict(rows, self._last_told[:0]).probabilities
            self._last_told[span] = self._last_target

    def _predict(self, rows: Items, targets: Array) -> Predictions:
        predictor = self.predictor()
        probabilities = predictor.predict_proba(rows) if predictor.classes else np.zeros((len(rows), 0))
        return Predictions.aligned(probabilities, predictor.classes, self.data.classes, targets)

    def _targets_so_far(self) -> Array:
        return self.data.train_targets[self.order[: self.passed]]
