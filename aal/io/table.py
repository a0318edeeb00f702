"""A file's content as rows and columns, whatever its format."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

from aal.errors import AalError
from aal.io.names import RIS_RECORD
from aal.items.values import is_missing
from aal.utils import limits
from aal.utils.spool import Spooler, batches, handfuls, spooled, spread

NULLS = {"NA", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "(null)", "[NULL]", "\\N"}
NULLS |= {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"}
NULLS |= {"#NV", "#N/D", "#N/B", "#Н/Д", "#WERT!", "#VALEUR!", "#¡VALOR!", "#BEZUG!", "#¡REF!"}  # In other languages.
"""How R, pandas, databases and spreadsheets write a cell that holds nothing."""
SPEAKER, SAID = ("role", "from", "speaker", "author", "sender"), ("content", "text", "value", "message")

Record = tuple[int, list[Any]]
"""The line on which a row starts, and its cells."""


@dataclass(frozen=True)
class Hints:
    """What a user may say about a file. What is None is worked out from the file."""

    header: bool | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    names: tuple[str, ...] = ()
    """Columns that the user expects, which help to find the header."""
    of_documents: bool = False
    """Whether the items are known to be documents, so that a file with no suffix may hold one a line."""
    any_size: bool = False
    """Whether the rows will be taken a few at a time, so that their number needs no limit."""


@dataclass(frozen=True)
class Style:
    """What it takes to write a table as it came."""

    delimiter: str = ","
    decimal: str = "."
    is_marked: bool = False
    """Whether it is for a spreadsheet that takes UTF-8 only after a byte order mark."""
    formats: dict[str, str] = field(default_factory=dict)
    """By column, how a workbook showed its numbers or dates. A date's cell holds ISO text."""
    derived: dict[str, str] = field(default_factory=dict)
    """For each column that is a path into nested values, the column that holds them."""
    is_ris: bool = False
    hidden: Sequence[str] = ()
    """The columns that a workbook hides."""


@dataclass
class Table:
    name: str
    columns: list[str]
    rows: Sequence[list[Any]]
    """Cells as the file holds them: strings, or in a typed format also numbers, None, lists and dicts.

    Those of a large file are on disk, so go through them as seldom as can be.
    """
    lines: Sequence[int]
    """The line, or row, of the file on which each row starts."""
    has_header: bool = True
    style: Style = field(default_factory=Style)
    notes: list[str] = field(default_factory=list)
    """What was assumed or left out, to tell the user."""
    folder: Path | None = None
    """Where the paths in its cells start."""
    form: str = ""
    """The format and the encoding, in words."""
    class_names: dict[str, list[str]] = field(default_factory=dict)
    """By column, what the file itself says that its numbers stand for."""

    @cached_property
    def sample(self) -> list[list[Any]]:
        return spread(self.rows)

    def cells(self, column: int) -> Iterator[Any]:
        return (row[column] for row in self.rows)

    def texts(self, column: int) -> list[str]:
        return [as_text(row[column]) for row in self.rows]

    def parts(self) -> Iterator[Table]:
        start = 0
        for rows in batches(self.rows):
            yield replace(self, rows=rows, lines=self.lines[start : start + len(rows)])
            start += len(rows)

    def place(self, row: int, column: int) -> str:
        return f"{self.name}, line {self.lines[row]}, column {self.columns[column]!r}"

    def find(self, name: str | int) -> int:
        """Return the column with this name, in any letter case, or else with this number, counted from 1."""
        found = self._places.get((True, str(name))) or self._places.get((False, plain(str(name))), [])
        if len(found) > 1:
            numbers = " or ".join(str(index + 1) for index in found)
            raise AalError(f"{self.name} has several columns called {name!r}. Choose one by its number: {numbers}.")
        if not found and str(name).isdecimal() and 1 <= int(name) <= len(self.columns):
            return int(name) - 1
        if not found:
            raise AalError(f"{self.name} has no column {name!r}. {self.listing()}")
        return found[0]

    def without(self, left_out: int) -> Table:
        """The notes stay shared."""
        rows = spooled(row[:left_out] + row[left_out + 1 :] for row in self.rows)
        return replace(self, columns=self.columns[:left_out] + self.columns[left_out + 1 :], rows=rows)

    def only(self, is_kept: Sequence[bool]) -> Table:
        return replace(self, rows=spooled(compress(self.rows, is_kept)), lines=spooled(compress(self.lines, is_kept)))

    def has(self, name: str) -> bool:
        return (False, plain(name)) in self._places

    def named(self, columns: Sequence[int]) -> str:
        more = f" and {len(columns) - 20:,} more" if len(columns) > 20 else ""
        return ", ".join(f"{self.columns[column][:60]!r}" for column in columns[:20]) + more

    def listing(self) -> str:
        names = [name for name in self.columns if name != RIS_RECORD]
        return f"Its columns are: {', '.join(f'{name:.60}' for name in names[:40])}{', ...' * (len(names) > 40)}."

    @cached_property
    def _places(self) -> dict[tuple[bool, str], list[int]]:
        """By whether the spelling is exact, and the name."""
        places: dict[tuple[bool, str], list[int]] = {}
        for place, name in enumerate(self.columns):
            for key in ((True, name), (False, plain(name))):
                places.setdefault(key, []).append(place)
        return places


def gathered(name: str, records: Iterable[Record], hints: Hints) -> tuple[Sequence[list[Any]], Sequence[int]]:
    """Return the rows and their lines."""
    rows, lines, count, most = Spooler(), Spooler(), 0, limits.ROWS.allowed
    for handful in handfuls(records):
        starts, cells = map(list, zip(*handful, strict=True))
        rows.extend(cells)
        lines.extend(starts)
        if (count := count + len(cells)) > most and not hints.any_size:
            limits.ROWS.check(name, count)
    return rows.finished(), lines.finished()


def plain(text: str) -> str:
    """Return the form in which two spellings of one name are equal.

    >>> plain(" Not  Spam "), plain("007")
    ('not spam', '007')
    """
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "").casefold().split())


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if is_missing(cell):
        return ""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    return json.dumps(cell, ensure_ascii=False, default=str) if isinstance(cell, list | dict | bool) else str(cell)


def tidy_text(cell: Any) -> str:
    """Return what a cell says. A chat program may keep a message in pieces, and a conversation in turns.

    >>> tidy_text(" NA"), tidy_text(["see ", {"type": "link", "text": "the help"}])
    ('', 'see the help')
    >>> tidy_text([{"role": "user", "content": "Hello"}])
    'user: Hello'
    """
    if isinstance(cell, str) and cell.startswith(('["', '[{"')) and '{"' in cell:  # It has been through a CSV file.
        with suppress(ValueError, RecursionError):
            return said if (said := tidy_text(pieces := json.loads(cell))) != as_text(pieces) else cell.strip()
    if isinstance(cell, list):
        if None not in (turns := list(map(_turn, cell))):
            return "\n".join(filter(None, turns))
        pieces = [it.get("text", "" if "type" in it else None) if isinstance(it, dict) else it for it in cell]
        if all(isinstance(piece, str) for piece in pieces):
            is_spaced = any(piece != piece.strip() for piece in pieces) or len(set(map(type, cell))) > 1
            return ("" if is_spaced else " ").join(filter(None, pieces)).strip()
    return "" if (text := as_text(cell).strip()) in NULLS else text


def _turn(piece: Any) -> str | None:
    who, what = ([piece[key] for key in keys if isinstance(piece, dict) and key in piece] for keys in (SPEAKER, SAID))
    return (said := tidy_text(what[0])) and f"{as_text(who[0])}: {said}" if who and what else None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
