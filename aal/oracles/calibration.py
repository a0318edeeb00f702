"""Search for the C and the threshold at which a classifier abstains as often as people do."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from aal.models.logistic import L1Logistic
from aal.protocols import Matrix, State

STRENGTHS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)  # The range that the paper searched.
THRESHOLDS = 400


def calibrate(
    model: L1Logistic,
    experience: tuple[Matrix, Tensor, int],
    snippets: Sequence[Matrix],
    rates: Sequence[float],
    C: float | None,
    threshold: float | None,
) -> State:
    """Return the fit with the least squared error in the rates. `snippets` holds one matrix for each rate."""
    fits = []
    for strength in STRENGTHS if C is None else [C]:
        model.C = strength  # Each fit starts from the one before.
        model.fit(*experience)
        doubt = np.sort([(1 - model.predict_proba(rows).max(dim=1).values).numpy() for rows in snippets]).astype(float)
        tried = np.quantile(doubt, np.linspace(0, 1, THRESHOLDS)) if threshold is None else np.array([threshold])
        found = np.array([1 - np.searchsorted(at_size, tried, side="right") / len(at_size) for at_size in doubt]).T
        errors = ((found - rates) ** 2).sum(axis=1)
        best = errors.argmin()
        fit = {"C": model.C, "threshold": float(tried[best]), "rates": found[best].tolist()}
        fits.append((errors[best], {**fit, "model": model.snapshot()}))
    return min(fits, key=lambda pair: pair[0])[1]
