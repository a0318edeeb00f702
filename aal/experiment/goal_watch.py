"""Compare what a goal claims with the truth, which only a simulation has."""

from __future__ import annotations

import math

import numpy as np

from aal.experiment.metrics import Scores, screening_loss
from aal.experiment.session import TrialData
from aal.goals.find import Find
from aal.learners.pool import PoolLearner
from aal.records import Array


class Watch:
    """Notes when the goal is first reached. For a model, the run goes on, to show what later labels would add."""

    def __init__(self, learner: PoolLearner, data: TrialData) -> None:
        self.learner, self.data = learner, data
        self.stop: int | None = None
        """How many answers it took."""

    def look(self) -> None:
        if self.stop is None and self.learner.done:
            self.stop = len(self.learner.log.answered)

    def is_over(self) -> bool:
        return False

    def scores(self) -> Scores:
        return {}

    def outcome(self) -> Scores:
        estimate = self.learner.standing().figures["accuracy"] or {}
        ends = {f"estimate_{end}": estimate.get(end) for end in ("low", "high")}
        return {"answers_at_stop": self.stop, "estimate": estimate.get("value"), **ends}


class FindWatch(Watch):
    """The run goes on past the stop until every hit is read, since the loss needs that. Copies count once."""

    def __init__(self, learner: PoolLearner, data: TrialData, goal: Find) -> None:
        super().__init__(learner, data)
        self.goal, self.sought = goal, goal.target_in(learner.log)
        is_hit = data.memberships(data.train_targets)[:, self.sought]
        self.hits = np.flatnonzero(is_hit & learner.log.items.askable)
        self.at_stop: Scores = {"share_read_at_stop": None, "recall_at_stop": None}

    def look(self) -> None:
        if self.stop is None:
            super().look()
            if self.stop is not None:
                share = len(self.goal.read_in_order(self.learner.log)) / max(1, self._size())
                self.at_stop = {"share_read_at_stop": share, "recall_at_stop": self.scores()["found"]}

    def is_over(self) -> bool:
        labels = self.learner.log.labels
        return self.stop is not None and not any(map(labels.is_untouched, self.hits.tolist()))

    def scores(self) -> Scores:
        return {"found": len(self._found()) / len(self.hits) if len(self.hits) else None}

    def outcome(self) -> Scores:
        log, found = self.learner.log, self._found()
        is_hit = np.isin(self.goal.read_in_order(log), found)
        size, known = self._size(), len(found) - int(is_hit.sum())
        places = np.append(np.zeros(known), np.flatnonzero(is_hit) + 1)
        enough = math.ceil(0.95 * len(self.hits) - 1e-9)
        return {
            "loss": screening_loss(is_hit, len(self.hits) - known, size),
            "share_read_at_95": float(places[enough - 1] / max(size, 1)) if 0 < enough <= len(places) else None,
            "answers_at_stop": self.stop,
            **self.at_stop,
        }

    def _size(self) -> int:
        """Return how many items there were to read."""
        return len(self.goal.read_in_order(self.learner.log)) + self.goal.reading(self.learner.log).test.unread

    def _found(self) -> Array:
        return self.hits[self.goal.marks(self.learner.log)[self.hits] == 1]


class FinishWatch(Watch):
    def is_over(self) -> bool:
        return self.stop is not None

    def scores(self) -> Scores:
        pairs = zip(self.learner.completed_labels(), self.data.train_targets.tolist(), strict=True)
        return {"file_accuracy": float(np.mean([label == self.data.label(target) for label, target in pairs]))}

    def outcome(self) -> Scores:
        figures = self.learner.standing().figures
        checks = sum(question.purpose == "sample" for question in self.learner.log.answered.values())
        return {"answers_at_stop": self.stop, "checks": checks, "error_at_most": figures["error_at_most"]}


class ShareWatch(Watch):
    def is_over(self) -> bool:
        return self.stop is not None

    def outcome(self) -> Scores:
        truth = self.data.memberships(self.data.train_targets).mean(axis=0)
        share, low, high = np.array([self.learner.shares()[name] for name in self.data.classes]).T
        is_covered = (low - 1e-9 <= truth) & (truth <= high + 1e-9)
        return {"answers_at_stop": self.stop, "covered": is_covered.mean(), "share_error": np.abs(share - truth).max()}


def watch(learner: PoolLearner, data: TrialData) -> Watch:
    if isinstance(learner.goal, Find):
        return FindWatch(learner, data, learner.goal)
    return {"finish": FinishWatch, "share": ShareWatch}.get(learner.goal.name, Watch)(learner, data)
