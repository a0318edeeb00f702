"""Several tags a row: in a list, in a cell with separators, or in one column for each tag."""

from __future__ import annotations

import ast
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain, pairwise
from typing import Any

from aal.errors import AalError
from aal.io.columns import CHOICES, hidden, named_like
from aal.io.labels import FOR_TAGS, HASH, LIST, SEPARATORS, majority, nulls_among, read_labels, spelled
from aal.io.names import ABSENT, NOT_FEATURES, TAG_NAMES, UNKNOWN, UNSEEN
from aal.io.table import NULLS, Table, as_text, counted, plain, tidy_text
from aal.records import MAX_CLASSES, Tags

YES, NO = {"1", "1.0", "true", "yes", "y", "x", "✓", "✔"}, {"0", "0.0", "false", "no", "n"}
PREFIX = re.compile(r"^(?i:(?:label|class|category|target|is)_|cats\.)(?=.)")  # From get_dummies, and from spaCy.
NO_COMMA = re.compile(r"(?<=')\s+(?=')")


def tag_columns(table: Table, named: str | None, classes: Sequence[str], taken: Sequence[int]) -> list[int]:
    """`named` is what the user said: one column, several with commas between them, or none."""
    if named is not None and table.has(named):
        return _all_called(table, named)
    if named is not None:
        return [] if named == "none" else [table.find(name.strip()) for name in named.split(",")]
    taken = [*taken, *hidden(table)]
    others = [column for column in range(len(table.columns)) if column not in taken]
    if found := named_like(table, TAG_NAMES[:3], others):
        return _all_called(table, table.columns[found[0]])
    return class_columns(table, classes, taken) or named_like(table, TAG_NAMES, others)[:1]


def _all_called(table: Table, name: str) -> list[int]:
    """Jira gives each tag a column of the same name, and pandas numbers those."""
    same = re.compile(re.escape(plain(name)) + r"(\.\d+)?")
    return [column for column, own in enumerate(table.columns) if same.fullmatch(plain(own))]


def class_columns(table: Table, classes: Sequence[str], taken: Sequence[int]) -> list[int]:
    """Return the columns of yes and no that each stand for a class."""
    wanted, names = set(map(plain, classes)), dict(enumerate(map(plain, table.columns)))
    named = [at for at, name in names.items() if name in wanted or PREFIX.sub("", name) in wanted]
    named = (
        named if classes else [at for at, name in names.items() if PREFIX.match(name) and not name.startswith("is_")]
    )
    return [column for column in named if column not in taken and _is_ticked(table, column)]


def read_several(table: Table, columns: Sequence[int], classes: Sequence[str], exact: bool) -> list[str | None]:
    """Each column is one class's, with 1 and 0 or the like, or else one annotator's."""
    if not all(_is_ticked(table, column) for column in columns):
        votes = [read_labels(replace(table, notes=[]), column, classes, exact) for column in columns]
        names = spelled(table, Counter(filter(None, chain(*votes))), classes, exact)
        table.notes.append(f"The labels are the majority's in {table.named(columns)}. A tie is no label.")
        return [majority([names[vote] for vote in own if vote]) for own in zip(*votes, strict=True)]
    rows = [sorted(map(str, it.present)) if it else [] for it in _from_ticks(table, columns, classes, exact)]
    for row in (row for row, ticked in enumerate(rows) if len(ticked) > 1):
        raise AalError(f"{table.name}, line {table.lines[row]}, has both {' and '.join(rows[row][:2])}. {FOR_TAGS}")
    count = counted(sum(map(len, rows)), "labelled row")
    table.notes.append(f"The labels are in {table.named(columns)}, a column for each class: {count} of {len(rows):,}.")
    return [next(iter(ticked), None) for ticked in rows]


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
        return set(map(plain, {as_text(row[column])[:20] for row in rows} - NULLS)) <= {"", *YES, *NO}

    return fits(table.sample) and fits(table.rows)


def _from_ticks(table: Table, columns: Sequence[int], classes: Sequence[str], exact: bool) -> list[Tags | None]:
    """Where some cells say no, an empty one is unknown. Where none does, it is a no beside any tick in its row."""
    typed = [table.columns[column] for column in columns]
    typed = (
        [PREFIX.sub("", it) for it in typed] if all(PREFIX.match(it) and it not in classes for it in typed) else typed
    )
    _check_count(table, columns, spelling := spelled(table, Counter(typed), classes, exact))
    names = list(map(spelling.__getitem__, typed))
    rows = list(zip(*(map(plain, map(tidy_text, table.cells(column))) for column in columns), strict=True))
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
    whole, texts = set(map(plain, classes)), [CHOICES.sub(r"\1", text.strip()) for text in table.texts(column)]
    nulls = nulls_among(set(texts), classes)
    loose = [text for text in set(texts) if not LIST.fullmatch(text) and plain(text) not in whole and text not in nulls]
    separator = next(
        (it for it in [*map(re.escape, SEPARATORS), HASH] if any(re.search(it, text) for text in loose)), None
    )
    bound = _bound_pieces(loose, classes) if separator == "," else set()

    @cache
    def tags_in(text: str) -> tuple[str, ...] | None:
        if LIST.fullmatch(text) or text.startswith(('{"', "[{", "[[")):
            if isinstance(parts := listed(text), list):  # GitHub's tags are objects.
                parts = [part.get("name", part) if isinstance(part, dict) else part for part in parts]
            if not isinstance(parts, list) or any(isinstance(part, list | dict) for part in parts):
                place = table.place(texts.index(text), column)
                raise AalError(f'{place}: {text!r:.40} is not a list of tags, such as ["a", "b"]. Mend that cell.')
        else:
            parts = re.split(separator, text) if separator and plain(text) not in whole else [text]
            for at in reversed(range(1, len(parts))):
                if (plain(parts[at - 1].rpartition(",")[2]), plain(parts[at].partition(",")[0])) in bound:
                    parts[at - 1 : at + 1] = [",".join(parts[at - 1 : at + 1])]
        return tuple(as_text(part).strip() for part in parts if plain(as_text(part))) if plain(text) else None

    found = [None if text in nulls else tags_in(text) for text in texts]
    if kept := sorted({tag for tags in set(found) for tag in tags or () if "," in tag and bound} - set(classes)):
        table.notes.append(f"Took {kept[0]!r:.80} and its like as one tag. To split them, name the tags in --classes.")
    return found


def _bound_pieces(cells: Sequence[str], classes: Sequence[str]) -> set[tuple[str, str]]:
    """A survey's option may hold a comma. Return the pieces before and after each such comma.

    They are those of a class, or in brackets, or the second goes on in lower case where options start with capitals.
    """
    bound = {pair for name in classes for pair in pairwise(map(plain, name.split(",")))}
    rows, known = [[piece.strip() for piece in cell.split(",")] for cell in cells], set(map(plain, classes))
    starts = {plain(pieces[0]) for pieces in rows}
    has_capitals = not any(pieces[0][:1].islower() for pieces in rows)
    for pieces in rows:
        for at, (before, piece) in enumerate(pairwise(pieces), start=1):
            so_far = "".join(pieces[:at])
            goes_on = has_capitals and piece[:1].islower() and plain(piece) not in starts | known
            if so_far.count("(") > so_far.count(")") or goes_on:
                bound.add((plain(before), plain(piece)))
    return bound


def listed(text: str) -> Any:
    """JSON, or a list as pandas writes one. NumPy leaves out the commas, and Python would join what it reads."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
        return ast.literal_eval(NO_COMMA.sub(",", text))
    return None
