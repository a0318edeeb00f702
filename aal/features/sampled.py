"""Features of a pool that is too large to read whole: fitted on a sample, and computed for other items when needed."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from aal.protocols import Matrix
from aal.records import Array, Items
from aal.utils.spool import batches

MOST_DOCUMENTS, MOST_CHARACTERS = 50_000, 100_000_000  # In a pool that is fitted whole.
SAMPLE_DOCUMENTS, SAMPLE_CHARACTERS = 20_000, 40_000_000
LONGEST = 200_000  # The characters of a document that count.


def sample_to_fit(characters: Array, askable: Array) -> Array | None:
    """Return None if the documents are few enough. The order is random, and the one in which an encoder reads them."""
    if len(characters) <= MOST_DOCUMENTS and characters.sum() <= MOST_CHARACTERS:
        return None
    order = np.random.default_rng(0).permutation(len(characters))
    order = (order[askable[order]] if askable.any() else order)[:SAMPLE_DOCUMENTS]
    return order[np.minimum(characters[order], LONGEST).cumsum() <= SAMPLE_CHARACTERS]


def beginnings(documents: Items, items: Array) -> list[str]:
    found = {item: documents[item][:LONGEST] for item in np.unique(items).tolist()}  # In the order on disk.
    return [found[item] for item in items.tolist()]


def stack(parts: Sequence[Matrix]) -> Matrix:
    return sparse.vstack(parts, format="csr") if sparse.issparse(parts[0]) else np.concatenate(parts)


class SampledRows:
    """Keeps the sample's rows, and as many again of those that were asked for, which the labelled ones always are."""

    def __init__(self, documents: Items, sample: Array, fitted: Matrix, transform: Callable[[Items], Matrix]) -> None:
        self.documents, self.sample, self.fitted, self.transform = documents, sample, fitted, transform
        self._places = np.full(len(documents), -1, np.int32)
        """In `fitted`, and past its end in `_later`."""
        self._places[sample] = np.arange(len(sample))
        self._later = fitted[:0]
        self._changing = threading.Lock()

    def __getitem__(self, items: Array) -> Matrix:
        with self._changing:
            places, later = self._places[items], self._later
        is_new, is_later = places < 0, places >= len(self.sample)
        is_fitted = ~is_new & ~is_later
        if is_fitted.all():
            return self.fitted[places]
        new = [self.transform(batch) for batch in batches(beginnings(self.documents, items[is_new]))]
        if new:
            self._keep(items[is_new], stack(new))
        rows = stack([self.fitted[places[is_fitted]], later[places[is_later] - len(self.sample)], *new])
        return rows[np.argsort(np.concatenate([np.flatnonzero(it) for it in (is_fitted, is_later, is_new)]))]

    def _keep(self, items: Array, rows: Matrix) -> None:
        with self._changing:
            if self._later.shape[0] + len(items) > len(self.sample):
                self._places[self._places >= len(self.sample)], self._later = -1, self.fitted[:0]
            self._places[items] = len(self.sample) + self._later.shape[0] + np.arange(len(items))
            self._later = stack([self._later, rows])
