"""The model that is being taught, with the pool's features."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Protocol, Self, runtime_checkable

import numpy as np
import torch

from aal.annotations.labels import Labels, Lesson
from aal.capabilities import DescribesClasses, restored, snapshot_of
from aal.errors import AalError
from aal.features.pool import Pool
from aal.features.sampled import stack
from aal.learners.blend import Blend
from aal.learners.calibration import calibration_by_refit, calibration_of_mix
from aal.learners.informed import Informed
from aal.learners.names import class_text
from aal.learners.polish import Mixed
from aal.learners.predictor import Calibration, Predictor
from aal.learners.tagging import Tagging
from aal.learners.understudy import Understudy
from aal.protocols import Classifier, Predicts, State, Transforms
from aal.records import Array, Label
from aal.storage.cache import fingerprint
from aal.strategies.pool.state import PoolState

PROBE_ROWS = 32


@runtime_checkable
class Polish(Protocol):
    def __call__(self, state: PoolState) -> tuple[Transforms, Predicts]:
        """Return the model to predict with. It may be slow, since it is not used to choose questions."""


@runtime_checkable
class PolishesMix(Protocol):
    def mixed(self, informed: Informed) -> Mixed:
        """As a call, for a student with names or an encoder."""


class Student:
    def __init__(
        self,
        pool: Pool,
        new_model: Callable[[], Classifier],
        polish: Polish,
        names: bool = False,
        waits: bool = True,
        calibrates: bool = False,
        spare_model: Callable[[], Classifier] | None = None,
        reads_all: bool = False,
    ) -> None:
        """With `names`, class names are evidence. Without `waits`, it makes do with what is encoded already.

        `spare_model` makes an understudy's models, which must not draw from this student's generators. With
        `reads_all`, the encoder reads the whole pool, and not just a sample.
        """
        self.pool, self.model, self.polish, self.waits = pool, new_model(), polish, waits
        self.calibrates, self.spare_model, self.reads_all = calibrates, spare_model or new_model, reads_all
        self.encoder_model = None if pool.encoding is None else new_model()
        self.names = names and pool.item_set.kind == "text"
        self.described: dict[str, Array] = (
            pool.features.described if isinstance(pool.features, DescribesClasses) else {}
        )
        self.lesson: Lesson | None = None
        """What the model was last fitted on."""
        self.blend: Blend | None = None
        self._informed: Informed | Tagging | None = None
        self._predictor: Predictor | None = None
        self._calibration: Calibration | None = None

    @property
    def has_evidence(self) -> bool:
        """Whether the last fit had a label, a suggestion, or a name that the features know."""
        knows = self.blend or self._informed
        return bool(self.lesson and self.lesson.targets) or bool(knows and len(knows.named))

    def check_descriptions(self, classes: list[Label]) -> None:
        if unknown := [name for name in self.described if name not in map(str, classes)]:
            raise AalError(f"features.descriptions names {unknown[0]!r}, which is not one of the classes {classes}.")

    def descriptions(self, labels: Labels) -> dict[str, str]:
        """Return those from the settings too."""
        features = self.pool.features
        return {**(features.descriptions if isinstance(features, DescribesClasses) else {}), **labels.descriptions}

    def lesson_for(self, labels: Labels, predicting: bool = False) -> Lesson:
        lesson, descriptions = labels.lesson(), labels.descriptions
        if self.pool.item_set.kind != "text":
            return replace(lesson, texts=("",) * len(lesson.classes))
        if self.names or descriptions:
            descriptions = self.descriptions(labels)
        texts = tuple(class_text(name, descriptions.get(str(name), ""), self.names) for name in lesson.classes)
        return replace(lesson, texts=texts, encoded=self._encoded(labels, predicting))

    def learn(self, lesson: Lesson) -> None:
        if lesson == self.lesson:
            return
        self.lesson = self._predictor = None  # A fit that is interrupted leaves the model half-way.
        self.blend = None if lesson.suggested is None else Blend(self.pool, lesson)
        self._informed = self._inform(lesson)
        if self._informed is not None:
            self._informed.fit()
        else:
            self._fit_labels(lesson)
        self.lesson = lesson

    def state(self, labels: Labels, leave_out: Iterable[int] = ()) -> PoolState:
        """Return what a strategy may know. The targets are those of the last fit, and the rest is as of now."""
        assert self.lesson is not None
        classes, targets, unlabelled = (
            max(1, len(self.lesson.classes)),
            self.lesson.targets,
            labels.unlabelled(leave_out),
        )
        state = PoolState(
            self.pool, self.model, classes, targets, labels.history, *unlabelled, self.blend or self._informed
        )
        if not isinstance(self._informed, Tagging):
            return state
        return replace(state, student=self._informed.words_alone, thresholds=self._informed.thresholds)

    def predictor(self, labels: Labels, calibrated: bool = True) -> Predictor:
        """Calibration may take a refit, and does not change which class is likeliest."""
        return self.predictor_for(self.lesson_for(labels, predicting=True), calibrated, labels)

    def predictor_for(self, lesson: Lesson, calibrated: bool, labels: Labels | None = None) -> Predictor:
        self.learn(lesson)
        if self.blend is not None:
            return self.untaught().predictor_for(self.blend.corrected_lesson(), calibrated)
        if self._predictor is None:
            self._predictor, self._calibration = self._polished(lesson, labels)
        if not (calibrated and self.calibrates):
            return self._predictor
        if self._calibration is None:
            self._calibration = calibration_by_refit(Understudy(self, lesson))
        return replace(self._predictor, calibration=self._calibration)

    def understudy(self, labels: Labels) -> Understudy:
        return Understudy(self, self.lesson_for(labels, predicting=True))

    def untaught(self) -> Student:
        return Student(self.pool, self.spare_model, self.polish, self.names, self.waits, self.calibrates)

    def diagnostics(self) -> dict[str, float]:
        return {} if self._informed is None else self._informed.diagnostics()

    def copy(self) -> Self:
        """Return a student that can learn while this one is in use."""
        other = copy.copy(self)
        other.model, other.encoder_model = copy.deepcopy((self.model, self.encoder_model))
        other.lesson = other.blend = other._informed = other._predictor = None
        return other

    def snapshot(self) -> State:
        """Tags' models are not kept, since a refit gives the same."""
        lesson = None if self.lesson is None or self.lesson.tag_sets is not None else vars(self.lesson)
        models = {"model": snapshot_of(self.model), "encoder_model": snapshot_of(self.encoder_model)}
        return {**models, "lesson": lesson, "features": self._probe(self.lesson)}

    def restore(self, snapshot: State) -> None:
        """The features were fitted afresh. Another machine's may differ, and then the model must be too."""
        restored(self.encoder_model, snapshot.get("encoder_model"))
        if restored(self.model, snapshot["model"]) and (stored := snapshot["lesson"]):
            lesson = Lesson(**stored | {key: tuple(stored.get(key, ())) for key in ("classes", "texts", "unseen")})
            has_its_encoder = not lesson.encoded or (self.pool.encoding and self.pool.encoding.encoder())
            if has_its_encoder and self._probe(lesson) == snapshot["features"]:
                self.lesson, self._informed = lesson, self._inform(lesson)

    def _polished(self, lesson: Lesson, labels: Labels | None) -> tuple[Predictor, Calibration | None]:
        """Return its calibration too, if the polish has held-out scores to find that from."""
        items = self.pool.item_set
        facts = list(lesson.classes), items.kind, items.columns, items.width
        if isinstance(informed := self._informed, Tagging):
            reader, stand_in = self.pool.reader(bool(lesson.encoded)), informed.words_alone if lesson.encoded else None
            predictor = Predictor(reader, informed.verdict.mix, *facts, stand_in, numeric=items.numeric)
            return replace(predictor, thresholds=informed.thresholds), Calibration()
        if informed is None or not isinstance(self.polish, PolishesMix):
            features, model = self.polish(self.state(labels or Labels.of(items, lesson), lesson.unseen))
            return Predictor(features, model, *facts, numeric=items.numeric), None
        features, model, words_alone, held_out = self.polish.mixed(informed)
        calibration = None if held_out is None else calibration_of_mix(held_out, lesson)
        return Predictor(features, model, *facts, words_alone), calibration

    def _encoded(self, labels: Labels, predicting: bool) -> int:
        """A question goes by what the person's seconds could have encoded. A prediction gets a head start on that."""
        encoding, labelled, seconds = self.pool.encoding, labels.targets, labels.seconds
        if encoding is None:
            return 0
        if self.reads_all:
            return encoding.largest() if self.waits else encoding.ready(labelled)
        if not self.waits:
            ready = encoding.ready(labelled)
            return ready and min(ready, encoding.affordable(math.inf if predicting else seconds, labelled))
        if predicting:
            # Labels that came with the items took no seconds here, and must not leave the sample none.
            seconds = max(seconds + encoding.head_start, encoding.seconds_for(labelled) + encoding.head_start / 2)
        return encoding.affordable(seconds, labelled)

    def _inform(self, lesson: Lesson) -> Informed | Tagging | None:
        if lesson.tag_sets is not None and lesson.classes:
            return Tagging(self.pool, lesson, self.model)
        is_plain = not (self.names or lesson.encoded or any(lesson.texts) or self.pool.item_set.kind == "photo")
        return (
            None if is_plain or len(lesson.classes) < 2 else Informed(self.pool, lesson, self.model, self.encoder_model)
        )

    def _fit_labels(self, lesson: Lesson) -> None:
        features = self.pool.rows[np.fromiter(lesson.targets, dtype=np.int64)]
        targets = list(lesson.targets.values())
        if self.described:
            features = stack([features, np.array(list(self.described.values()))])
            targets += [list(map(str, lesson.classes)).index(name) for name in self.described]
        self.model.fit(features, torch.tensor(targets, dtype=torch.long), max(1, len(lesson.classes)))

    def _probe(self, lesson: Lesson | None) -> str:
        rows = self.pool.rows[np.array(list(lesson.targets if lesson else ())[:PROBE_ROWS], dtype=np.int64)]
        return fingerprint(rows.shape, np.asarray(rows.sum(axis=0)))
