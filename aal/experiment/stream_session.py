"""A stream learner on one trial's data."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from aal.capabilities import diagnostics_of
from aal.experiment.metrics import Scores, final_scores
from aal.experiment.session import Predictions, TrialData
from aal.features.chain import Chain, as_table
from aal.items.kinds import item_set
from aal.learners.predictor import Predictor
from aal.learners.stream import StreamLearner
from aal.protocols import Featurizer
from aal.records import Answer, Array, Query, take

REDUCER_SHARE, REDUCER_DOCUMENTS = 0.3, 5_000


@dataclass(frozen=True)
class Stream:
    """A trial's items as rows of numbers."""

    rows: Array
    order: Array
    test: Array | None
    reducer: Featurizer | None

    @classmethod
    def of(cls, data: TrialData, reducer: Featurizer | None) -> Stream:
        """Documents are reduced by features that are fitted on the stream's start, which passes without questions."""
        order = data.order[~np.isin(data.order, data.seeds)]
        if reducer is None:
            return cls(np.asarray(data.train), order, None if data.test is None else np.asarray(data.test), None)
        start = max(1, min(round(REDUCER_SHARE * len(order)), REDUCER_DOCUMENTS))
        reducer.fit(take(data.train, np.concatenate([data.seeds, order[:start]])))
        test = None if data.test is None else as_table(reducer.transform(data.test))
        return cls(as_table(reducer.transform(data.train)), order[start:], test, reducer)


class StreamSession:
    def __init__(self, learner: StreamLearner, data: TrialData, stream: Stream) -> None:
        self.learner, self.data, self.stream = learner, data, stream
        self.items, self.passed = item_set(data.train), 0
        self._so_far = np.zeros((len(stream.order) if stream.test is None else 0, len(data.classes)))
        self._last_told = np.full(len(self._so_far), -1)
        self._last_target = -1
        for item in data.seeds:
            learner.tell(stream.rows[item], data.classes[data.train_targets[item]])

    def ask(self) -> Query | None:
        order = self.stream.order
        while self.passed < len(order):
            rows = self.stream.rows[order[self.passed : self.passed + self.learner.reach]]
            looked_at, wanted = self.learner.scan(rows)
            self._pass(rows[:looked_at])
            if wanted:
                return self.items.query(order[self.passed - 1])
        return None

    def tell(self, query: Query, answer: Answer) -> None:
        self.learner.tell(self.stream.rows[query.item], answer.label)
        if answer.label is not None:
            self._last_target = self.data.classes.index(str(answer.label))

    def finish(self) -> dict[str, float]:
        if self.stream.test is not None or not len(self.stream.order):
            return {}
        self._pass(self.stream.rows[self.stream.order[self.passed :]])  # Rows after the budget's end are scored too.
        return {"last_label_accuracy": float((self._last_told == self._targets_so_far()).mean())}

    def predictions(self) -> Predictions:
        if self.stream.test is None:
            return Predictions(self._so_far[: self.passed], self._targets_so_far())
        return self._predict(self.stream.test, self.data.test_targets)

    def goal_scores(self) -> Scores:
        return {}

    def outcome(self) -> Scores:
        return final_scores(self.predictions(), self.data.classes)

    def diagnostics(self) -> dict[str, float]:
        pacer = self.learner.pacer
        return {**diagnostics_of(self.learner.strategy), "query_rate": pacer.asked / max(1, pacer.seen)}

    def predictor(self) -> Predictor:
        predictor = self.learner.predictor()
        if self.stream.reducer is None:
            return replace(predictor, width=self.stream.rows.shape[1])
        features = Chain(self.stream.reducer, self.learner.features)
        return replace(predictor, features=features, kind="text", columns=self.data.columns, width=None)

    def _pass(self, rows: Array) -> None:
        span = slice(self.passed, self.passed + len(rows))
        self.passed = span.stop
        if self.stream.test is None:
            self._so_far[span] = self._predict(rows, rows[:0]).probabilities
            self._last_told[span] = self._last_target

    def _predict(self, rows: Array, targets: Array) -> Predictions:
        return Predictions.aligned(self.learner.predict_proba(rows), self.learner.classes, self.data.classes, targets)

    def _targets_so_far(self) -> Array:
        return self.data.train_targets[self.stream.order[: self.passed]]
