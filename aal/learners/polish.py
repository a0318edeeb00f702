"""Slower models that are used to predict, but not to choose questions."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any

from aal.models.combiner import LogisticCombiner
from aal.models.linear import LinearDiscriminant, MultinomialNB
from aal.models.members import Member
from aal.models.self_training import PseudoLabels, SelfTrained
from aal.models.stacking import StackingClassifier
from aal.models.weak_supervision import ZeroShot
from aal.protocols import Predicts, Transforms
from aal.records import ENCODER, TERMS, WORDS
from aal.strategies.pool.state import PoolState
from aal.utils import checks


class NoPolish:
    """Predicts with the model that chooses the questions."""

    def __call__(self, state: PoolState) -> tuple[Transforms, Predicts]:
        return state.as_it_is()


class SelfTraining:
    """The student guesses the class of each document or photo, and more base models learn from those pseudo-labels.

    With labels it is done once, since further rounds drift towards the pool's topics. Rows of a table are left alone.

    Args:
        base: The base models that learn from pseudo-labels, by name. One that is None is left out. By default,
            naive Bayes on the terms, and a linear discriminant on the other views.
        views: By base model, the feature views that it reads, each with its share of the expected weight.
        combiner: Learns their weights, and the student's.
        pseudo_labels: Makes the guesses.
        mix: The weight to expect for what the guesses teach, where the student has the rest.
        zero_shot_rounds: How often the class names' own guesses teach those base models first, with no label.
        sample: The most items that get a pseudo-label.
        halving: With so many labels, `mix` is halved.
    """

    def __init__(
        self,
        base: Mapping[str, Any] | None = None,
        views: Mapping[str, Mapping[str, float | None]] | None = None,
        combiner: LogisticCombiner | None = None,
        pseudo_labels: PseudoLabels | None = None,
        mix: float = 0.7,
        zero_shot_rounds: int = 2,
        sample: int = 20_000,
        halving: int = 1_000,
    ) -> None:
        if base is None:
            base = {"naive_bayes": MultinomialNB(), "discriminant": LinearDiscriminant()}
            views = views or {"naive_bayes": {TERMS: 1.0}, "discriminant": {WORDS: 0.3, ENCODER: 1.0}}
        self.stack = {
            "base": base,
            "views": views,
            "combiner": combiner or LogisticCombiner(0.5, 0.3, shared_spread=0),
            "sample": sample,
        }
        self.pseudo_labels, self.mix = pseudo_labels, checks.number("polish.mix", mix, 0, 1)
        self.zero_shot_rounds = checks.whole_number("polish.zero_shot_rounds", zero_shot_rounds, least=0)
        self.halving = checks.whole_number("polish.halving", halving)
        self.around(StackingClassifier())  # Which checks the rest.

    def __call__(self, state: PoolState) -> tuple[Transforms, Predicts]:
        if state.estimator is None or state.classes < 2 or state.pool.item_set.kind not in ("text", "photo"):
            return state.as_it_is()
        model = state.estimator.fitted(self.around(state.estimator.new_stack(), len(state.targets)))
        return state.pool.feature_views(state.estimator.encoded is not None), model

    def around(self, student: StackingClassifier, labels: int = 0) -> SelfTrained:
        def taught_by(teacher: Member, rounds: int, mix: float) -> SelfTrained:
            own = copy.deepcopy(self.stack | {"calibration": student.calibration})
            shared = {"held_out_labels": student.held_out_labels, "balanced": student.balanced}
            return SelfTrained(teacher, self.pseudo_labels, mix, rounds, device=student.device, **own, **shared)

        for name, model in student.base.items():
            if isinstance(model, ZeroShot) and self.zero_shot_rounds:
                names = student.base[name] = copy.deepcopy(model)
                names.model = taught_by(names.model, self.zero_shot_rounds, self.mix)
        return taught_by(student, 1, self.mix / (1 + labels / self.halving))
