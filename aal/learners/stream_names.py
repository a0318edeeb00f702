"""Class names as examples in a stream, for as long as the labels bear them out."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from aal.learners.names import placed
from aal.learners.panel import LEAST_TRUST
from aal.learners.trust import trust_in_names
from aal.learners.voices import standardised_by
from aal.protocols import Transforms
from aal.records import Array, Items

REFERENCE = 100  # The passing documents on which the names' scores are put on one scale.


class NamedExamples:
    def __init__(self, features: Transforms, texts: Sequence[str], sample: Items) -> None:
        rows, self.known = placed(features.transform([*texts, ""]))
        self.rows = np.asarray(rows)
        self._reference = self._scores(np.asarray(features.transform(sample[-REFERENCE:])))

    def beside(self, rows: Array, targets: Array, weights: Array | None) -> tuple[Array, Array, Array]:
        """Return the labelled rows, their targets and their weights, with the trusted names after them."""
        trust = trust_in_names(standardised_by(self._scores(rows), self._reference), targets)
        named = np.flatnonzero(self.known & (trust > LEAST_TRUST))
        weights = np.append(np.ones(len(targets)) if weights is None else weights, trust[named])
        return np.concatenate([rows, self.rows[named]]), np.append(targets, named), weights

    def _scores(self, rows: Array) -> Array:
        """A product of bins means nothing, so those leave the trust as it was."""
        return rows @ self.rows.T * (rows.dtype.kind == "f")
