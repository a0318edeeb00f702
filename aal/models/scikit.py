"""Any scikit-learn classifier as a model."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from aal.errors import AalError
from aal.models.trees import Trees
from aal.protocols import Matrix, State

FEW_ROWS = 64  # Below this, scikit-learn's overhead for each tree outweighs its speed.


class ScikitClassifier:
    """Refits a clone of the estimator each time. Forests can be saved; other estimators would need pickle."""

    def __init__(self, estimator: Any, rng: np.random.Generator | None = None) -> None:
        self.estimator, self.rng = estimator, rng or np.random.default_rng(0)
        self.fitted: Any = None
        self.trees: Trees | None = None
        self.seen = np.zeros(0, dtype=np.int64)
        self.classes = 0

    def fit(self, features: Matrix, targets: Tensor, classes: int, weights: Tensor | None = None) -> None:
        from sklearn.base import clone
        from sklearn.utils.validation import has_fit_parameter

        self.seen, self.classes = np.unique(targets.numpy()), classes
        self.fitted = self.trees = None
        if len(self.seen) < 2:
            return
        estimator = clone(self.estimator)
        unseeded = [key for key, value in estimator.get_params().items() if "random_state" in key and value is None]
        estimator.set_params(**dict.fromkeys(unseeded, int(self.rng.integers(2**31))))
        takes_weights = weights is not None and has_fit_parameter(estimator, "sample_weight")
        extra = {"sample_weight": weights.numpy()} if weights is not None and takes_weights else {}
        try:
            self.fitted = estimator.fit(features, targets.numpy(), **extra)
        except (TypeError, ValueError) as error:
            raise AalError(f"{type(estimator).__name__} cannot be fitted: {error}") from error
        self.trees = Trees.of(self.fitted)

    def predict_proba(self, features: Matrix) -> Tensor:
        probabilities = np.zeros((features.shape[0], self.classes))
        if len(self.seen) < 2 or not len(probabilities):
            probabilities[:, self.seen if len(self.seen) else slice(None)] = 1 / (len(self.seen) or self.classes)
        elif self.trees is not None and (self.fitted is None or len(probabilities) < FEW_ROWS):
            probabilities[:, self.seen] = self.trees.predict_proba(features)
        elif hasattr(self.fitted, "predict_proba"):
            probabilities[:, self.seen] = self.fitted.predict_proba(features)
        else:
            probabilities[:, self.seen] = self._from_margins(self.fitted.decision_function(features))
        return torch.from_numpy(probabilities)

    def state(self) -> State:
        if self.fitted is not None and self.trees is None:
            raise AalError(
                f"{type(self.fitted).__name__} cannot be saved without pickle. Of scikit-learn's, forests can."
            )
        return {"trees": self.trees, "seen": self.seen, "classes": self.classes}

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls(estimator=None)
        model.trees, model.seen, model.classes = state["trees"], state["seen"], state["classes"]
        return model

    @staticmethod
    def _from_margins(margins: Any) -> Any:
        scores = np.column_stack([np.zeros(len(margins)), margins]) if margins.ndim == 1 else margins
        return torch.from_numpy(scores).softmax(dim=1).numpy()
