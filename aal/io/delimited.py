"""CSV and its relatives.

pyarrow's reader lets an unclosed quote in the last column swallow the rest of the file, and counts rows, not lines.
"""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from aal.errors import AalError
from aal.io.content import Content
from aal.io.formulas import as_it_was
from aal.io.grid import MOST_TITLE_ROWS, SAMPLE, Grid
from aal.io.names import KNOWN_NAMES
from aal.io.table import Hints, Record, Style, Table, plain
from aal.utils import limits

DELIMITERS = ("\t", ";", ",", "|")  # In a tie the earlier wins: commas also occur inside numbers and prose.
IN_WORDS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
QUOTES_SOUGHT = 100_000  # In so many characters.
EXCELS_HINT = re.compile(r'"?sep=(.)"?(?=[\r\n])')
FENCE = re.compile(r"```\w*")  # Around a table that was copied from a chat.
DECIMAL = re.compile(r"-?\d+([.,])(\d{1,2}|\d{4,})")


class Dialect(NamedTuple):
    options: dict[str, Any]
    note: str = ""
    """What is unusual about it."""


def read_delimited(content: Content, hints: Hints) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), min(limits.RECORD.allowed, 2**31 - 1)))
    delimiter = "\t" if hints.delimiter in ("tab", r"\t") else hints.delimiter
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise AalError(f"The delimiter must be one character, or tab, not {delimiter!r}.")
    start, skip = content.start, 0
    if declared := EXCELS_HINT.match(start):
        delimiter, start, skip = delimiter or declared[1], start[declared.end() :], 1
    usual = "\t" if content.suffix in (".tsv", ".tab", ".txt") else ","
    delimiter = delimiter or _likeliest_delimiter(start, usual, hints)
    if not hints.any_size and content.count(b"\n") > (most := limits.ROWS.allowed):  # Counting is quicker than keeping.
        rows = filter(any, csv.reader(content.lines(), delimiter=delimiter))
        with suppress(csv.Error):
            limits.ROWS.check(content.name, sum(1 for _ in islice(rows, MOST_TITLE_ROWS, MOST_TITLE_ROWS + most + 1)))
    errors: list[AalError] = []
    found: Table | None = None
    line = 0
    for options, note in _dialects(start, delimiter):
        lines = islice(content.lines(), skip, None)
        records = _unprotected(_records(lines, content.name, skip, delimiter=delimiter, **options))
        if options.get("quoting") == csv.QUOTE_NONE and delimiter != "\t" and found is None:
            break
        try:
            # A row that ends early would hide that an unusual dialect is the wrong one.
            table = Grid(content.name, hints, fills_up=not (note and (errors or found))).table_of(records)
        except AalError as error:
            errors.append(error)
            continue
        table.notes += [note] if note else []
        if found is None or options.get("quoting") == csv.QUOTE_NONE:
            found = table
        if (line := content.count(b'"') and _line_of_rows_in_a_cell(found, delimiter)) == 0:
            break
    if found is None:
        raise errors[0]
    if line:
        found.notes.append(f"Warning: the quotes on line {line} make one cell of what look like several rows.")
    between = f" with {IN_WORDS.get(delimiter, repr(delimiter))} between its cells" * (len(found.columns) > 1)
    return replace(found, style=_style(content, found, delimiter, hints), form=f"a table{between}")


def _line_of_rows_in_a_cell(table: Table, delimiter: str) -> int:
    """Return where a stray quote seems to have paired up with one in a later row, or 0.

    A tab is rare inside a cell. A comma is not, so there a line must end in a label that other rows have.
    """
    endings = Counter(row[-1] for row in table.sample if len(row) > 1)
    for line, row in () if table.has("aal_prediction") else zip(table.lines, table.rows, strict=True):
        for cell in (cell for cell in row if "\n" in cell and delimiter in cell and '"' not in cell):
            ending = cell.splitlines()[0].rpartition(delimiter)
            if delimiter == "\t" or (ending[1] and ending[2] and endings[ending[2]] > 1):
                return line
    return 0


