"""Write a table with added columns, in the format that the file's suffix names."""

from __future__ import annotations

import csv
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from aal.data.files.numbers import is_number
from aal.data.files.table import Table, as_text
from aal.errors import AalError
from aal.files import atomic_path

Rows = Iterable[Sequence[Any]]

FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
CONTROL = re.compile("[\x00-\x08\x0b-\x1f]")
XLSX_CHARACTERS, XLSX_ROWS = 32_767, 1_048_576


def write_table(path: Path, table: Table, added: Mapping[str, Sequence[Any]]) -> None:
    """An added column replaces one of its name, which an earlier export or prediction left."""
    write = writer_for(path)
    kept = [column for column, name in enumerate(table.columns) if name not in added]
    rows = (
        [*(row[column] for column in kept), *extra] for row, *extra in zip(table.rows, *added.values(), strict=True)
    )
    with atomic_path(path) as scratch:
        write(scratch, [*(table.columns[column] for column in kept), *added], rows)


def writer_for(path: Path) -> Callable[[Path, list[str], Rows], None]:
    writers: dict[str, Callable[[Path, list[str], Rows], None]] = {
        ".csv": partial(_write_delimited, delimiter=","),
        ".tsv": partial(_write_delimited, delimiter="\t"),
        ".jsonl": _write_json_lines,
        ".xlsx": _write_xlsx,
    }
    if path.suffix.lower() not in writers:
        raise AalError(f"Cannot tell what format {path.name} should have. End its name in {', '.join(writers)}.")
    return writers[path.suffix.lower()]


def _write_delimited(path: Path, columns: list[str], rows: Rows, delimiter: str) -> None:
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(map(_inert, columns))
        writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: Any) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula.

    >>> _inert("=1+1"), _inert("-1")
    ("'=1+1", '-1')
    """
    text = as_text(cell)
    return f"'{text}" if FORMULA.match(text) and len(text) > 1 and not is_number(text) else text


def _write_json_lines(path: Path, columns: list[str], rows: Rows) -> None:
    keys = [f"{name}_{at + 1}" if name in columns[:at] else name for at, name in enumerate(columns)]
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        for row in rows:
            record = dict(zip(keys, map(_finite, row), strict=True))
            file.write(json.dumps(record, ensure_ascii=False, default=str) + "\n")


def _finite(cell: Any) -> Any:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _write_xlsx(path: Path, columns: list[str], rows: Rows) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    values = [[_xlsx_value(cell, line) for cell in row] for line, row in enumerate([columns, *rows], start=1)]
    if len(values) > XLSX_ROWS:
        raise AalError(f"An xlsx sheet holds at most {XLSX_ROWS:,} rows. Write .csv or .jsonl.")
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("aal")
    for row in values:
        cells = [WriteOnlyCell(sheet, value) for value in row]
        for cell in cells:
            if isinstance(cell.value, str):
                cell.data_type = "s"  # Never a formula.
        sheet.append(cells)
    workbook.save(path)


def _xlsx_value(cell: Any, line: int) -> Any:
    if isinstance(cell, float | None) or (isinstance(cell, int) and abs(cell) < 10**15):
        return _finite(cell)
    text = CONTROL.sub(lambda control: f"_x{ord(control[0]):04X}_", as_text(cell))
    if len(text) > XLSX_CHARACTERS:
        raise AalError(f"Row {line} has a cell of over {XLSX_CHARACTERS:,} characters, too long for xlsx. Write .csv.")
    return text or None
