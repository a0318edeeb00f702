"""Long lists that are kept in a file, so that a million rows take no more memory than a thousand."""

from __future__ import annotations

import json
import shutil
import tempfile
import threading
import weakref
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy.sparse import csr_array

from aal.errors import AalError

MOST_VALUES, MOST_SIZE = 100_000, 32_000_000  # That stay in memory.
BLOCK_SIZE, HANDFUL = 50_000, 16
BATCH_VALUES, BATCH_SIZE = 5_000, 2_000_000
SAMPLE_VALUES, SAMPLE_BLOCKS = 20_000, 100


def size_of(value: Any) -> int:
    """Return about how many characters it takes to write."""
    kind = type(value)  # Quicker than isinstance, and this runs for each row.
    if kind is str:
        return len(value) + 8
    if kind is not list:
        return size_of(list(value.values())) if kind is dict else 8
    size = 8 * len(value)
    for part in value:
        if (kind := type(part)) is str:
            size += len(part)
        elif kind is list or kind is dict:
            size += size_of(part)
    return size + 8


def batches(values: Iterable[Any]) -> Iterator[Any]:
    """Cut a list or an array into parts that are small enough to work on at once."""
    if isinstance(values, np.ndarray | csr_array):
        yield from (values[start : start + BATCH_VALUES] for start in range(0, values.shape[0], BATCH_VALUES))
        return
    batch, size = [], 0
    for value in values:
        batch.append(value)
        if (size := size + size_of(value)) >= BATCH_SIZE or len(batch) == BATCH_VALUES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def spooled(values: Iterable[Any]) -> Any:
    """Return a list, or a Spool if that would be large. The values must be such as JSON has."""
    spooler = Spooler()
    for handful in handfuls(values):
        spooler.extend(handful)
    return spooler.finished()


def handfuls(values: Iterable[Any]) -> Iterator[list[Any]]:
    """To take a few values at a time is much quicker than one, and even the longest still fit in memory."""
    rest = iter(values)
    return iter(lambda: list(islice(rest, HANDFUL)), [])


def spread(values: Sequence[Any]) -> list[Any]:
    """Return values from all over a list, enough to judge it by."""
    return values.spread() if isinstance(values, Spool) else list(values[:: 1 + len(values) // SAMPLE_VALUES])


class Blocks:
    """A file in which each line is a JSON array. Workspaces store it, and an Arrow column could not mix types."""

    def __init__(self, file: IO[bytes], starts: Iterable[int] = (0,), offsets: Iterable[int] = (0,)) -> None:
        """For each block and for the end, `starts` has the number of its first value, and `offsets` its first byte."""
        self.file, self.starts, self.offsets = file, array("q", starts), array("q", offsets)
        self._seeking = threading.Lock()
        self._last: tuple[int, list[Any]] = -1, []
        weakref.finalize(self, file.close)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def write(self, values: list[Any]) -> None:
        self.offsets.append(self.offsets[-1] + self.file.write(f"{json.dumps(values)}\n".encode()))
        self.starts.append(self.starts[-1] + len(values))
        self.file.flush()

    def read(self, number: int) -> list[Any]:
        if (last := self._last)[0] != number:
            with self._seeking:
                self.file.seek(self.offsets[number])
                line = self.file.read(self.offsets[number + 1] - self.offsets[number])
            try:
                self._last = last = number, json.loads(line)
            except ValueError as error:
                raise AalError(f"Cannot read {self.file.name}: {error}. Restore it from a copy.") from error
        return last[1]

    def copy_to(self, path: Path) -> None:
        with self._seeking, path.open("wb") as copy:
            self.file.seek(0)
            shutil.copyfileobj(self.file, copy)


class Spool(Sequence[Any]):
    """Reads like a list. What is added to it stays in memory, as its `tail`."""

    def __init__(self, blocks: Blocks, tail: Sequence[Any] = (), view: Callable[[Any], Any] | None = None) -> None:
        """`view` makes a value of what the blocks hold, so that two lists can share them."""
        self.blocks, self.tail, self.view = blocks, tail, view

    def __len__(self) -> int:
        return self.blocks.starts[-1] + len(self.tail)

    def __iter__(self) -> Iterator[Any]:
        stored = chain.from_iterable(map(self.blocks.read, range(len(self.blocks))))
        return chain(map(self.view, stored) if self.view else stored, self.tail)

    def __getitem__(self, wanted: Any) -> Any:
        """A slice, or an array of places, gives a list."""
        if isinstance(wanted, slice):
            return [self[place] for place in range(len(self))[wanted]]
        if isinstance(wanted, np.ndarray):
            found = {place: self[place] for place in np.unique(wanted).tolist()}
            return [found[place] for place in wanted.tolist()]
        place, starts = range(len(self))[wanted], self.blocks.starts
        if (number := bisect_right(starts, place) - 1) == len(self.blocks):
            return self.tail[place - starts[number]]
        stored = self.blocks.read(number)[place - starts[number]]
        return self.view(stored) if self.view else stored

    def __add__(self, more: list[Any]) -> Spool:
        return Spool(self.blocks, [*self.tail, *more], self.view)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)

    def spread(self) -> list[Any]:
        numbers = range(0, len(self.blocks), 1 + len(self.blocks) // SAMPLE_BLOCKS)
        found: list[Any] = []
        size = 0
        for number in numbers:
            found += self.blocks.read(number)
            if (size := size + self.blocks.offsets[number + 1] - self.blocks.offsets[number]) > MOST_SIZE:
                break
        return spread(list(map(self.view, found)) if self.view else found)


class Spooler:
    def __init__(self) -> None:
        self._blocks: Blocks | None = None
        self._waiting: list[Any] = []
        self._size = 0

    def extend(self, values: list[Any]) -> None:
        if (size := _size_of_all(values)) > BLOCK_SIZE and len(values) > 1:
            for value in values:
                self.extend([value])
            return
        self._waiting += values
        self._size += size
        if self._blocks is not None:
            if self._size >= BLOCK_SIZE:
                self._write()
        elif self._size > MOST_SIZE or len(self._waiting) > MOST_VALUES:
            held, self._waiting, self._size = self._waiting, [], 0
            self._blocks = Blocks(tempfile.TemporaryFile())  # noqa: SIM115  Blocks closes it.
            for handful in handfuls(held):
                self.extend(handful)

    def finished(self) -> Any:
        if self._blocks is None:
            return self._waiting
        self._write()
        return Spool(self._blocks)

    def _write(self) -> None:
        try:
            if self._blocks is not None and self._waiting:
                self._blocks.write(self._waiting)
        except OSError as error:
            raise AalError(
                f"Cannot keep the rows in {tempfile.gettempdir()}: {error.strerror}. Make room there, or name another "
                "folder in TMPDIR."
            ) from error
        self._waiting, self._size = [], 0


def _size_of_all(values: list[Any]) -> int:
    """Rows of nothing but text are the usual case, and are measured without a loop in Python."""
    if type(values[0]) is list:
        with suppress(TypeError):
            cells = list(chain.from_iterable(values))
            return sum(map(str.__len__, cells)) + 8 * (len(cells) + len(values))
    return size_of(values)
