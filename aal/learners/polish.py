"""Slower models that are used to predict, but not to choose questions."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from aal import checks
from aal.capabilities import HasTerms
from aal.models.self_trained import SelfTrained, centred_log
from aal.protocols import Predicts, Transforms
from aal.records import Array
from aal.strategies.pool.state import PoolState

LABEL_WEIGHT = 5  # How many guessed documents a labelled one counts for.
SMOOTHING = 0.1
POOL_PER_LABEL = 10  # With this many unlabelled documents for each label, the mix is half of its greatest.


class NoPolish:
    def __call__(self, state: PoolState) -> tuple[Transforms, Predicts]:
        return state.pool.features, state.student


class SelfTraining:
    """The student guesses every document's class, and naive Bayes learns the words of each from those guesses.

    Words that no labelled document has get a weight, and a wrong answer is outvoted. It is done once, since further
    rounds drift towards the pool's topics. Features other than LSA are left as they are.
    """

    def __init__(self, mix: float = 0.7) -> None:
        self.mix = checks.number("polish.mix", mix, 0, 1)

    def __call__(self, state: PoolState) -> tuple[Transforms, Predicts]:
        features = state.pool.features
        seen, given = np.unique(list(state.targets.values()), return_inverse=True)
        if not isinstance(features, HasTerms) or features.fitted_terms is None or len(seen) < 2:
            return features, state.student
        terms, labelled, counted = features.fitted_terms, list(state.targets), state.pool.item_set.askable
        own = centred_log(state.student.predict_proba(state.pool.all_rows).numpy()[:, seen])
        unlabelled = max(0, int(counted.sum()) - len(labelled))
        mix = self.mix * unlabelled / (unlabelled + POOL_PER_LABEL * len(labelled))
        weights = counted.astype(np.float32)
        weights[labelled] = LABEL_WEIGHT
        guesses = own.argmax(axis=1)
        guesses[labelled] = given
        weight = _word_weights(terms, guesses, weights, len(seen))
        words = terms @ weight
        # On the student's scale and centre, so that neither drowns the other and rare classes keep their share.
        scale = own.std(axis=0).mean() / max(float(words.std(axis=0).mean()), 1e-9)
        bias = own.mean(axis=0) - scale * words.mean(axis=0)
        return features.with_terms, SelfTrained(state.student, seen, scale * weight, bias, mix)


def _word_weights(terms: csr_array, targets: Array, weights: Array, classes: int) -> Array:
    """Return multinomial naive Bayes' log-likelihoods of shape (terms, classes), centred over the classes."""
    members = csr_array((weights, (targets, np.arange(len(targets)))), (classes, len(targets)))
    counts = (members @ terms).toarray().T + 1e-9
    # Smoothing in proportion to a class's size keeps rare words from all pointing to the small classes.
    counts += SMOOTHING * classes * counts.sum(axis=0) / max(counts.sum(), 1e-9)
    return centred_log(counts / counts.sum(axis=0) * len(counts)).astype(np.float32)
