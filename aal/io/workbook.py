"""Excel workbooks.

python-calamine gives no number formats, so 01234 would lose its zero, and it refuses a sheet with one far cell.
"""

from __future__ import annotations

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import cached_property
from itertools import chain, islice
from typing import IO, Any
from xml.parsers import expat

from aal.errors import AalError, NoRowsError
from aal.io.grid import Grid
from aal.io.keyed import joined
from aal.io.table import Hints, Record, Table, counted, plain
from aal.utils import limits

UNREADABLE = zipfile.BadZipFile, zlib.error, expat.ExpatError, LookupError, OSError, SyntaxError, TypeError, ValueError
ESCAPED = re.compile("_x(00[01][0-9A-Fa-f]|005[Ff]|[Ff]{3}[EeFf])_")
ZERO_PADDED = re.compile(r"0(?:0|\\?[- ])*0")


def read_xlsx(file: IO[bytes], name: str, hints: Hints) -> Table:
    try:
        with zipfile.ZipFile(file) as archive:
            limits.BYTES.check(name, sum(member.file_size for member in archive.infolist()))
            shared = (member.file_size for member in archive.infolist() if "sharedstrings" in member.filename.lower())
            limits.SHEET_TEXTS.check(name, sum(shared))  # openpyxl holds these in memory.
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # About styles that it does not know.
            return _chosen_sheets(file, name, hints)
    except AalError:
        raise
    except UNREADABLE as error:
        raise AalError(f"{name} is not a readable xlsx file ({error}). Save it again, as xlsx or CSV.") from error


class Sheet:
    def __init__(self, file: IO[bytes], cells: Any) -> None:
        self.title, self._file, self._cells = cells.title, file, cells
        self.formats: dict[int, str] = {}
        self.unsolved = 0
        cells.reset_dimensions()  # Some programs record a wrong size.

    @cached_property
    def length(self) -> int:
        return sum(map(any, self._cells.iter_rows(values_only=True)))

    def table(self, name: str, hints: Hints) -> Table:
        hidden, merged = self._layout()
        table = Grid(name, hints, is_sheet=True).table_of(self.records(merged), self.formats, hidden)
        if self.unsolved:
            formulas = counted(self.unsolved, "formula")
            table.notes.append(f"Read {formulas} as text, since the file holds no result for them.")
        style = replace(table.style, is_marked=not all(str(row).isascii() for row in [table.columns, *table.sample]))
        return replace(table, style=style, form=f"the sheet {self.title!r} of a workbook")

    def _layout(self) -> tuple[set[int], dict[int, dict[int, int]]]:
        """Return the hidden columns and, by the line and the column at which cells are merged, their last line.

        openpyxl tells neither unless it holds the whole sheet in memory.
        """
        from openpyxl.utils import range_boundaries

        hidden: set[int] = set()
        merged: dict[int, dict[int, int]] = {}

        def note(tag: str, facts: dict[str, str]) -> None:
            if tag.endswith("col") and facts.get("hidden") in ("1", "true"):
                hidden.update(range(int(facts["min"]) - 1, min(int(facts["max"]), 2**14)))
            elif tag.endswith("mergeCell"):
                left, top, _, bottom = (it or 1 for it in range_boundaries(facts["ref"]))
                merged.setdefault(top, {})[left - 1] = bottom

        (parser := expat.ParserCreate()).StartElementHandler = note
        with self._cells._get_source() as source:
            parser.ParseFile(source)
        return hidden, merged

    def records(self, merged: dict[int, dict[int, int]]) -> Iterator[Record]:
        """Empty rows at the end are no rows at all."""
        last, spans = 0, dict[int, tuple[int, Any]]()
        for line, cells, results in self._rows():
            values = [self._value(column, *both) for column, both in enumerate(zip(cells, results, strict=True))]
            spans |= {at: (end, values[at]) for at, end in merged.get(line, {}).items() if at < len(values)}
            for column, (end, value) in spans.items() if any(it is not None for it in values) else ():
                if line <= end:
                    values += [None] * (column + 1 - len(values))
                    values[column] = value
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


def _chosen_sheets(file: IO[bytes], name: str, hints: Hints) -> Table:
    """Unless one is named, they are the longest one and those with the same columns."""
    every = _workbook(file, data_only=False).worksheets
    if hints.sheet is not None:
        if not (named := [it for it in every if plain(it.title) == plain(str(hints.sheet))]):
            raise AalError(
                f"{name} has no sheet {hints.sheet!r}. Its sheets are: {', '.join(it.title for it in every)}."
            )
        return Sheet(file, named[0]).table(name, hints)
    sheets = [Sheet(file, it) for it in every if it.sheet_state == "visible"]
    longest = max(sheets, key=lambda it: it.length) if len(sheets) != 1 else sheets[0]
    table, alike = longest.table(name, hints), {}
    for sheet in sheets:
        with suppress(NoRowsError):
            other = table if sheet is longest else sheet.table(name, hints)
            if other.has_header and sorted(map(plain, other.columns)) == sorted(map(plain, table.columns)):
                alike[sheet.title] = other
    if len(alike) > 1:
        table = joined(name, alike.items(), hints, "sheet")
    if left := [repr(it.title) for it in every if it.title not in (*alike, longest.title)]:
        why = "are hidden or have other columns"
        table.notes.insert(0, f"Not read, since they {why}: the sheets {', '.join(left)}. To read one, give its name.")
    return table
