"""Choose which of a table's columns hold the items, and which the labels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from aal.data.files.names import LABEL_NAMES, NOT_FEATURES, TEXT_NAMES
from aal.data.files.numbers import is_blank, is_number, read_numbers
from aal.data.files.table import Table, as_text, counted, plain
from aal.data.items import MAX_DOCUMENT_CHARACTERS
from aal.errors import AalError
from aal.records import Array

SAMPLE = 500
PROSE_CHARACTERS = 15


def text_columns(table: Table, wanted: Sequence[str], label: int | None = None) -> list[int]:
    """Return the columns to join into documents; none if the table holds no text."""
    if wanted:
        found = [table.find(name) for name in wanted]
        if label in found:
            raise AalError(f"The column {table.columns[label]!r} cannot be both the text and the label.")
        return found
    others = [column for column in range(len(table.columns)) if column != label]
    found = _named(table, TEXT_NAMES, [column for column in others if not _is_numeric(table, column)])
    found = found or [column for column in others if _is_prose(table, column)]
    if not found and len(others) == 1 and not _is_numeric(table, others[0]):
        return others
    if len(found) > 1:
        names = [table.columns[column] for column in found]
        raise AalError(
            f"The text of {table.name} may be in {' or '.join(map(repr, names))}. {table.listing()} Name one or more "
            f'with --text {",".join(names)} or, in a simulation, "dataset.text=[{",".join(names)}]".'
        )
    return found


def named_label_column(table: Table, wanted: str | None, texts: Sequence[str] = ()) -> int | None:
    if wanted is not None:
        return None if str(wanted) == "none" and not table.has("none") else table.find(wanted)
    taken = [table.find(name) for name in texts]
    found = _named(table, LABEL_NAMES, [column for column in range(len(table.columns)) if column not in taken])
    if len(found) > 1:
        raise _no_plain_label(table)
    return found[0] if found else None


def only_label_column(table: Table, taken: Sequence[int]) -> int:
    """Return the one column left, or else the one with few different values, preferring words to numbers."""
    likely = sorted(set(range(len(table.columns))) - set(taken))
    if len(likely) > 1:
        likely = [column for column in likely if _has_few_values(table, column)]
        likely = [column for column in likely if not _is_numeric(table, column)] or likely
    if len(likely) != 1:
        raise _no_plain_label(table)
    return likely[0]


def column_with_classes(table: Table, classes: set[str], texts: Sequence[str]) -> int | None:
    """Return the column that already holds some of these classes, if there is one."""
    taken = [table.find(name) for name in texts]
    values = {n: set(map(plain, set(table.texts(n)))) - {""} for n in range(len(table.columns)) if n not in taken}
    found = _named(table, LABEL_NAMES, [column for column, held in values.items() if held & classes or not held])
    # Without a telling name, a column of 0 and 1 could be anything.
    found = found or [n for n, held in values.items() if held and held <= classes and not _is_numeric(table, n)]
    if len(found) > 1:
        raise _no_plain_label(table)
    return found[0] if found else None


def _no_plain_label(table: Table) -> AalError:
    return AalError(
        f"It is not plain which column of {table.name} holds the labels. {table.listing()} "
        "Name it with --label or, in a simulation, dataset.label=."
    )


def numeric_columns(table: Table, wanted: Sequence[str], label: int | None) -> list[int]:
    if wanted:
        return [table.find(name) for name in wanted]
    others = [column for column in range(len(table.columns)) if column != label]
    found = [column for column in others if _is_numeric(table, column) and not _is_row_number(table, column)]
    if not found:
        raise AalError(
            f"{table.name} has no column of text or of numbers to learn from. {table.listing()} "
            "Name the text with --text or, in a simulation, dataset.text=."
        )
    if left_out := [table.columns[column] for column in others if column not in found]:
        table.notes.append(f"Left out, as identifiers or not numbers: {', '.join(map(repr, left_out))}.")
    return found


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
    table.notes.append(f"The items are rows of {counted(len(columns), 'number')}.")
    return read_numbers(table, columns, decimal)


def _named(table: Table, groups: Sequence[set[str]], among: Sequence[int]) -> list[int]:
    matches = ([column for column in among if plain(table.columns[column]) in group] for group in groups)
    return next(filter(None, matches), [])


def _sample(table: Table, column: int, keep_na: bool = False) -> list[Any]:
    cells = [row[column] for row in table.rows if as_text(row[column]).strip()]
    return [cell for cell in cells[:: 1 + len(cells) // SAMPLE] if keep_na or not is_blank(cell)]


def _is_numeric(table: Table, column: int) -> bool:
    cells = _sample(table, column)
    return sum(map(is_number, cells)) > len(cells) / 2


def _has_few_values(table: Table, column: int) -> bool:
    values = [plain(as_text(cell)) for cell in _sample(table, column, keep_na=True)]
    return 2 <= len(set(values)) <= len(values) / 2


def _is_prose(table: Table, column: int) -> bool:
    texts = [cell for cell in _sample(table, column) if isinstance(cell, str)]
    wordy = [text for text in texts if _has_words(text[:200]) and len(text.encode()) >= PROSE_CHARACTERS]
    return len(wordy) > len(texts) / 2 and len(set(texts)) > min(len(texts) / 2, 20)


def _has_words(text: str) -> bool:
    return (" " in text.strip() or not text.isascii()) and sum(map(str.isalpha, text)) > len(text) / 2


def _is_row_number(table: Table, column: int) -> bool:
    if plain(table.columns[column]) in NOT_FEATURES:
        return True
    is_unnamed = table.columns[column] == "column_1" and table.has_header
    return is_unnamed and all(text.isdecimal() for text in table.texts(column))
