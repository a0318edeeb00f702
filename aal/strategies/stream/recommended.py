"""The stream strategy to use when the aim is the best model."""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import cdist

from aal.records import Array
from aal.strategies.stream.state import StreamState
from aal.utils import checks

MOST_LANDMARKS = 500


class StreamRecommended:
    """Wants rows that the model finds close to call, and rows that are far from every labelled one.

    Args:
        novelty: The weight of the distance, where the model's doubt has 1.
    """

    threshold: float | None = None

    def __init__(self, novelty: float = 0.3) -> None:
        self.novelty = checks.number("strategy.novelty", novelty)

    def refresh(self, state: StreamState) -> None:
        self.model = state.model
        self.landmarks = state.features[np.argsort(state.times)[-MOST_LANDMARKS:]]
        self.spacing = float(np.sqrt(state.features.shape[1]))

    def scores(self, features: Array) -> Array:
        ranked = np.sort(self.model.predict_proba(features).numpy(), axis=1)
        doubt = 1 - ranked[:, -1] + ranked[:, -2] if ranked.shape[1] > 1 else 0.0
        distance = cdist(features, self.landmarks).min(axis=1) / self.spacing
        return doubt + self.novelty * distance
