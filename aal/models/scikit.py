"""Any scikit-learn classifier as a model."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from aal.errors import AalError
from aal.models.saved import SavedModule
from aal.models.tensors import Features, as_matrix
from aal.models.trees import Trees
from aal.protocols import State
from aal.records import Array
from aal.storage.codec import READING, not_trusted

FEW_ROWS = 64  # Below this, scikit-learn's overhead for each tree outweighs its speed.


class ScikitClassifier(SavedModule):
    """Refits a clone of the estimator each time, on the CPU.

    Args:
        estimator: Any scikit-learn classifier.
        rng: Seeds each `random_state` of the estimator that is None.
    """

    saved = ("seen", "classes", "trees", "archive")

    def __init__(self, estimator: Any, rng: np.random.Generator | None = None) -> None:
        super().__init__()
        self.estimator, self.rng = estimator, rng or np.random.default_rng(0)
        self.fitted: Any = None
        self.trees: Trees | None = None
        self.seen = np.zeros(0, dtype=np.int64)
        self.classes = 0

    def fit(self, features: Features, targets: Tensor, classes: int, weights: Tensor | None = None) -> None:
        from sklearn.base import clone
        from sklearn.utils.validation import has_fit_parameter

        self.seen, self.classes = np.unique(targets.cpu().numpy()), classes
        self.fitted = self.trees = None
        if len(self.seen) < 2:
            return
        estimator = clone(self.estimator)
        unseeded = [key for key, value in estimator.get_params().items() if "random_state" in key and value is None]
        estimator.set_params(**dict.fromkeys(unseeded, int(self.rng.integers(2**31))))
        takes_weights = weights is not None and has_fit_parameter(estimator, "sample_weight")
        extra = {"sample_weight": weights.cpu().numpy()} if weights is not None and takes_weights else {}
        try:
            self.fitted = estimator.fit(as_matrix(features), targets.cpu().numpy(), **extra)
        except (AttributeError, TypeError, ValueError) as error:
            raise AalError(f"{type(estimator).__name__} cannot be fitted on the items' features: {error}") from error
        self.trees = Trees.of(self.fitted)

    def forward(self, features: Features) -> Tensor:
        return self.predict_proba(features)

    def predict_proba(self, features: Features) -> Tensor:
        rows = as_matrix(features)
        probabilities = np.zeros((rows.shape[0], self.classes))
        if len(self.seen) < 2 or not len(probabilities):
            probabilities[:, self.seen if len(self.seen) else slice(None)] = 1 / (len(self.seen) or self.classes)
        elif self.trees is not None and (self.fitted is None or len(probabilities) < FEW_ROWS):
            probabilities[:, self.seen] = self.trees.predict_proba(rows)
        elif hasattr(self.fitted, "predict_proba"):  # scikit-learn's own way to tell.
            probabilities[:, self.seen] = self.fitted.predict_proba(rows)
        elif hasattr(self.fitted, "decision_function"):
            probabilities[:, self.seen] = self._from_margins(self.fitted.decision_function(rows))
        else:
            probabilities[np.arange(len(probabilities)), self.fitted.predict(rows)] = 1
        return torch.from_numpy(probabilities)

    @property
    def archive(self) -> Array | None:
        """The fitted estimator as skops stores it. A forest needs none, and so outlives scikit-learn's versions."""
        if self.fitted is None or self.trees is not None:
            return None
        from skops import io

        try:
            data = io.dumps(self.fitted)
            io.loads(data, trusted=io.get_untrusted_types(data=data))
        except Exception as error:  # The estimator may be a user's own.
            raise AalError(
                f"{type(self.fitted).__name__} cannot be saved so that it opens again ({error}). Define its class, and "
                "any function that it holds, at the top level of a module."
            ) from error
        return np.frombuffer(data, dtype=np.uint8)

    @archive.setter
    def archive(self, data: Array | None) -> None:
        self.fitted = None
        if data is not None:
            from skops import io

            needed = io.get_untrusted_types(data=data.tobytes())
            if unknown := [name for name in needed if name not in READING.get().trusted]:
                raise not_trusted(unknown)
            self.fitted = io.loads(data.tobytes(), trusted=needed)

    def snapshot(self) -> State | None:  # type: ignore[override]
        """A checkpoint must open without trust. A resumed learner fits such an estimator again."""
        try:
            self.from_state(state := self.state())
        except AalError:
            return None
        return state

    def state(self) -> State:
        return super().snapshot()

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls(estimator=None)
        model.restore(state)
        return model

    @staticmethod
    def _from_margins(margins: Any) -> Any:
        scores = np.column_stack([np.zeros(len(margins)), margins]) if margins.ndim == 1 else margins
        return torch.from_numpy(scores).softmax(dim=1).numpy()
