"""Write a workbook, in which no cell is a formula.

XlsxWriter turns the date 1900-01-01 into a time of day, and leaves its archive open when the disk is full.
"""

from __future__ import annotations

import math
import re
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, time
from pathlib import Path
from typing import Any

from aal.errors import AalError
from aal.io.table import Style, as_text, counted

# What XML cannot hold, and an underscore that would be taken for the start of such an escape.
NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
ISO = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d:[\d.]+)?|(?P<time>\d\d:\d\d:[\d.]+)")
MOST_CHARACTERS, MOST_ROWS, MOST_COLUMNS = 32_767, 1_048_576, 16_384


def check_xlsx_size(rows: int, columns: int) -> None:
    for count, most, noun in ((rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")):
        if count > most:
            raise AalError(
                f"An xlsx sheet holds at most {most:,} {noun}, and this has {count:,}. Write .csv or .jsonl."
            )


def write_xlsx(path: Path, columns: list[str], rows: Iterable[Sequence[Any]], style: Style) -> list[str]:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.writer.excel import ExcelWriter

    workbook, cut = Workbook(write_only=True), []
    sheet = workbook.create_sheet("aal")
    formats = [style.formats.get(name) for name in columns]
    are_dates = [bool(shown and is_date_format(shown)) for shown in formats]

    def cell_of(value: Any, shown: str | None, is_date: bool, line: int) -> Any:
        value = _moment(value) if is_date else value
        if not isinstance(value := _typed(value), str):
            cell = WriteOnlyCell(sheet, value)
            if shown and is_date == isinstance(value, datetime | time):
                cell.number_format = shown
            return cell
        if (text := _fitted(value)) != _escaped(value):
            cut.append(line)
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # Never a formula.
        return cell

    try:
        sheet.append([cell_of(name, None, False, 1) for name in columns])
        for line, row in enumerate(rows, start=2):
            sheet.append([cell_of(*facts, line) for facts in zip(row, formats, are_dates, strict=True)])
        sheet.close()
        # Workbook.save would leave the archive open after an error, and Python then prints a trace on its way out.
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            ExcelWriter(workbook, archive).write_data()
    finally:
        with suppress(Exception):
            sheet.close()
    note = f"Cut {counted(len(cut), 'cell')} to the {MOST_CHARACTERS:,} characters that xlsx holds, first in row"
    return [f"{note} {line:,}. A .csv or .jsonl file keeps them whole." for line in cut[:1]]


def _moment(cell: Any) -> Any:
    if isinstance(cell, str) and (found := ISO.fullmatch(cell)):
        with suppress(ValueError):
            return (time if found["time"] else datetime).fromisoformat(cell)
    return cell


def _typed(cell: Any) -> Any:
    """A whole number of over 15 digits is an id, which a spreadsheet would round."""
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    is_small = isinstance(cell, int) and abs(cell) < 10**15
    return cell if is_small or isinstance(cell, datetime | time) else as_text(cell) or None


def _escaped(text: str) -> str:
    return NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _fitted(text: str) -> str:
    """A spreadsheet counts an emoji as two characters."""
    text = text[:MOST_CHARACTERS]
    while (excess := len((escaped := _escaped(text)).encode("utf-16-le")) // 2 - MOST_CHARACTERS) > 0:
        text = text[: -(excess // 7 or 1)]
    return escaped
