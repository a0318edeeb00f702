"""A file's content as rows and columns, whatever its format."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from aal.data.items import is_missing
from aal.errors import AalError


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


@dataclass
class Table:
    name: str
    columns: list[str]
    rows: list[list[Any]]
    """Cells as the file holds them: strings, or in a typed format also numbers, None, lists and dicts."""
    lines: list[int]
    """The line, or row, of the file on which each row starts."""
    has_header: bool = True
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)
    """What was assumed or left out, to tell the user."""
    folder: Path | None = None
    """Where the paths in its cells start."""

    def texts(self, column: int) -> list[str]:
        return [as_text(row[column]) for row in self.rows]

    def place(self, row: int, column: int) -> str:
        return f"{self.name}, line {self.lines[row]}, column {self.columns[column]!r}"

    def find(self, name: str | int) -> int:
        """Return the column with this name, in any letter case, or else with this number, counted from 1."""
        exact = [index for index, column in enumerate(self.columns) if column == str(name)]
        found = exact or [index for index, column in enumerate(self.columns) if plain(column) == plain(str(name))]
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
        rows = [row[:left_out] + row[left_out + 1 :] for row in self.rows]
        return replace(self, columns=self.columns[:left_out] + self.columns[left_out + 1 :], rows=rows)

    def has(self, name: str) -> bool:
        return plain(name) in map(plain, self.columns)

    def named(self, columns: Sequence[int]) -> str:
        more = f" and {len(columns) - 20:,} more" if len(columns) > 20 else ""
        return ", ".join(f"{self.columns[column]!r:.40}" for column in columns[:20]) + more

    def listing(self) -> str:
        more = ", ..." if len(self.columns) > 40 else ""
        return f"Its columns are: {', '.join(f'{name:.40}' for name in self.columns[:40])}{more}."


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


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
