"""Terms are kept as short digests, so that a saved model holds no text from the documents."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

import numpy as np

BYTES = 5  # Two terms of a vocabulary seldom share one, while many account numbers do.


@lru_cache(maxsize=2**16)
def digest(term: str) -> int:
    return int.from_bytes(blake2b(term.encode(errors="surrogatepass"), digest_size=BYTES).digest())


def digests(terms: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(digest, terms), np.int64)
