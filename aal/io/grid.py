"""Find the table in a grid of cells: below any title, with or without a header."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from statistics import median
from typing import Any

import numpy as np

from aal.errors import AalError, NoRowsError
from aal.io.names import KNOWN_NAMES
from aal.io.numbers import MARKS, is_blank, is_number, parse
from aal.io.roles import DATE
from aal.io.table import Hints, Record, Style, Table, as_text, counted, gathered, plain
from aal.utils import limits
from aal.utils.spool import size_of, spooled

SAMPLE, SAMPLE_SIZE = 200, 20_000_000
MOST_TITLE_ROWS, MOST_COLUMNS = 20, 2_000
SURE = 3  # The evidence for a header that a known name gives.
TOTAL = re.compile(
    r"(grand )?(totals?|totale|totaal|sum|summe|gesamt|итого|合计|合計)( général| rows)?:?( ?\d+( rows)?)?"
    r"|\(\d+ rows?( affected)?\)"  # From a database's shell.
)
RULE = re.compile(r"\s*(:?-{3,}+:?+\s*+)++")  # Under the header, in Markdown or from a database's shell.


class Grid:
    """Reads its records once. In a sheet, a row ends at its last filled cell, wherever that is."""

    def __init__(self, name: str, hints: Hints, is_sheet: bool = False, fills_up: bool = True) -> None:
        """With `fills_up`, a row under a header may leave off its last cells."""
        self.name, self.hints, self.is_sheet, self.fills_up = name, hints, is_sheet, fills_up
        self._header: list[str] = []
        self._used: set[int] = set()
        self._widths: set[int] = set()
        self._empty = self._repeats = self._short = self._first_short = 0

    def table_of(
        self, records: Iterable[Record], formats: Mapping[int, str] | None = None, hidden: Container[int] = ()
    ) -> Table:
        """`formats` has those of the grid's columns, once the records have been read."""
        first, records = _peeked(records, 10 * SAMPLE)
        one_column = all(len(cells) <= 1 for _, cells in first)
        start, records = _peeked(self._filled_records(records, one_column), SAMPLE + MOST_TITLE_ROWS)
        if not start:
            raise NoRowsError(f"{self.name} is empty.")
        width = max(len(cells) for _, cells in start) * self.is_sheet
        position = _header_position([(line, _padded(cells, width)) for line, cells in start], self.hints)
        names = None if position is None else start[position][1]
        if position is None or names is None:
            self._header = [""] * Counter(len(cells) for _, cells in start).most_common(1)[0][0]
        else:
            below = [cells for _, cells in start[position + 1 :]]
            is_ruled = len(below) > 1 and len(names) > 1 and bool(RULE.fullmatch(" ".join(map(as_text, below[0]))))
            self._header = [""] * (not self.is_sheet and _lacks_row_numbers(names, below))
            self._header += [as_text(cell).strip() for cell in names]
            records = islice(records, position + 1 + is_ruled, None)
        limits.COLUMNS.check(self.name, len(self._header))
        rows, lines = gathered(self.name, self._body(records, names, one_column), self.hints)

        used = sorted(self._used)
        if self._widths != {len(used)} or used != list(range(len(used))):
            gap = None if self.is_sheet else ""
            rows = spooled([cells[column] if column < len(cells) else gap for column in used] for cells in rows)
        titles = dict(enumerate(self._header))
        columns = [titles.get(column) or f"column_{place + 1}" for place, column in enumerate(used)]
        shown = {name: formats[at] for name, at in zip(columns, used, strict=True) if formats and at in formats}
        notes = self._notes(position, start[position or 0][0])
        if names and not self.hints.header and _header_evidence(names, rows[:SAMPLE], _known(self.hints)) < SURE:
            notes.append(
                f"Took the first row as the header: {', '.join(columns)!r:.80}. If it is an item: --no-header."
            )
        style = Style(formats=shown, hidden=[name for name, at in zip(columns, used, strict=True) if at in hidden])
        return _without_totals(Table(self.name, columns, rows, lines, names is not None, style, notes))

    def _filled_records(self, records: Iterable[Record], one_column: bool) -> Iterator[Record]:
        for record in records:
            # In a file of one column, an empty cell is an empty document.
            if any(map(_holds_something, record[1])) or (one_column and record[1] == [""]):
                yield record
            else:
                self._empty += 1

    def _body(self, records: Iterable[Record], names: list[Any] | None, one_column: bool) -> Iterator[Record]:
        width = len(self._header)
        self._used = {column for column, title in enumerate(self._header) if title}
        needed = max(self._used, default=width - 1) + 1
        for line, cells in records:
            if cells == names and not one_column:
                self._repeats += 1
                continue
            if len(cells) != width and not self.is_sheet:
                self._check_width(line, cells, needed, names is not None)
            if len(self._used) < width or len(cells) > width:
                self._used.update(at for at, it in enumerate(cells) if at not in self._used and _holds_something(it))
            self._widths.add(len(cells))
            yield line, cells

    def _check_width(self, line: int, cells: list[Any], needed: int, has_header: bool) -> None:
        if _filled(cells[len(self._header) :]) or (len(cells) < needed and not (has_header and self.fills_up)):
            raise AalError(
                f"{self.name}, line {line}, has {counted(len(cells), 'cell')} where {len(self._header)} are expected. "
                "Mend that row. A cell that holds the separator or a line break needs double quotes around it."
            )
        if len(cells) < needed:
            self._short, self._first_short = self._short + 1, self._first_short or line

    def _notes(self, position: int | None, line: int) -> list[str]:
        notes = {
            f"Skipped {counted(self._empty, 'empty row')}.": self._empty,
            "There is no header row, so the columns are numbered from 1. If there is one, say so.": position is None,
            f"Skipped {counted(position or 0, 'row')} above the header on line {line}.": position,
            f"Skipped {counted(self._repeats, 'row')} that repeat the header.": self._repeats,
            f"Took the missing last cells of {counted(self._short, 'row')} as empty, first on line "
            f"{self._first_short}. If that is a line break in a cell, put double quotes around the cell.": self._short,
        }
        return [note for note, applies in notes.items() if applies]


