"""JSON Lines and JSON arrays."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from aal.data.files.grid import table_of
from aal.data.files.table import Hints, Table, plain
from aal.errors import AalError

MAX_NESTING = 100
SPACE = re.compile(r"[\s\ufeff]*")
SURROGATE = re.compile("[\ud800-\udfff]")


def read_json(text: str, name: str, hints: Hints, notes: list[str]) -> Table:
    records = list(_values(text, name))
    if len(records) == 1 and (inner := _records_inside(records[0][1])) is not None:
        records = list(enumerate(inner, start=1))
    if not records:
        raise AalError(f"{name} is empty.")
    if all(isinstance(value, list) for _, value in records):
        return table_of(name, records, hints, notes)
    columns: dict[str, str] = {}
    objects = []
    for line, value in records:
        value = {"text": value} if isinstance(value, str) else value
        if not isinstance(value, dict):
            raise AalError(f'{name}, record {line}, is not an object such as {{"text": "..."}}. Mend or remove it.')
        keys = [plain(key) for key in value]
        keys = keys if len(set(keys)) == len(keys) else list(value)
        for key, spelling in zip(keys, value, strict=True):
            columns.setdefault(key, spelling.strip())
        objects.append(dict(zip(keys, value.values(), strict=True)))
    rows = [[record.get(key) for key in columns] for record in objects]
    if re.search(r"\\ud[89a-f]", text, re.IGNORECASE):
        _mend_surrogates(rows, notes)
    return Table(name, list(columns.values()), rows, [line for line, _ in records], notes=notes)


def _values(text: str, name: str) -> Iterator[tuple[int, Any]]:
    decoder, line, end = json.JSONDecoder(object_pairs_hook=_without_repeats), 1, 0
    counted_to = 0
    while (start := SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted_to = line + text.count("\n", counted_to, start), start
        try:
            value, end = decoder.raw_decode(text, start)
            _check_nesting(value)
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}" + (f" (in the record from line {line})" if error.lineno > line else "")
            raise AalError(f"{name}, {where}, is not valid JSON: {error.msg}. Mend or remove it.") from error
        except RecursionError:
            raise AalError(f"{name}, line {line}, is nested more than {MAX_NESTING} deep. Flatten it.") from None
        except ValueError as error:
            raise AalError(f"{name}, line {line}: {error}") from error
        yield line, value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key {max(keys, key=keys.count)!r} occurs twice in one object. Remove one.")
    return record


def _check_nesting(value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        holders = [part.values() if isinstance(part, dict) else part for part in level if isinstance(part, list | dict)]
        if not holders:
            return
        level = [inner for holder in holders for inner in holder]
    raise RecursionError


def _records_inside(value: Any) -> list[Any] | None:
    """Return the array that a file consists of, or that it wraps as in {"data": [...]}."""
    if isinstance(value, dict) and "text" not in value:
        arrays = [part for part in value.values() if isinstance(part, list) and part and isinstance(part[0], dict)]
        return arrays[0] if len(arrays) == 1 else None
    return value if isinstance(value, list) else None


def _mend_surrogates(rows: list[list[Any]], notes: list[str]) -> None:
    broken = [(row, at) for row in rows for at, cell in enumerate(row) if SURROGATE.search(str(cell))]
    for row, at in broken:
        row[at] = SURROGATE.sub("\ufffd", row[at])
    if broken:
        notes.append(f"Half characters, such as a cut-off emoji, are read as \ufffd in {len(broken):,} cells.")
