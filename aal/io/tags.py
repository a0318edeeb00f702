"""Several tags a row: in a list, in a cell with separators, or in one column for each tag."""

from __future__ import annotations

import ast
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from aal.errors import AalError
from aal.io.columns import named_like
from aal.io.labels import LIST, SEPARATORS, spelled
from aal.io.names import ABSENT, NOT_FEATURES, TAG_NAMES, UNKNOWN, UNSEEN
from aal.io.table import Table, as_text, counted, plain
from aal.records import MAX_CLASSES, Tags

YES, NO = {"1", "1.0", "true", "yes", "y", "x", "✓", "✔"}, {"0", "0.0", "false", "no", "n"}
NO_COMMA = re.compile(r"(?<=')\s+(?=')")


def tag_columns(table: Table, named: str | None, classes: Sequence[str], taken: Sequence[int]) -> list[int]:
    """`named` is what the user said: one column, several with commas between them, or none."""
    if named is not None and table.has(named):
        return [table.find(named)]
    if named is not None:
        return [] if named == "none" else [table.find(name.strip()) for name in named.split(",")]
    others = [column for column in range(len(table.columns)) if column not in taken]
    if found := named_like(table, TAG_NAMES[:3], others):
        return found[:1]
    wanted = set(map(plain, classes))
    found = [column for column in others if plain(table.columns[column]) in wanted and _is_ticked(table, column)]
    return found or named_like(table, TAG_NAMES, others)[:1]


def ticked_columns(table: Table) -> list[int]:
    """Return those that hold nothing but yes and no."""
    free = (column for column, name in enumerate(table.columns) if plain(name) not in NOT_FEATURES)
    return [column for column in free if _is_ticked(table, column) and any(table.texts(column))]


def read_tags(table: Table, columns: Sequence[int], classes: Sequence[str], exact: bool) -> list[Tags | None]:
    """A row rules out the tags that other rows have. It says nothing of one that the file never names."""
    is_a_tag = len(columns) > 1 or plain(table.columns[columns[0]]) in map(plain, classes)
    if is_a_tag and all(_is_ticked(table, column) for column in columns):
        tags = _from_ticks(table, columns, classes, exact)
    else:
        tags = _from_lists(table, columns, classes, exact)
    count = len({name for own in set(tags) if own for name in own.mentioned})
    rows = counted(len(tags) - tags.count(None), "labelled row")
    table.notes.append(f"The tags are in {table.named(columns)}: {counted(count, 'tag')}, on {rows} of {len(tags):,}.")
    return tags


def _check_count(table: Table, columns: Sequence[int], names: dict[str, str]) -> None:
    """Before any row gets its tags, since each row lists all those that it rules out."""
    if (count := len(set(names.values()))) > MAX_CLASSES:
        raise AalError(f"{table.named(columns)} has {count:,} tags, and the limit is {MAX_CLASSES:,}. Is it the text?")


def _is_ticked(table: Table, column: int) -> bool:
    def fits(rows: Iterable[list[Any]]) -> bool:
        return set(map(plain, {as_text(row[column])[:20] for row in rows})) <= {"", *YES, *NO}

    return fits(table.sample) and fits(table.rows)


def _from_ticks(table: Table, columns: Sequence[int], classes: Sequence[str], exact: bool) -> list[Tags | None]:
    """Where some cells say no, an empty one is unknown. Where none does, it is a no beside any tick in its row."""
    spelling = spelled(table, Counter(table.columns[column] for column in columns), classes, exact)
    _check_count(table, columns, spelling)
    names = [spelling[table.columns[column]] for column in columns]
    rows = list(zip(*(map(plain, table.texts(column)) for column in columns), strict=True))
    no = NO if any(cell in NO for row in set(rows) for cell in row) else {""}

    @cache
    def tags_in(row: tuple[str, ...]) -> Tags | None:
        present, absent = (
            frozenset(name for name, cell in zip(names, row, strict=True) if cell in it) for it in (YES, no)
        )
        return Tags(present, absent - present) if any(row) else None

    return list(map(tags_in, rows))


def _from_lists(table: Table, columns: Sequence[int], classes: Sequence[str], exact: bool) -> list[Tags | None]:
    given = zip(*(_lists_in(table, column, classes) for column in columns), strict=True)
    typed = [None if set(parts) == {None} else sum(filter(None, parts), ()) for parts in given]
    is_export = [plain(table.columns[column]) for column in columns] == ["aal_label"]
    unknown, unseen, absent = (
        _lists_in(table, table.find(name), classes) if is_export and table.has(name) else [None] * len(typed)
        for name in (UNKNOWN, UNSEEN, ABSENT)
    )
    counts = Counter(name for own in [*typed, *unknown, *unseen, *absent] for name in own or ())
    _check_count(table, columns, names := spelled(table, counts, classes, exact))
    every = frozenset(names.values())

    @cache
    def tags_of(*parts: tuple[str, ...] | None) -> Tags | None:
        present, left_open, in_part = (frozenset(map(names.__getitem__, part or ())) for part in parts)
        return None if parts[0] is None else Tags(present, every - present - left_open - in_part, in_part - present)

    return list(map(tags_of, typed, unknown, unseen))


def _lists_in(table: Table, column: int, classes: Sequence[str]) -> list[tuple[str, ...] | None]:
    """An empty cell is None, and an empty list says that no tag applies."""
    whole, texts = set(map(plain, classes)), [text.strip() for text in table.texts(column)]
    loose = [text for text in set(texts) if not LIST.fullmatch(text) and plain(text) not in whole]
    separator = next((mark for mark in SEPARATORS if any(mark in text for text in loose)), None)

    @cache
    def tags_in(text: str) -> tuple[str, ...] | None:
        if LIST.fullmatch(text) or text.startswith(('{"', "[{", "[[")):
            parts = _listed(text)
            if not isinstance(parts, list) or any(isinstance(part, list | dict) for part in parts):
                place = table.place(texts.index(text), column)
                raise AalError(f'{place}: {text!r:.40} is not a list of tags, such as ["a", "b"]. Mend that cell.')
        else:
            parts = text.split(separator) if separator and plain(text) not in whole else [text]
        return tuple(as_text(part).strip() for part in parts if plain(as_text(part))) if plain(text) else None

    return list(map(tags_in, texts))


def _listed(text: str) -> Any:
    """JSON, or a list as pandas writes one. NumPy leaves out the commas, and Python would join what it reads."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
        return ast.literal_eval(NO_COMMA.sub(",", text))
    return None
