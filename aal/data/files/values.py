"""From the columns that hold the items to their values. Each step leaves a note on what it found."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from pathlib import Path

from aal.data.files.numbers import read_numbers
from aal.data.files.table import Table, counted
from aal.data.items import MAX_DOCUMENT_CHARACTERS
from aal.data.roles import role_of
from aal.errors import AalError
from aal.items.pictures import usable
from aal.records import NO_PHOTO, Array, MixedRow

ROLES = {"number": "numbers", "category": "categories", "date": "dates", "text": "text"}


def documents(table: Table, columns: Sequence[int]) -> list[str]:
    parts = zip(*map(table.texts, columns), strict=True)
    texts = ["\n\n".join(filter(None, map(str.strip, row))) for row in parts]
    texts = [text.replace("\r\n", "\n").replace("\u00a0", " ") for text in texts]
    for row, text in enumerate(texts):
        if len(text) > MAX_DOCUMENT_CHARACTERS:
            raise AalError(
                f"{table.place(row, columns[0])} has {len(text):,} characters, and the limit is "
                f"{MAX_DOCUMENT_CHARACTERS:,}. Split or shorten it."
            )
    table.notes.append(f"The text is in {' and '.join(repr(table.columns[column]) for column in columns)}.")
    if empty := texts.count(""):
        table.notes.append(f"Found {counted(empty, 'empty document')}. Those are never asked about.")
    if copies := len(texts) - empty - len(set(texts) - {""}):
        table.notes.append(f"Found {counted(copies, 'repeated document')}. Identical ones share one answer.")
    return texts


def numbers(table: Table, columns: Sequence[int], decimal: str | None) -> Array:
    table.notes.append(f"The items are rows of {counted(len(columns), 'number')}: {table.named(columns)}.")
    return read_numbers(table, columns, decimal)


def mixed_rows(table: Table, columns: Sequence[int], numeric: Collection[int], decimal: str | None) -> list[MixedRow]:
    names = [table.columns[column] for column in columns]
    if len(set(names)) < len(names):
        raise AalError(f"{table.name} has several columns called {max(names, key=names.count)!r}. Rename them.")
    cells: dict[int, list] = {column: [text.strip() or None for text in table.texts(column)] for column in columns}
    if numeric:
        for column, values in zip(numeric, read_numbers(table, list(numeric), decimal).T.tolist(), strict=True):
            cells[column] = [None if math.isnan(value) else value for value in values]
    roles = {column: role_of(held) for column, held in cells.items()}
    groups = {noun: [column for column in columns if roles[column] == role] for role, noun in ROLES.items()}
    listing = "; ".join(f"{noun} in {table.named(group)}" for noun, group in groups.items() if group)
    table.notes.append(f"The items are rows with {listing}.")
    return [dict(zip(names, row, strict=True)) for row in zip(*cells.values(), strict=True)]


def photos(table: Table, column: int) -> list[Path]:
    cells = [text.strip() for text in table.texts(column)]
    paths, notes = usable([path_in(table, cell) if cell else NO_PHOTO for cell in cells])
    if set(paths) == {NO_PHOTO}:
        raise AalError(
            f"None of the photos in {table.name} can be used. {' '.join(notes)} A path starts at the folder that "
            f"{table.name} is in, unless it is a whole one."
        )
    table.notes += [f"The items are the photos that {table.columns[column]!r} names.", *notes]
    if empty := cells.count(""):
        table.notes.append(f"Found {counted(empty, 'row')} without a photo. Those are never asked about.")
    return paths


def path_in(table: Table, cell: str) -> Path:
    return (table.folder or Path.cwd()) / (Path.home() / cell[2:] if cell.startswith("~/") else cell)
