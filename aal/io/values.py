"""From the columns that hold the items to their values."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from aal.errors import AalError
from aal.io.duplicates import find_duplicates, merged_texts
from aal.io.names import PHOTO
from aal.io.numbers import read_numbers
from aal.io.papers import Papers, papers_in
from aal.io.roles import date_in, date_order, puts_day_first, role_of
from aal.io.table import Table, as_text, counted, tidy_text
from aal.items.base import ItemSet
from aal.items.kinds import KINDS
from aal.items.pictures import usable
from aal.items.values import MAX_DOCUMENT_CHARACTERS
from aal.records import NO_PHOTO, Array, Items, Kind, MixedRow
from aal.utils import limits
from aal.utils.spool import Spool, size_of

ROLES = {"number": "numbers", "category": "categories", "date": "dates", "text": "text"}


@dataclass(frozen=True)
class Joined:
    """A row's document. A large workspace stores only the columns, so what this gives must never change."""

    columns: list[int]
    tidies: bool = True

    def __call__(self, row: list[Any]) -> str:
        parts = [tidy_text(row[it]) if self.tidies else as_text(row[it]).strip() for it in self.columns]
        return "\n\n".join(filter(None, parts)).replace("\r\n", "\n").replace("\u00a0", " ")


@dataclass(frozen=True)
class Reading:
    """How a table's items are read. It is settled on the whole table, and then holds for any part of it."""

    kind: Kind
    columns: list[int]
    names: list[str]
    marks: dict[int, str]
    """The decimal mark of each column that holds numbers."""
    day_first: dict[int, bool] = field(default_factory=dict)
    """Of the columns of dates that are to be spelled out, since a model may have learned from another order."""

    def items(self, table: Table) -> ItemSet:
        items = KINDS[self.kind](self.values(table), self.names if table.has_header else [])
        self.describe(table)
        if self.kind == "text":
            self._check_lengths(table, items.characters)
            if papers := papers_in(table, self.names):
                items = _each_paper_once(papers, items)
            _note_empty_and_repeated(table, items, "paper" if papers else "document")
        return items

    def values(self, table: Table) -> Items:
        if self.kind == "text":
            return self._documents(table)
        if self.kind == "photo":
            return photos(table, self.columns[0])
        if self.kind == "table":
            return read_numbers(table, self.columns, [self.marks[column] for column in self.columns])
        rows: list[MixedRow] = []
        size = 0
        for part in table.parts():
            rows += (more := self._mixed_rows(part))
            limits.MIXED_CHARACTERS.check(table.name, size := size + size_of(more))
        return rows

    def describe(self, table: Table) -> None:
        if self.kind == "text":
            table.notes.append(f"The text is in {' and '.join(repr(table.columns[it]) for it in self.columns)}.")
        elif self.kind == "table":
            count = counted(len(self.columns), "number")
            table.notes.append(f"The items are rows of {count}: {table.named(self.columns)}.")
        elif self.kind == "mixed":
            cells = {it: [tidy_text(row[it]) or None for row in table.sample] for it in self.columns}
            roles = {it: "number" if it in self.marks else role_of(cells[it]) for it in self.columns}
            groups = {noun: [it for it in self.columns if roles[it] == role] for role, noun in ROLES.items()}
            listing = "; ".join(f"{noun} in {table.named(group)}" for noun, group in groups.items() if group)
            table.notes.append(f"The items are rows with {listing}.")
            for column in groups["dates"]:
                if date_order(table.cells(column)) == "either":
                    first = "day" if puts_day_first(table.cells(column)) else "month"
                    table.notes.append(
                        f"No date in {table.columns[column]!r} shows whether the day or the month comes first. A new "
                        f"model takes the {first}. If that is wrong, write them as 2024-12-31."
                    )

    def _documents(self, table: Table) -> Any:
        if isinstance(table.rows, Spool):
            return Spool(table.rows.blocks, view=Joined(self.columns))
        texts = list(map(Joined(self.columns), table.rows))
        self._check_lengths(table, np.fromiter(map(len, texts), np.int64))
        return texts

    def _check_lengths(self, table: Table, lengths: Array) -> None:
        for row in np.flatnonzero(lengths > MAX_DOCUMENT_CHARACTERS)[:1].tolist():
            raise AalError(
                f"{table.place(row, self.columns[0])} has {lengths[row]:,} characters, and the limit is "
                f"{MAX_DOCUMENT_CHARACTERS:,}. Split or shorten it."
            )

    def _mixed_rows(self, table: Table) -> list[MixedRow]:
        cells: dict[int, list] = {it: [tidy_text(cell) or None for cell in table.cells(it)] for it in self.columns}
        for column, day_first in self.day_first.items():
            dates = {cell: str(date_in(cell, day_first) or cell) for cell in set(cells[column]) - {None}}
            cells[column] = list(map(dates.get, cells[column]))
        numbers = read_numbers(table, list(self.marks), list(self.marks.values()))
        for column, values in zip(self.marks, numbers.T.tolist(), strict=True):
            cells[column] = [None if math.isnan(value) else value for value in values]
        return [dict(zip(self.names, row, strict=True)) for row in zip(*cells.values(), strict=True)]


