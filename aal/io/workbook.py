"""Excel workbooks.

python-calamine gives no number formats, so 01234 would lose its zero, and it refuses a sheet with one far cell.
"""

from __future__ import annotations

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import chain, islice
from typing import IO, Any

from aal.errors import AalError
from aal.io.grid import Grid
from aal.io.table import Hints, Record, Table, counted, plain
from aal.utils import limits

ESCAPED = re.compile("_x(00[01][0-9A-Fa-f]|005[Ff]|[Ff]{3}[EeFf])_")
ZERO_PADDED = re.compile(r"0(?:0|\\?[- ])*0")


def read_xlsx(file: IO[bytes], name: str, hints: Hints) -> Table:
    try:
        with zipfile.ZipFile(file) as archive:
            limits.BYTES.check(name, sum(member.file_size for member in archive.infolist()))
            shared = (member.file_size for member in archive.infolist() if "sharedstrings" in member.filename.lower())
            limits.SHEET_TEXTS.check(name, sum(shared))  # openpyxl holds these in memory.
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # About styles that it does not know.
            sheet, notes = _chosen_sheet(file, name, hints.sheet)
            table = Grid(name, hints, is_sheet=True).table_of(sheet.records(), sheet.formats)
    except AalError:
        raise
    except (zipfile.BadZipFile, zlib.error, LookupError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise AalError(f"{name} is not a readable xlsx file ({error}). Save it again, as xlsx or CSV.") from error
    if sheet.unsolved:
        notes.append(f"Read {counted(sheet.unsolved, 'formula')} as text, since the file holds no result for them.")
    has_accents = not all(str(row).isascii() for row in [table.columns, *table.sample])
    style = replace(table.style, is_marked=has_accents)
    return replace(table, notes=[*notes, *table.notes], style=style, form=f"the sheet {sheet.title!r} of a workbook")


class Sheet:
    def __init__(self, file: IO[bytes], cells: Any) -> None:
        self.title, self._file, self._cells = cells.title, file, cells
        self.formats: dict[int, str] = {}
        self.unsolved = 0
        cells.reset_dimensions()  # Some programs record a wrong size.

    def length(self) -> int:
        return sum(map(any, self._cells.iter_rows(values_only=True)))

    def records(self) -> Iterator[Record]:
        """Empty rows at the end are no rows at all."""
        last = 0
        for line, cells, results in self._rows():
            values = [self._value(column, *both) for column, both in enumerate(zip(cells, results, strict=True))]
            while values and (values[-1] is None or not str(values[-1]).strip()):
                values.pop()
            if values:
                yield from chain(((empty, []) for empty in range(last + 1, line)), [(line, values)])
                last = line

    def _rows(self) -> Iterator[tuple[int, Any, Any]]:
        """Formulas' results take a second reading, which starts only at the first formula."""
        results = None
        for line, cells in enumerate(self._cells.iter_rows(), start=1):
            if results is None and cells and any(cell.data_type == "f" for cell in cells):
                solved = _workbook(self._file, data_only=True)[self.title]
                solved.reset_dimensions()
                results = islice(solved.iter_rows(), line - 1, None)
            solutions = cells if results is None else next(results)
            if cells:
                yield line, cells, solutions

    def _value(self, column: int, cell: Any, result: Any) -> Any:
        if (value := result.value) is None:
            if cell.data_type != "f" or result.data_type == "str":  # There the result is an empty text.
                return None
            self.unsolved += 1
            return cell.value if isinstance(cell.value, str) else vars(cell.value).get("text")
        if isinstance(value, str):
            return ESCAPED.sub(lambda code: chr(int(code[1], 16)), value) if "_x" in value else value
        if (shown := result.number_format) == "General" or isinstance(value, bool):
            return value
        if ZERO_PADDED.fullmatch(shown) and isinstance(value, int) and value >= 0:
            return _zero_padded(value, shown.replace("\\", ""))
        if not isinstance(value, timedelta):
            self.formats.setdefault(column, shown)
        return as_iso(value) if isinstance(value, date | time | timedelta) else value


def as_iso(moment: date | time | timedelta) -> str:
    """
    >>> as_iso(datetime(2024, 3, 1)), as_iso(datetime(2024, 3, 1, 9, 30))
    ('2024-03-01', '2024-03-01 09:30:00')
    """
    return str(moment).removesuffix(" 00:00:00") if isinstance(moment, datetime) else str(moment)


def _zero_padded(number: int, pattern: str) -> str:
    """
    >>> _zero_padded(1234, "00000"), _zero_padded(600001, "000-0000"), _zero_padded(1234, "00")
    ('01234', '060-0001', '1234')
    """
    digits = list(str(number).zfill(pattern.count("0")))
    marks = [digits.pop() if mark == "0" else mark for mark in reversed(pattern)]
    return "".join([*digits, *reversed(marks)])


def _workbook(file: IO[bytes], data_only: bool) -> Any:
    import openpyxl

    return openpyxl.load_workbook(file, read_only=True, data_only=data_only)


def _chosen_sheet(file: IO[bytes], name: str, wanted: str | None) -> tuple[Sheet, list[str]]:
    sheets = _workbook(file, data_only=False).worksheets
    titles = ", ".join(sheet.title for sheet in sheets)
    if wanted is None:
        candidates = [Sheet(file, sheet) for sheet in sheets if sheet.sheet_state == "visible"]
    elif not (candidates := [Sheet(file, sheet) for sheet in sheets if plain(sheet.title) == plain(str(wanted))]):
        raise AalError(f"{name} has no sheet {wanted!r}. Its sheets are: {titles}.")
    chosen = max(candidates, key=Sheet.length) if len(candidates) != 1 else candidates[0]
    note = f"Read only the longest sheet, {chosen.title!r}, of: {titles}. To read another, give its name."
    return chosen, [note] if len(sheets) > 1 and wanted is None else []