def _peeked(records: Iterable[Record], count: int) -> tuple[list[Record], Iterator[Record]]:
    """Return the first records, and all of them."""
    records, first, size = iter(records), [], 0
    for record in islice(records, count):
        first.append(record)
        if (size := size + size_of(record[1])) > SAMPLE_SIZE and len(first) > 1:
            break
    return first, chain(first, records)


def _padded(cells: list[Any], width: int) -> list[Any]:
    return cells + [None] * (width - len(cells))


def _lacks_row_numbers(names: list[Any], below: Sequence[list[Any]]) -> bool:
    """R's write.table gives them no name, so its header is one cell short."""
    numbered = {cells[0] for cells in below if len(cells) == len(names) + 1 and as_text(cells[0]).isdecimal()}
    return len(numbered) == len(below) > 2 and any(_holds_something(cells[-1]) for cells in below)


def _known(hints: Hints) -> set[str]:
    return KNOWN_NAMES | set(map(plain, hints.names))


def _without_totals(table: Table) -> Table:
    """A footer may follow them."""
    for row in reversed(range(max(2, len(table.rows) - 3), len(table.rows))):
        if _holds_totals(table, row):
            table.notes.append(f"Skipped the row of totals on line {table.lines[row]}.")
            return table.only([place != row for place in range(len(table.rows))])
    return table


def _holds_totals(table: Table, row: int) -> bool:
    """It does if it says so and holds nothing else but numbers, or if it holds only sums."""
    cells = {at: cell for at, cell in enumerate(table.rows[row]) if _holds_something(cell)}
    figures = {at: cell for at, cell in cells.items() if is_number(cell) or as_text(cell).startswith("=")}
    words = [plain(as_text(cell)[:50]) for at, cell in cells.items() if at not in figures]
    says_so = len(words) == 1 and bool(TOTAL.fullmatch(words[0])) and len(table.columns) > 1
    if not (says_so or (figures and not words and len(cells) < len(table.columns))):
        return False
    # Where the numbers are labels, "total" may be what somebody wrote.
    recurs = [sum(other[at] == cell for other in table.sample) > 1 for at, cell in figures.items()]
    sums = (_is_the_sum(table, row, column) for column in figures)
    return (not figures or not all(recurs) or any(sums)) if says_so else not any(recurs) and all(sums)


def _is_the_sum(table: Table, row: int, column: int) -> bool:
    readings = ([parse(cell, mark) or 0 for cell in table.cells(column)] for mark in MARKS)
    return any(np.isclose(np.nansum(numbers[:row]), numbers[row], rtol=1e-4) and numbers[row] for numbers in readings)


def _header_position(records: Sequence[Record], hints: Hints) -> int | None:
    """A row is a title only if it is sparser than the table and a header follows it."""
    if hints.header is False:
        return None
    rows = [cells for _, cells in records]
    known = _known(hints)
    usual = Counter(map(len, rows[::-1])).most_common(1)[0][0]
    widest = max(map(_filled, rows))
    candidates = []
    for position, cells in enumerate(rows[:MOST_TITLE_ROWS]):
        candidates.append(position)
        if len(cells) >= usual and _filled(cells) > widest / 2:
            break
    for position in reversed(candidates):
        if _header_evidence(rows[position], rows[position + 1 :], known) > 0:
            return position
    return 0 if hints.header or _header_evidence(rows[0], rows[1:], known) == 0 else None


def _header_evidence(cells: list[Any], below: Sequence[list[Any]], known: set[str]) -> int:
    """Count the columns in which the cell is unlike those below it, less those in which it is like them."""
    if len(cells) > 2 and [as_text(cell) for cell in cells] == [str(number) for number in range(len(cells))]:
        return 1  # As pandas names columns.
    evidence = 0
    for column, cell in enumerate(cells[:MOST_COLUMNS]):
        text = plain(as_text(cell)[:500])
        others = [plain(as_text(row[column])[:500]) for row in below if column < len(row) and not is_blank(row[column])]
        if text in known and others.count(text) < 2:
            evidence += SURE
        elif not others or is_blank(cell):
            continue
        elif others.count(text) > 1:
            evidence -= 2
        elif sum(map(is_number, others)) > 0.8 * len(others):
            evidence += -1 if is_number(cell) else 1
        elif len(others) > 1 and all(map(_is_date, others)):
            # A form's questions may be as long as the answers to them, but no row of answers has a word for its date.
            evidence += -1 if _is_date(text) else len(cells)
        elif text.endswith("?") and sum(other.endswith("?") for other in others) < len(others) / 20:
            evidence += len(cells) > 1 and len(set(others)) <= len(others) / 2
        elif text in others or len(text.split()) > 6 or text.endswith((".", "!", "。")):
            evidence -= 1
        elif len(set(others)) <= len(others) / 2:
            evidence += 1
        elif (length := median(map(len, others))) > 20:
            evidence += 1 if len(text) < length / 2 else -1
    return evidence


def _is_date(text: str) -> bool:
    return bool((found := DATE.match(text)) and found[1])


def _holds_something(cell: Any) -> bool:
    return bool(cell and not cell.isspace()) if isinstance(cell, str) else bool(as_text(cell))


def _filled(cells: Sequence[Any]) -> int:
    return sum(map(_holds_something, cells))
