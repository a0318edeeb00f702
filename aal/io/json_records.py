"""JSON Lines and JSON arrays.

ijson names no line in its errors, and refuses the NaN that Python writes. pyarrow refuses a key that holds both numbers
and text, and rounds long ids.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any

from aal.errors import AalError, NoRowsError
from aal.io.frames import records_of_frame
from aal.io.grid import Grid
from aal.io.keyed import keyed_table
from aal.io.table import Hints, Table
from aal.utils import limits

MAX_NESTING = 100
CHUNK = 1 << 20
SPACE = re.compile(r"[\s\ufeff]*")
ARRAY_OF_RECORDS = re.compile(r"[\s\ufeff]*\[(?=\s*{)")
ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
SURROGATE = re.compile("[\ud800-\udfff]")

Numbered = tuple[int, Any]


def read_json(text: IO[str], name: str, hints: Hints) -> Table:
    scanner = Scanner(text, name)
    records = scanner.values()
    first = list(islice(records, 2))
    if len(first) == 1 and not scanner.is_array and (inner := _records_inside(first[0][1])) is not None:
        records = enumerate(inner, start=1)
        first = list(islice(records, 1))
    if not first:
        raise NoRowsError(f"{name} is empty.")
    if isinstance(first[0][1], list):
        table = Grid(name, hints).table_of(_each(chain(first, records), list, name, 'an array such as ["...", "a"]'))
    else:
        objects = ((line, {"text": it} if isinstance(it, str) else it) for line, it in chain(first, records))
        table = keyed_table(name, _each(objects, dict, name, 'an object such as {"text": "..."}'), hints)
    if scanner.mended:
        table.notes.append(
            f"Half characters, such as a cut-off emoji, are read as \ufffd in {scanner.mended:,} places."
        )
    return replace(table, form="JSON")


class Scanner:
    """Holds one value at a time: one of those that follow each other, or one of an array's objects."""

    def __init__(self, text: IO[str], name: str) -> None:
        self.name, self.mended = name, 0
        self._text, self._decoder = text, json.JSONDecoder(object_pairs_hook=_without_repeats)
        self._buffer, self._at, self._line = text.read(CHUNK), 0, 1
        self.is_array = bool(ARRAY_OF_RECORDS.match(self._buffer))

    def values(self) -> Iterator[Numbered]:
        """An array's objects come with their numbers, and other values with their lines."""
        count = 0
        while self._next_character():
            if not self.is_array:
                yield self._line, self._value()
                continue
            self._expect("[")
            while self._next_character() != "]":
                yield (count := count + 1), self._value()
                if self._next_character() != "]":
                    self._expect(",")
            self._expect("]")

    def _next_character(self) -> str:
        while True:
            self._advance(SPACE.match(self._buffer, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._buffer) or not self._read_on():
                return self._buffer[self._at : self._at + 1]

    def _expect(self, mark: str) -> None:
        if self._next_character() != mark:
            raise AalError(f"{self.name}, line {self._line}, is not valid JSON: Expecting {mark!r}. Mend or remove it.")
        self._advance(self._at + 1)

    def _value(self) -> Any:
        while True:
            try:
                value, end = self._decoder.raw_decode(self._buffer, self._at)
                break
            except json.JSONDecodeError as error:
                # No token spans lines, so a fault on a line that has ended is not for want of more text.
                if self._buffer.find("\n", error.pos) >= 0 or not self._read_on():
                    line = self._line + self._buffer.count("\n", self._at, error.pos)
                    where = f"line {line}" + (f" (in the record from line {self._line})" if line > self._line else "")
                    raise AalError(
                        f"{self.name}, {where}, is not valid JSON: {error.msg}. Mend or remove it."
                    ) from error
            except RecursionError:
                raise self._too_deep() from None
            except ValueError as error:
                raise AalError(f"{self.name}, line {self._line}: {error}") from error
        brackets = self._buffer.count("{", self._at, end) + self._buffer.count("[", self._at, end)
        if brackets > MAX_NESTING and _is_too_deep(value):
            raise self._too_deep()
        if ESCAPED_SURROGATE.search(self._buffer, self._at, end):
            whole, count = SURROGATE.subn("\ufffd", json.dumps(value, ensure_ascii=False))
            value, self.mended = json.loads(whole) if count else value, self.mended + count
        self._advance(end)
        return value

    def _advance(self, end: int) -> None:
        self._line, self._at = self._line + self._buffer.count("\n", self._at, end), end

    def _read_on(self) -> bool:
        held = len(self._buffer) - self._at
        limits.RECORD.check(self.name, held)
        if more := self._text.read(min(max(CHUNK, 3 * held), limits.RECORD.allowed + 1 - held)):
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _too_deep(self) -> AalError:
        return AalError(f"{self.name}, line {self._line}, is nested more than {MAX_NESTING} deep. Flatten it.")


def _each(records: Iterable[Numbered], kind: type, name: str, example: str) -> Iterator[Numbered]:
    for line, value in records:
        if not isinstance(value, kind):
            raise AalError(f"{name}, record {line}, is not {example}. Mend or remove it.")
        yield line, value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key {max(keys, key=keys.count)!r} occurs twice in one object. Remove one.")
    return record


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        holders = [part.values() if isinstance(part, dict) else part for part in level if isinstance(part, list | dict)]
        if not holders:
            return False
        level = [inner for holder in holders for inner in holder]
    return True


def _records_inside(value: Any) -> Iterable[Any] | None:
    """Return the records of a file that is one value: an array, a data frame, or a wrapper such as {"data": [...]}."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    if (records := records_of_frame(value)) is not None:
        return records
    if "text" in value or "annotations" in value:
        return None
    arrays = [part for part in value.values() if isinstance(part, list) and part and isinstance(part[0], dict)]
    if arrays:
        return max(arrays, key=len)
    inner = [part for part in value.values() if isinstance(part, dict)]
    return next(filter(None, map(_records_inside, inner)), None)
