"""Numbers as people write them, with a decimal point or a decimal comma."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from numbers import Number
from typing import Any

import numpy as np

from aal.errors import AalError
from aal.io.table import NULLS, Table, as_text
from aal.records import Array

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "inf", "-inf", "infinity", "-infinity"}
MISSING |= set(map(str.lower, NULLS))
TRUTH = {"true": 1.0, "false": 0.0}
NARROW = str.maketrans("０１２３４５６７８９．，＋－−％", "0123456789.,+--%")
MARKS = (".", ",")
LONGEST = 500
UNIT = re.compile(r"(?<![\w.,])[$€£¥₹]\s?(?=[-\d])|(?<=\d)\s?[$€£¥₹%](?=\)?$)")
BOOKKEEPERS_MINUS = re.compile(r"\((.+)\)|(.+)-")


def _pattern(mark: str, groups: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{groups} '’\u00a0\u202f]\d{{3}})+"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d+)?")


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
PLAIN = {
    ".": re.compile(r"(?:-?[0-9]{1,99}(?:\.[0-9]+)?(?:e[+-]?[0-9]{1,2})?\n)*+"),
    ",": re.compile(r"(?:-?[0-9]{1,99}\n)*+"),
}


def parse(cell: Any, mark: str) -> float | None:
    """Return the cell's value under this decimal mark: NaN if it is missing, and None if it is no number.

    >>> parse("1.234,5", ","), parse("1,234.5", "."), parse("1,5", ".")
    (1234.5, 1234.5, None)
    >>> [parse(cell, ".") for cell in ("-$1,200.50", "(3 €)", "12%", "1$2")]
    [-1200.5, -3.0, 12.0, None]
    """
    text = (str(cell) if isinstance(cell, Number) else as_text(cell)).strip().lower()
    if (text := text.translate(NARROW)) in MISSING:
        return math.nan
    mark, text = "." if isinstance(cell, Number) else mark, UNIT.sub("", text, count=1)
    if negative := BOOKKEEPERS_MINUS.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    if not PATTERNS[mark].fullmatch(text):
        return TRUTH.get(text)
    return float(re.sub(rf"[^\de+{mark}-]", "", text).replace(",", "."))


def is_number(cell: Any) -> bool:
    if isinstance(cell, str) and len(cell) > LONGEST:
        return False
    return any((value := parse(cell, mark)) is not None and not math.isnan(value) for mark in MARKS)


def is_blank(cell: Any) -> bool:
    return as_text(cell).strip().lower() in MISSING


def count_numbers(cells: Sequence[Any]) -> int:
    return len(cells) if _are_plain(cells, ".") else sum(map(is_number, cells))


def decimal_marks(table: Table, columns: Sequence[int], decimal: str | None) -> list[str]:
    """Return each column's mark. A column of values such as 1,234 follows the columns that leave no doubt."""
    possible = {column: list(MARKS if decimal is None else (decimal,)) for column in columns}
    matters: set[int] = set()
    for part in table.parts():
        for column, marks in possible.items():
            if len(marks) > 1:
                readings = _readings(part, column, marks)
                marks[:] = readings
                if len(marks) > 1 and not np.array_equal(readings["."], readings[","], equal_nan=True):
                    matters.add(column)
        if all(len(marks) == 1 for marks in possible.values()):
            break
    proven = {marks[0] for marks in possible.values() if len(marks) == 1}
    if "," in proven and decimal is None:
        table.notes.append("Read with decimal commas.")
    for column in sorted(matters):
        if len(possible[column]) > 1:
            possible[column] = [next(iter(proven)) if len(proven) == 1 else _likely_mark(table, column)]
    return [possible[column][0] for column in columns]


def read_numbers(table: Table, columns: Sequence[int], marks: Sequence[str]) -> Array:
    numbers, start = np.empty((len(table.rows), len(columns))), 0
    for part in table.parts():
        for place, (column, mark) in enumerate(zip(columns, marks, strict=True)):
            numbers[start : start + len(part.rows), place] = _readings(part, column, [mark])[mark]
        start += len(part.rows)
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def _are_plain(cells: Sequence[Any], mark: str) -> bool:
    """Whether Python reads them all as `parse` would, which is many times quicker."""
    return bool(PLAIN[mark].fullmatch(text := "\n".join([*map(str, cells), ""])) and text.count("\n") == len(cells))


def _readings(table: Table, column: int, marks: Sequence[str]) -> dict[str, Array]:
    cells = [row[column] for row in table.rows]
    readings, failures = {}, []
    for mark in marks:
        if _are_plain(cells, mark):
            readings[mark] = np.array([float(str(cell)) for cell in cells])
            continue
        values: list[float] = []
        for cell in cells:
            if (value := parse(cell, mark)) is None:
                failures.append(len(values))
                break
            values.append(value)
        else:
            readings[mark] = np.array(values)
    if not readings:
        row = max(failures)
        cause = "has another decimal mark than expected" if is_number(cells[row]) else "is not a number"
        raise AalError(f"{table.place(row, column)}: {as_text(cells[row])!r:.40} {cause}. Mend or empty that cell.")
    return readings


def _likely_mark(table: Table, column: int) -> str:
    """Take a column of values such as 1,200 or 1.200, of which no other column tells."""
    row, text = next(it for it in enumerate(map(as_text, table.cells(column))) if "," in it[1] or "." in it[1])
    if table.style.decimal == "," or ("," in text and table.style.delimiter == ";"):
        table.notes.append(f"Read {table.columns[column]!r} with decimal commas.")
        return ","
    if "," not in text and table.style.delimiter != ";":
        return "."
    raise AalError(
        f"{table.place(row, column)}: the {'comma' if ',' in text else 'point'} in {text!r} may mark decimals or "
        "thousands. Give the decimal mark: --decimal , or --decimal . or in a simulation \"dataset.decimal=','\"."
    )
