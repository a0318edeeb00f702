"""CSV and its relatives."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from aal.data.files.content import MAX_BYTES
from aal.data.files.grid import SAMPLE, Record, table_of
from aal.data.files.names import KNOWN_NAMES
from aal.data.files.table import Hints, Table, plain
from aal.errors import AalError

DELIMITERS = ("\t", ";", ",", "|")  # In a tie the earlier wins: commas also occur inside numbers and prose.


def read_delimited(text: str, name: str, usual: str, hints: Hints, notes: list[str]) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    delimiter = "\t" if hints.delimiter in ("tab", r"\t") else hints.delimiter
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise AalError(f"The delimiter must be one character, or tab, not {delimiter!r}.")
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):  # Excel's hint.
        delimiter, text = delimiter or declared[1], text[declared.end() :]
    delimiter = delimiter or _likeliest_delimiter(text, usual, hints)
    dialects: list[dict[str, Any]] = [{}]
    if f'{delimiter} "' in text:
        dialects.insert(0 if _is_padded(text, delimiter) else 1, {"skipinitialspace": True})
    if delimiter == "\t":  # Many programs write tab-separated files in which a quote is an ordinary character.
        dialects.append({"quoting": csv.QUOTE_NONE})
    errors = []
    for dialect in dialects:
        try:
            table = table_of(name, list(_records(text, name, delimiter=delimiter, **dialect)), hints, list(notes))
        except AalError as error:
            errors.append(error)
            continue
        if "quoting" in dialect:
            table.notes.append("Read with quotes as ordinary characters, since they do not pair up.")
        table.delimiter = delimiter
        return table
    raise errors[0]


def _records(text: str, name: str, strict: bool = True, **dialect: Any) -> Iterator[Record]:
    reader = csv.reader(io.StringIO(text, newline=""), strict=strict, **dialect)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise AalError(
            f"{name}, line {line}, has a quote that is not closed, or has text after its closing quote. "
            'Mend that row. Inside a quoted cell, write a quote twice: "".'
        ) from error


def _likeliest_delimiter(text: str, usual: str, hints: Hints) -> str:
    """Return the one that gives a header with known names, or else the most rows of one width."""
    known, start = KNOWN_NAMES | set(map(plain, hints.names)), text[:2_000_000]

    def merit(delimiter: str) -> tuple[bool, bool, float]:
        rows: list[list[str]] = []
        with suppress(AalError):
            rows.extend(cells for _, cells in islice(_records(start, "", False, delimiter=delimiter), SAMPLE) if cells)
        if not rows:
            return False, False, 0.0
        width, count = Counter(map(len, rows)).most_common(1)[0]
        has_names = any(plain(cell) in known for cell in rows[0]) and (len(rows[0]) > 1 or delimiter == usual)
        return has_names, width > 1, count / len(rows) if width > 1 or has_names else float(delimiter == usual)

    return max(DELIMITERS, key=merit)


def _is_padded(text: str, delimiter: str) -> bool:
    first_line = text[:10_000].lstrip().splitlines()[0]
    return 0 < first_line.count(delimiter) == first_line.count(f"{delimiter} ") and '"' in first_line
