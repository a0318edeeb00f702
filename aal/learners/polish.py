"""Slower models that are used to predict, but not to choose questions."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from aal.capabilities import HasTerms
from aal.learners.informed import Informed
from aal.learners.teaching import naive_bayes, taught
from aal.models.self_trained import SelfTrained, centred_log
from aal.protocols import Matrix, Predicts, Transforms
from aal.records import ENCODER, WORDS, Array
from aal.strategies.pool.state import PoolState
from aal.utils import checks

LABEL_WEIGHT = 5  # How many guessed documents a labelled one counts for.
POOL_PER_LABEL = 10  # With this many unlabelled documents for each label, the mix is half of its greatest.


class Mixed(NamedTuple):
    features: Transforms
    model: Predicts
    words_alone: Predicts | None = None
    """Stands in for the model without its encoder."""
    held_out: Array | None = None
    """The model's scores of the last labelled items, as if each one's own label were unknown."""


class NoPolish:
    def __call__(self, state: PoolState) -> tuple[Transforms, Predicts]:
        return state.pool.features, state.student

    def mixed(self, informed: Informed) -> Mixed:
        if informed.encoded is None:
            return Mixed(informed.pool.features, informed.models[WORDS])
        return Mixed(informed.reader, informed.verdict[0], informed.verdict[0].without(ENCODER))


class SelfTraining:
    """The student guesses every document's class, and naive Bayes learns the words of each from those guesses.

    Words that no labelled document has get a weight, and a wrong answer is outvoted. It is done once, since further
    rounds drift towards the pool's topics. Features other than LSA are left as they are.

    With class names or an encoder, every reading of the documents learns from the guesses, as `taught` describes.

    Args:
        mix: The weight to expect for what the guesses teach, where the student has the rest.
    """

    def __init__(self, mix: float = 0.7) -> None:
        self.mix = checks.number("polish.mix", mix, 0, 1)

    def mixed(self, informed: Informed) -> Mixed:
        sample = informed.sample()
        unlabelled = ~np.isin(sample, [*informed.lesson.targets, *informed.lesson.unseen])
        voice, words_alone = taught(informed.panel, informed.evidence(sample), unlabelled, self.mix)
        return Mixed(informed.reader, voice.mix, words_alone, voice.held_out)

    def __call__(self, state: PoolState) -> tuple[Transforms, Predicts]:
        features = state.pool.features
        seen, given = np.unique(list(state.targets.values()), return_inverse=True)
        if not isinstance(features, HasTerms) or features.fitted_terms is None or len(seen) < 2:
            return features, state.student
        terms, rows, labelled, counted = _to_teach(state, features.fitted_terms)
        own = centred_log(state.student.predict_proba(rows).numpy()[:, seen])
        unlabelled = max(0, int(counted.sum()) - len(labelled))
        mix = self.mix * unlabelled / (unlabelled + POOL_PER_LABEL * len(labelled))
        weights = counted.astype(np.float32)
        weights[labelled] = LABEL_WEIGHT
        guesses = own.argmax(axis=1)
        guesses[labelled] = given
        members = csr_array((weights, (guesses, np.arange(len(guesses)))), (len(seen), len(guesses)))
        weight = naive_bayes((members @ terms).toarray())
        words = terms @ weight
        # On the student's scale and centre, so that neither drowns the other and rare classes keep their share.
        scale = own.std(axis=0).mean() / max(float(words.std(axis=0).mean()), 1e-9)
        bias = own.mean(axis=0) - scale * words.mean(axis=0)
        return features.with_terms, SelfTrained(state.student, seen, scale * weight, bias, mix)


def _to_teach(state: PoolState, fitted_terms: csr_array) -> tuple[csr_array, Matrix, Array, Array]:
    """Return the documents' terms and rows, the places of the labelled ones, and which of them count."""
    pool, labelled = state.pool, np.fromiter(state.targets, np.int64)
    if pool.fitted_on is None or pool.terms is None:
        return fitted_terms, pool.all_rows, labelled, pool.item_set.askable
    items = np.union1d(pool.fitted_on, labelled)
    return pool.terms[items], pool.rows[items], items.searchsorted(labelled), pool.item_set.askable[items]