def _dialects(start: str, delimiter: str) -> list[Dialect]:
    """Return those that the text gives reason to try, the likeliest first."""
    dialects = [Dialect({})]
    if f'{delimiter} "' in start:
        dialects.insert(0 if _is_padded(start, delimiter) else 1, Dialect({"skipinitialspace": True}))
    if quoted := _in_single_quotes(start, delimiter):
        is_common = len(quoted) > 2 and 3 * sum(map(len, quoted)) > len(start[:QUOTES_SOUGHT])
        is_usual = is_common and not re.search(f'(?m)(^|{re.escape(delimiter)})"', start)
        single = Dialect({"quotechar": "'"}, "Read with single quotes around its cells.")
        dialects.insert(0 if is_usual else len(dialects), single)
    if '\\"' in start:
        dialects.append(Dialect({"escapechar": "\\"}, "Read with a backslash before the quotes in its cells."))
    # Many programs write tab-separated files in which a quote is an ordinary character.
    note = "Read with quotes as ordinary characters, since they do not pair up."
    return [*dialects, Dialect({"quoting": csv.QUOTE_NONE}, note)]


def _in_single_quotes(start: str, delimiter: str) -> list[str]:
    edge = re.escape(delimiter)
    return re.findall(rf"(?m)(?:^|(?<={edge}))'(?:[^']|'')*+'(?={edge}|\r|$)", start[:QUOTES_SOUGHT])


def _records(
    lines: Iterable[str], name: str, skipped: int = 0, strict: bool = True, **dialect: Any
) -> Iterator[Record]:
    reader = csv.reader(lines, strict=strict, **dialect)
    line = skipped + 1
    try:
        for cells in reader:
            yield line, [] if len(cells) == 1 and FENCE.fullmatch(cells[0]) else cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise AalError(
            f"{name}, line {line}, has a quote that is not closed, or has text after its closing quote. "
            'Mend that row. Inside a quoted cell, write a quote twice: "".'
        ) from error


def _unprotected(records: Iterator[Record]) -> Iterator[Record]:
    """In a file that aal wrote, take off the apostrophes that it put before formulas."""
    first = list(islice(records, 1))
    if not any({"aal_label", "aal_prediction"} & set(cells) for _, cells in first):
        return chain(first, records)
    return ((line, list(map(as_it_was, cells))) for line, cells in chain(first, records))


def _likeliest_delimiter(start: str, usual: str, hints: Hints) -> str:
    """Return the one that gives a header with known names, or else the most rows of one width.

    CleverCSV knows no names, so it splits a single column of text at its semicolons.
    """
    known = KNOWN_NAMES | set(map(plain, hints.names))

    def merit(delimiter: str, quote: str) -> tuple[bool, bool, float]:
        rows: list[list[str]] = []
        with suppress(AalError):
            records = _records(io.StringIO(start, newline=""), "", strict=False, delimiter=delimiter, quotechar=quote)
            rows.extend(cells for _, cells in islice(records, SAMPLE) if cells)
        if not rows:
            return False, False, 0.0
        width, count = Counter(map(len, rows)).most_common(1)[0]
        has_names = any(plain(cell) in known for cell in rows[0]) and (len(rows[0]) > 1 or delimiter == usual)
        return has_names, width > 1, count / len(rows) if width > 1 or has_names else float(delimiter == usual)

    def best_merit(delimiter: str) -> tuple[bool, bool, float]:
        return max(merit(delimiter, quote) for quote in ("\"'" if _in_single_quotes(start, delimiter) else '"'))

    return max(DELIMITERS, key=best_merit)


def _is_padded(text: str, delimiter: str) -> bool:
    first_line = text[:10_000].lstrip().splitlines()[0]
    return 0 < first_line.count(delimiter) == first_line.count(f"{delimiter} ") and '"' in first_line


def _style(content: Content, table: Table, delimiter: str, hints: Hints) -> Style:
    marks = {found[1] for row in table.sample[:SAMPLE] for cell in row if (found := DECIMAL.fullmatch(cell))}
    is_marked = content.begins_with(b"\xef\xbb\xbf") or not re.fullmatch("utf[-_]?8|ascii", content.encoding.lower())
    # A spreadsheet writes semicolons where the comma marks decimals.
    has_commas = (marks == {","} and delimiter != ",") or (not marks and delimiter == ";" and is_marked)
    decimal = hints.decimal or ("," if has_commas else ".")
    is_tsv = delimiter == "\t" and content.suffix != ".csv"
    return Style("," if is_tsv else delimiter, "." if is_tsv else decimal, is_marked)
