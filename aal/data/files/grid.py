"""Find the table in a grid of cells: below any title, with or without a header."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import Any

from aal.data.files.names import KNOWN_NAMES
from aal.data.files.numbers import is_blank, is_number
from aal.data.files.table import Hints, Table, as_text, counted, plain
from aal.errors import AalError

Record = tuple[int, list[Any]]
"""The line on which a row starts, and its cells."""

SAMPLE = 200
MOST_TITLE_ROWS = 20


def table_of(name: str, records: Sequence[Record], hints: Hints, notes: list[str]) -> Table:
    one_column = all(len(cells) <= 1 for _, cells in records)
    # In a file of one column, an empty cell is an empty document.
    kept = [record for record in records if _filled(record[1]) or (one_column and record[1] == [""])]
    if not kept:
        raise AalError(f"{name} is empty.")
    if len(kept) < len(records):
        notes.append(f"Skipped {counted(len(records) - len(kept), 'empty row')}.")
    start = _header_position(kept, hints)
    if start is None:
        notes.append("There is no header row, so the columns are numbered from 1. If there is one, say so.")
        header = [""] * Counter(len(cells) for _, cells in kept).most_common(1)[0][0]
    else:
        if start:
            notes.append(f"Skipped {counted(start, 'row')} above the header on line {kept[start][0]}.")
        names, body = kept[start][1], kept[start + 1 :]
        header = [as_text(cell).strip() for cell in names]
        kept = [record for record in body if one_column or record[1] != names]
        if len(kept) < len(body):
            notes.append(f"Skipped {counted(len(body) - len(kept), 'row')} that repeat the header.")
    used = [column for column, title in enumerate(header) if title or _any_in(kept, column)]
    for line, cells in kept:
        if len(cells) <= used[-1] or _filled(cells[len(header) :]):
            raise AalError(
                f"{name}, line {line}, has {counted(len(cells), 'cell')} where {len(header)} are expected. "
                "Mend that row. A cell that holds the separator or a line break needs double quotes around it."
            )
    rows = [[cells[column] for column in used] for _, cells in kept]
    columns = [header[column] or f"column_{place + 1}" for place, column in enumerate(used)]
    return Table(name, columns, rows, [line for line, _ in kept], start is not None, notes=notes)


def _header_position(records: Sequence[Record], hints: Hints) -> int | None:
    """A row is a title only if it is sparser than the table and a header follows it."""
    if hints.header is False:
        return None
    rows = [cells for _, cells in records[: SAMPLE + MOST_TITLE_ROWS]]
    known = KNOWN_NAMES | set(map(plain, hints.names))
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


def _header_evidence(cells: list[Any], below: list[list[Any]], known: set[str]) -> int:
    """Count the columns in which the cell is unlike those below it, less those in which it is like them."""
    if len(cells) > 2 and [as_text(cell) for cell in cells] == [str(number) for number in range(len(cells))]:
        return 1  # As pandas names columns.
    evidence = 0
    for column, cell in enumerate(cells):
        text = plain(as_text(cell))
        others = [plain(as_text(row[column])[:500]) for row in below if column < len(row) and not is_blank(row[column])]
        if text in known and others.count(text) < 2:
            evidence += 3
        elif not others or is_blank(cell):
            continue
        elif sum(map(is_number, others)) > 0.8 * len(others):
            evidence += -1 if is_number(cell) else 1
        elif text in others or len(text.split()) > 6 or text.endswith((".", "!", "。")):
            evidence -= 1
        elif len(set(others)) <= len(others) / 2:
            evidence += 1
        elif (length := median(map(len, others))) > 20:
            evidence += 1 if len(text) < length / 2 else -1
    return evidence


def _filled(cells: Sequence[Any]) -> int:
    return sum(bool(as_text(cell).strip()) for cell in cells)


def _any_in(records: Sequence[Record], column: int) -> bool:
    return any(_filled(cells[column : column + 1]) for _, cells in records)
