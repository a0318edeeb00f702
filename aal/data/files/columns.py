"""What a table's columns look like, and which of them holds the labels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from aal.data.files.names import LABEL_NAMES, NOT_FEATURES
from aal.data.files.numbers import is_blank, is_number
from aal.data.files.table import Table, as_text, plain
from aal.errors import AalError

SAMPLE = 500
PROSE_CHARACTERS = 15


def named_label_column(table: Table, wanted: str | None, texts: Sequence[str] = ()) -> int | None:
    if wanted is not None:
        return None if str(wanted) == "none" and not table.has("none") else table.find(wanted)
    taken = [table.find(name) for name in texts]
    found = named_like(table, LABEL_NAMES, [column for column in range(len(table.columns)) if column not in taken])
    if len(found) > 1:
        raise _no_plain_label(table)
    return found[0] if found else None


def only_label_column(table: Table, taken: Sequence[int]) -> int:
    """Return the one column left, or else the one with few different values, preferring words to numbers."""
    likely = sorted(set(range(len(table.columns))) - set(taken))
    if len(likely) > 1:
        likely = [column for column in likely if has_few_values(table, column)]
        likely = [column for column in likely if not is_numeric(table, column)] or likely
    if len(likely) != 1:
        raise _no_plain_label(table)
    return likely[0]


def column_with_classes(table: Table, classes: set[str], texts: Sequence[str]) -> int | None:
    """Return the column that already holds some of these classes, if there is one."""
    taken = [table.find(name) for name in texts]
    values = {n: set(map(plain, set(table.texts(n)))) - {""} for n in range(len(table.columns)) if n not in taken}
    found = named_like(table, LABEL_NAMES, [column for column, held in values.items() if held & classes or not held])
    found = found or [column for column in values if holds_only(table, column, classes)]
    if len(found) > 1:
        raise _no_plain_label(table)
    return found[0] if found else None


def holds_only(table: Table, column: int, classes: set[str]) -> bool:
    """Without a telling name, a column of 0 and 1 could be anything."""
    held = set(map(plain, set(table.texts(column)))) - {""}
    return bool(held) and held <= classes and not is_numeric(table, column)


def _no_plain_label(table: Table) -> AalError:
    return AalError(
        f"It is not plain which column of {table.name} holds the labels. {table.listing()} "
        "Name it with --label or, in a simulation, dataset.label=."
    )


def named_like(table: Table, groups: Sequence[set[str]], among: Sequence[int]) -> list[int]:
    matches = ([column for column in among if plain(table.columns[column]) in group] for group in groups)
    return next(filter(None, matches), [])


def sample_of(table: Table, column: int, keep_na: bool = False) -> list[Any]:
    cells = [row[column] for row in table.rows if as_text(row[column]).strip()]
    return [cell for cell in cells[:: 1 + len(cells) // SAMPLE] if keep_na or not is_blank(cell)]


def is_numeric(table: Table, column: int) -> bool:
    cells = sample_of(table, column)
    return sum(map(is_number, cells)) > len(cells) / 2


def has_few_values(table: Table, column: int) -> bool:
    values = [plain(as_text(cell)) for cell in sample_of(table, column, keep_na=True)]
    return 2 <= len(set(values)) <= len(values) / 2


def is_prose(table: Table, column: int) -> bool:
    texts = [cell for cell in sample_of(table, column) if isinstance(cell, str)]
    wordy = [text for text in texts if _has_words(text[:200]) and len(text.encode()) >= PROSE_CHARACTERS]
    return len(wordy) > len(texts) / 2 and len(set(texts)) > min(len(texts) / 2, 20)


def _has_words(text: str) -> bool:
    return (" " in text.strip() or not text.isascii()) and sum(map(str.isalpha, text)) > len(text) / 2


def is_row_number(table: Table, column: int) -> bool:
    if plain(table.columns[column]) in NOT_FEATURES:
        return True
    is_unnamed = table.columns[column] == "column_1" and table.has_header
    return is_unnamed and all(text.isdecimal() for text in table.texts(column))
