"""What a table's columns look like, and which of them holds the labels."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from aal.errors import AalError
from aal.io.names import BY_A_MODEL, FILE, LABEL_NAMES, NOT_FEATURES, RIS_RECORD
from aal.io.numbers import count_numbers, is_blank
from aal.io.table import NULLS, Table, as_text, plain, tidy_text

SAMPLE, MOST_VALUES = 500, 5_000
NO_LABEL = "-1"  # As Hugging Face and scikit-learn mark a row without one.
LIST_OF_ONE = re.compile(r"""\[(?:(["'])([^"'\\]*)\1)?\]""")
CHOICES = re.compile(r"""\A\{["']choices["']: *(\[.*\])\}\Z""", re.DOTALL)  # Label Studio's.
PROSE_CHARACTERS = 15


def named_label_column(table: Table, wanted: str | None, texts: Sequence[str] = ()) -> int | None:
    if wanted is not None:
        return None if str(wanted) == "none" and not table.has("none") else table.find(wanted)
    taken = [table.find(name) for name in texts]
    apart = {*taken, *holders(table)}
    found = named_like(table, LABEL_NAMES, [column for column in range(len(table.columns)) if column not in apart])
    if len(found) > 1:
        raise _no_plain_label(table)
    return found[0] if found else None


def only_label_column(table: Table, taken: Sequence[int]) -> int:
    """Return the one column left, or else the one with few different values, preferring words to numbers."""
    taken = [*taken, *hidden(table)]
    likely = [it for it, name in enumerate(table.columns) if it not in taken and not name.startswith("aal_")]
    if len(likely) > 1:
        likely = [column for column in likely if has_few_values(table, column)]
        likely = [column for column in likely if not is_numeric(table, column)] or likely
    if len(likely) != 1:
        raise _no_plain_label(table)
    return likely[0]


def beside_the_text(table: Table, texts: Sequence[str]) -> int | None:
    """Of two columns without names, one with few values labels the other."""
    pairs = [(0, 1), (1, 0)] if len(table.columns) - table.has(FILE) == 2 else []
    fitting = (label for text, label in pairs if is_prose(table, text) and has_few_values(table, label))
    return next((label for label in fitting if label not in map(table.find, texts)), None)


def column_with_classes(table: Table, classes: set[str], texts: Sequence[str]) -> int | None:
    """Return the column that already holds some of these classes, if there is one."""
    taken = [*map(table.find, [*texts, *filter(table.has, [FILE])]), *hidden(table)]
    free = [it for it, name in enumerate(table.columns) if it not in taken and plain(name) not in BY_A_MODEL]
    classes = {spelling(name) for name in classes} | {f"{name}.0" for name in classes}
    named = [column for group in LABEL_NAMES for column in _called(table, group, free, nested=True)]
    held = {column: set(islice(_values_in(table, column), MOST_VALUES)) - ({NO_LABEL} - classes) for column in named}
    found = named_like(table, LABEL_NAMES, [column for column in named if held[column] & classes or not held[column]])
    found = found or [column for column in free if holds_only(table, column, classes)]
    if len(found) > 1:
        votes = ",".join(str(column + 1) for column in found)
        raise AalError(f"{_no_plain_label(table)} If each is an annotator's, --label {votes} takes the majority.")
    return found[0] if found else None


def holds_only(table: Table, column: int, classes: set[str]) -> bool:
    """Without a telling name, a column of 0 and 1 could be anything."""
    if is_numeric(table, column) or not {spelling(label_text(it)) for it in sample_of(table, column)} <= {"", *classes}:
        return False
    held = set(islice(_values_in(table, column), len(classes) + 1))
    return bool(held) and held <= classes


def label_text(cell: Any) -> str:
    """A list of one label is that label, as doccano writes it, also once it has been through a CSV file."""
    text = as_text(next(iter(cell), None) if isinstance(cell, list) and len(cell) < 2 else cell).strip()
    text = CHOICES.sub(r"\1", text)
    return (found[2] or "").strip() if (found := LIST_OF_ONE.fullmatch(text)) else text


def spelling(label: str) -> str:
    """Return the form in which two ways to type one class are equal.

    >>> spelling("Billing."), spelling("ｂｉｌｌｉｎｇ"), spelling("C#")
    ('billing', 'billing', 'c#')
    """
    text = plain(unicodedata.normalize("NFKC", label))
    return text.rstrip(".。,;! ") or text


def _values_in(table: Table, column: int) -> Iterator[str]:
    """Yield each different value once."""
    spellings, values = {"", *NULLS}, {""}
    for text in map(label_text, table.cells(column)):
        if text not in spellings:
            spellings.add(text)
            if (value := spelling(text)) not in values:
                values.add(value)
                yield value


def _no_plain_label(table: Table) -> AalError:
    return AalError(
        f"It is not plain which column of {table.name} holds the labels. {table.listing()} "
        "Name it with --label or, in a simulation, dataset.label=."
    )


def holders(table: Table) -> list[int]:
    """Return the columns that are never taken unasked: objects whose parts have columns, hidden ones and aal's."""
    names = {*table.style.derived.values(), *table.style.hidden, FILE, RIS_RECORD}
    return [column for column, name in enumerate(table.columns) if name in names]


def hidden(table: Table) -> list[int]:
    return [column for column, name in enumerate(table.columns) if name in table.style.hidden]


def named_like(table: Table, groups: Sequence[set[str]], among: Sequence[int]) -> list[int]:
    """If no column has such a name, a path may end in one, as data.text does."""
    matches = (_called(table, group, among, nested) for nested in (False, True) for group in groups)
    return next(filter(None, matches), [])


def _called(table: Table, names: set[str], among: Sequence[int], nested: bool) -> list[int]:
    found = [
        it for it in among if plain(table.columns[it].rpartition(".")[2] if nested else table.columns[it]) in names
    ]
    depth = min((table.columns[column].count(".") for column in found), default=0)
    return [column for column in found if table.columns[column].count(".") == depth]


def sample_of(table: Table, column: int, keep_na: bool = False) -> list[Any]:
    cells = [row[column] for row in table.sample if as_text(row[column]).strip()]
    return [cell for cell in cells[:: 1 + len(cells) // SAMPLE] if keep_na or not is_blank(cell)]


def is_numeric(table: Table, column: int) -> bool:
    cells = sample_of(table, column)
    return count_numbers(cells) > len(cells) / 2


def has_few_values(table: Table, column: int) -> bool:
    values = [plain(as_text(cell)) for cell in sample_of(table, column, keep_na=True)]
    return 2 <= len(set(values)) <= len(values) / 2


def is_prose(table: Table, column: int) -> bool:
    cells = sample_of(table, column)
    texts = [cell for cell in cells if isinstance(cell, str)]
    # A list of tags has no piece of several words.
    pieces = (it for it in cells if isinstance(it, list) and any(str(piece).count(" ") > 2 for piece in it))
    texts += [text for text in map(tidy_text, pieces) if not text.startswith("[")]
    wordy = [text for text in texts if _has_words(text[:200]) and len(text.encode()) >= PROSE_CHARACTERS]
    return len(wordy) > len(texts) / 2 and len(set(texts)) > min(len(texts) / 2, 20)


def _has_words(text: str) -> bool:
    return (" " in text.strip() or not text.isascii()) and sum(map(str.isalpha, text)) > len(text) / 2


def is_row_number(table: Table, column: int) -> bool:
    if plain(table.columns[column]) in NOT_FEATURES:
        return True
    is_unnamed = table.columns[column] == "column_1" and table.has_header
    return is_unnamed and all(as_text(row[column]).isdecimal() for row in table.sample)
