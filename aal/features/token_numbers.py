"""Number the tokens in a run of bytes, making no Python object for one that has come before."""

from __future__ import annotations

from collections import defaultdict
from itertools import count

import numpy as np

from aal.records import Array

SLOT_BITS, WIDTH = 18, 8
MASKS = np.array([256**length - 1 for length in range(WIDTH + 1)], np.uint64)
MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)
WORTH_A_TABLE = 2_000  # Tokens.


class TokenNumbers:
    """A dict gives the numbers, in order of first appearance. A table in front of it recalls short tokens exactly."""

    def __init__(self) -> None:
        self.numbers: defaultdict[bytes, int] = defaultdict(count().__next__)
        self._table: Array | None = None
        """For each slot: a token's first 8 bytes, its next 8 and its number. No token has a zero byte."""

    def __call__(self, text: bytes, starts: Array, ends: Array) -> Array:
        if len(starts) < WORTH_A_TABLE:
            return self._looked_up(text, starts, ends)
        if self._table is None:
            self._table = np.zeros((1 << SLOT_BITS, 3), np.uint64)
        at_each_byte: Array = np.ndarray(len(text) + WIDTH, "<u8", text + bytes(2 * WIDTH), strides=(1,))
        lengths = ends - starts
        head = at_each_byte[starts] & MASKS.take(lengths, mode="clip")
        tail = at_each_byte[starts + WIDTH] & MASKS.take(lengths - WIDTH, mode="clip")
        slots = ((head * MIXERS[0] + tail * MIXERS[1]) >> (64 - SLOT_BITS)).astype(np.intp)
        known_head, known_tail, numbers = self._table.take(slots, axis=0).T
        missed = np.flatnonzero((known_head != head) | (known_tail != tail))
        numbers[missed] = self._looked_up(text, starts[missed], ends[missed])
        # A token that fills both halves may go on. Each slot is written once, so that its three parts agree.
        kept = missed[lengths[missed] < 2 * WIDTH]
        kept = kept[np.unique(slots[kept], return_index=True)[1]]
        self._table[slots[kept]] = np.column_stack([head[kept], tail[kept], numbers[kept]])
        return numbers.astype(np.int32)

    def _looked_up(self, text: bytes, starts: Array, ends: Array) -> Array:
        spans = zip(starts.tolist(), ends.tolist(), strict=True)
        return np.array([self.numbers[text[start:end]] for start, end in spans], np.int32)
