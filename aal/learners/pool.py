"""The learner that chooses among a fixed set of items."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from aal.annotations.event_log import EventLog
from aal.annotations.events import Answered, Asked, Changed, ClassDeleted, Event, Labelled, Paired, Taught
from aal.errors import AalError
from aal.features.pool import Pool
from aal.learners.clone import Clone
from aal.learners.deployment import deployed, examples_in
from aal.learners.estimator import Polish
from aal.learners.goal import Goal, Standing
from aal.learners.interview import Interview
from aal.learners.predictor import Predictor, listed
from aal.learners.random_checks import RandomChecks
from aal.learners.saving import save_model
from aal.learners.suspects import second_look
from aal.learners.team import Team
from aal.learners.training import Training
from aal.protocols import State, restored, snapshot_of
from aal.records import NOUNS, Array, Label, Query, take
from aal.storage.checkpoint import Origin, write_checkpoint
from aal.storage.saved_model import is_onnx
from aal.strategies.pool.state import PoolState, PoolStrategy
from aal.utils.checks import whole_number

__all__ = ["Polish", "PoolLearner"]


class PoolLearner(Interview):
    """Made by `aal.pool_learner`. A script, the labelling page and a simulation all drive it by `ask` and `tell`.

    Args:
        log: The items, and all that has been asked and answered.
        training: Keeps the model fitted to the labels.
        strategy: Chooses the questions.
        goal: Says when the work is done, and may choose the questions instead.
        origin: What it was made from, for checkpoints and saved models.
        classes: Classes to add to those in the log.
        batch_size: How many questions the strategy chooses at once.
        checks: Mixes in the random questions that measure accuracy.
        team: Shares the questions among annotators.
        reviews_itself: Without it, the goal's reviews are left to whoever can run them in the background.
    """

    def __init__(
        self,
        log: EventLog,
        training: Training,
        strategy: PoolStrategy,
        goal: Goal,
        origin: Origin,
        classes: Iterable[Label] = (),
        batch_size: int = 1,
        checks: RandomChecks | None = None,
        team: Team | None = None,
        reviews_itself: bool = True,
    ) -> None:
        super().__init__(log)
        self.goal, self.reviews_itself = goal, reviews_itself
        self.training, self.strategy, self.origin, self.batch_size = training, strategy, origin, batch_size
        self.checks, self.team = checks or RandomChecks(log.items), team or Team()
        self._batch: deque[Query] = deque()
        """What the strategy has chosen, and nobody has been asked yet."""
        self.add_classes(classes)
        if not log.classes:
            self.add_classes(self.pool.descriptions)
        training.estimator.check_descriptions(self.classes)
        goal.check_classes(log)
        training.expect(log.labels)

    def __repr__(self) -> str:
        log, labels = self.log, self.log.labels
        counts = (f"{name!r} {count:,}" for name, count in zip(log.classes, labels.counts(), strict=True))
        return (
            f"aal.PoolLearner on {len(log.items):,} {NOUNS[log.items.kind]}\n"
            f"  {'tags' if log.task.multi_label else 'labels'}: {listed(counts)}\n"
            f"  answers: {len(log.answered):,} in {log.seconds:,.0f} s, of which can't tell: {labels.cant_tell:,}\n"
            f"  settings: {self.origin.recipe.in_short}"
        )

    @property
    def pool(self) -> Pool:
        return self.training.estimator.pool

    @property
    def done(self) -> bool:
        """Whether the goal is reached. `ask` goes on all the same."""
        self._review(asking=False)
        return self.goal.is_reached(self.log)

    def standing(self) -> Standing:
        """Return how far the work has come: `done`, a `message`, `warnings` and the goal's `figures`."""
        self._review(asking=False)
        return self.goal.standing(self.log)

    def shares(self) -> dict[Label, tuple[float, float, float]]:
        """Return each class's share of all the items, and the ends of its interval. That takes `goal=share`."""
        if self.goal.name != "share":
            raise AalError("Shares with intervals take random questions. Make the learner with ['goal=share'].")
        rows = self.standing().figures["shares"][: len(self.classes)]
        return {row["class"]: (row["share"], row["low"], row["high"]) for row in rows}

    def similar(self, item: int, count: int = 10) -> list[int]:
        """Return the numbers of the items that are most like one, the nearest first. Copies count once."""
        if (encoding := self.pool.encoding) is not None:
            encoding.wait((), encoding.head_start)
        nearest = self.pool.neighbours.nearest(self.log.items.original_of(item))
        return nearest[: whole_number("The number of items", count, least=0)].tolist()

    def completed_labels(self) -> list[Any]:
        """Return a label for each item: the person's where there is one, or else the model's."""
        log, guesses = self.log, {row: label for row, (label, _) in self.goal.completion(self.log).items()}
        if missing := [
            row for row in np.flatnonzero(~log.labels.is_complete[log.items.original]).tolist() if row not in guesses
        ]:
            guesses.update(zip(missing, self.predict(take(self.pool.items, np.array(missing))), strict=True))
        given = enumerate(log.labels.of_each_item())
        return [log.task.completed(verdict, guesses.get(row), log.classes) for row, verdict in given]

    def suspects(self, count: int) -> list[int]:
        """Return the numbers of labelled items, the likeliest mistakes first. A corrected one is no suspect."""
        labels, count = self.log.labels, whole_number("The number of suspects", count, least=0)
        return list(second_look(self.clone()).suspects(labels))[:count]

    def likeliest(self, item: int, count: int) -> list[Label]:
        """Return an item's likeliest classes by the last fit, or none if that had nothing to go by."""
        estimator = self.training.latest(self.log.labels)
        if estimator.labels is None or not estimator.has_evidence:
            return []
        probabilities = estimator.probabilities(np.array([item]))[0]
        return [estimator.labels.classes[target] for target in probabilities.argsort(descending=True)[:count].tolist()]

    def predict(self, items: Iterable[Any]) -> list[Any]:
        return self.predictor(calibrated=False).predict(items)

    def predict_proba(self, items: Iterable[Any]) -> Array:
        """Return probabilities with columns in the order of `classes`."""
        return self.predictor().predict_proba(items)

    def save(self, path: str | PathLike[str], light: bool = False) -> None:
        """Save the model, for `aal.load_model` or, as .onnx, for ONNX Runtime. A light one has no encoder."""
        is_for_onnx = is_onnx(Path(path))
        save_model(self._deployed(light), path, examples_in(self.pool) if is_for_onnx else None)

    def unfamiliar(self, items: Iterable[Any]) -> Array:
        """Return a score for each item, higher for the less like the pool. About 5% of like ones get more than 1."""
        return self._deployed(light=False).unfamiliar(items)

    def to_frame(self) -> Any:
        """Return a pandas frame with what `aal export` writes: the rows, their labels and the predictions."""
        return self.origin.recipe.frame_of(self)

    def serve(
        self, workspace: str | PathLike[str] | None = None, port: int | None = None, browser: bool = True
    ) -> None:
        """Open the labelling page on it until Ctrl-C, and then go on with the answers that were given there.

        They are saved as they come, in a new `workspace`: by default a folder under outputs/.
        """
        self.origin.recipe.serve(self, workspace, port, browser)

    def checkpoint(self, path: str | PathLike[str]) -> None:
        """Save the whole learner, with its items, for `aal.resume`."""
        items = self.log.items
        content = {
            "items": {"values": items.stored(), "columns": items.columns, "kind": items.kind},
            "multi_label": self.log.task.multi_label,
            "was_given_classes": self.was_given_classes,
            "events": [vars(entry) for entry in self.log.entries],
            "batch": [vars(query) for query in self._batch],
            "student": self.training.estimator.snapshot(),
            "strategy": snapshot_of(self.strategy),
        }
        write_checkpoint(path, self.origin, "pool", content)

    def restore(self, checkpoint: State) -> None:
        """Take over what a checkpoint holds beyond its events."""
        self._batch = deque(Query(**query) for query in checkpoint["batch"])
        self.training.estimator.restore(checkpoint["student"])
        restored(self.strategy, checkpoint["strategy"])
        self.origin.generators.restore(checkpoint["generators"])

    def predictor(self, calibrated: bool = True) -> Predictor:
        estimator, labels = self.training.estimator, self.log.labels
        return estimator.predictor(estimator.labels_for(labels, predicting=True), calibrated, labels)

    def clone(self) -> Clone:
        return Clone(self.training.estimator, self.training.estimator.labels_for(self.log.labels, predicting=True))

    def select(self, count: int, leave_out: Collection[int], among: Array | None = None) -> list[Query]:
        """Return what the strategy would ask. It gets no unasked items but those `among`, if they are given."""
        state = self.state(leave_out)
        chosen = self.strategy.select(state if among is None else replace(state, unasked=among), count)
        return [query for query in chosen if query.item not in leave_out]

    def state(self, leave_out: Iterable[int] = ()) -> PoolState:
        labels = self.log.labels
        return self.training.estimator_for(labels).state(labels, leave_out)

    def record(self, event: Event, annotator: str = "") -> None:
        super().record(event, annotator)
        match event:
            case Asked(shown):
                self._drop([shown.item])
                self._read_ahead()
            case Taught(item, label) if label is not None:
                self._drop([item])
            case Paired(item, into):
                self._drop([item, into])
            case Labelled(items, _) | ClassDeleted(_, items):
                self._drop(items)
            case Answered(number) | Changed(number):
                self._drop([self.log.answered[number].item])
        if isinstance(event, Answered) and (not self._batch or self.training.lags):
            self.training.expect(self.log.labels)

    def choose_ahead(self) -> None:
        if self.training.lags:
            self._fill_batch(self.team.held(self.log), 1)

    def close(self) -> None:
        """Stop encoding, and let go of any workspace."""
        self.training.close()
        getattr(self.log.store, "close", bool)()

    def _next(self, wanted: int, annotator: str) -> Asked | None:
        held = self.team.held(self.log)
        if annotator in self.log.labels.guessers:
            return self.team.for_a_guesser(self.log, annotator, held)
        comparison = self.team.comparison(self.log, annotator, held) if self.goal.makes_a_claim else None
        if second := comparison or self.team.second_opinion(self.log, annotator, held):
            return second
        self._review(asking=True)
        if check := self.goal.check(self, held - self.team.overtaken(self.log, annotator)):
            return check
        self._fill_batch(held, wanted)
        # It stays in the batch until its event is stored, so that a full disk does not change what is asked.
        if self._batch:
            return Asked(self._batch[0], self.goal.purpose)
        return self.team.second_opinion(self.log, annotator, held, any_will_do=True)

    def _deployed(self, light: bool) -> Predictor:
        model, labels = self.predictor(), self.training.estimator.labels
        assert labels is not None
        return deployed(model, self.pool, labels, light)

    def _fill_batch(self, held: set[int], wanted: int) -> None:
        if not self._batch:
            self._batch.extend(self.goal.choose(self, held, max(self.batch_size, wanted)))

    def _review(self, asking: bool) -> None:
        while self.reviews_itself and (review := self.goal.review(self, asking)):
            self.record(review())

    def _read_ahead(self) -> None:
        if (rows := self.pool.lazy_rows) is not None:
            labels, shown = self.log.labels, [question.query.item for question in self.log.open.values()]
            unasked, _ = labels.unlabelled([*self.checks.reserve, *shown])
            self.training.read_ahead(rows.within_reach(unasked, len(labels.history) + len(shown)))

    def _drop(self, items: Iterable[int]) -> None:
        dropped = set(items)
        self._batch = deque(query for query in self._batch if query.item not in dropped)