def check_size(table: Table, kind: Kind, columns: int) -> None:
    """Rows that are learned from are held in memory."""
    if limit := {"table": limits.NUMBERS, "mixed": limits.MIXED_CELLS}.get(kind):
        limit.check(table.name, len(table.rows) * columns)


def _each_paper_once(papers: Papers, items: ItemSet) -> ItemSet:
    found = find_duplicates(papers)
    if found.doubtful:
        pairs = counted(len(found.doubtful), "pair")
        papers.table.notes.append(f"Found {pairs} of records that may be one paper. The page's Review lists them.")
    texts = merged_texts(items.values, papers, found)  # type: ignore[arg-type]
    return items if texts is items.values else type(items)(texts, items.columns)


def _note_empty_and_repeated(table: Table, items: ItemSet, noun: str) -> None:
    if empty := np.count_nonzero(items.words == 0):
        table.notes.append(f"Found {counted(int(empty), 'empty document')}. Those are never asked about.")
    if copies := len(items) - empty - np.count_nonzero(items.askable):
        fate = "Identical ones share one answer." if noun == "document" else "Each is read once, in its fullest form."
        table.notes.append(f"Found {counted(int(copies), f'repeated {noun}')}. {fate}")


def photos(table: Table, column: int) -> list[Path]:
    cells = [text.strip() for text in table.texts(column)]
    paths = [path_in(table, cell) if cell else NO_PHOTO for cell in cells]
    if table.has(PHOTO):
        wholes = map(Path, table.texts(table.find(PHOTO)))
        paths = [whole if whole.is_file() else path for path, whole in zip(paths, wholes, strict=True)]
    paths, notes = usable(paths)
    if set(paths) == {NO_PHOTO}:
        raise AalError(
            f"None of the photos in {table.name} can be used. {' '.join(notes)} A path starts at the folder that "
            f"{table.name} is in, unless it is a whole one."
        )
    table.notes += [f"The items are the photos that {table.columns[column]!r} names.", *notes]
    if empty := cells.count(""):
        table.notes.append(f"Found {counted(empty, 'row')} without a photo. Those are never asked about.")
    return paths


def whole_paths(table: Table, column: int, paths: Sequence[Path], out: Path) -> dict[str, list]:
    """Return a column that leads to the photos, unless their own does so from where the output will be."""
    moved = replace(table, folder=out.absolute().parent)
    pairs = zip((path_in(moved, cell.strip()) for cell in table.texts(column)), paths, strict=True)
    is_needed = table.has(PHOTO) or any(path.is_file() and cell.resolve() != path.resolve() for cell, path in pairs)
    return {PHOTO: [None if path == NO_PHOTO else str(path) for path in paths]} if is_needed else {}


def path_in(table: Table, cell: str) -> Path:
    return (table.folder or Path.cwd()) / (Path.home() / cell[2:] if cell.startswith("~/") else cell)
