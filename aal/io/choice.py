"""Choose which of a table's columns hold the items, and so what kind of item they are."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import PurePath
from statistics import median

from aal.errors import AalError
from aal.io import surveys, tools
from aal.io.columns import holders, is_numeric, is_prose, is_row_number, named_like, sample_of
from aal.io.names import ANNOTATOR_NAMES, PHOTO, TEXT_NAMES, TITLE_NAMES
from aal.io.numbers import count_numbers, is_blank
from aal.io.papers import papers_in
from aal.io.roles import are_ids, role_of
from aal.io.table import Table, as_text
from aal.io.values import path_in
from aal.items.pictures import SUFFIXES, size_of
from aal.items.words import count_words
from aal.records import Kind

STRAYS, FEWEST_STRAYS = 0.05, 2  # So few words among numbers are slips. More make the column one of codes.
FEWEST_TO_BE_NAMES = 8


def item_columns(table: Table, apart: Collection[int]) -> tuple[Kind, list[int]]:
    """Work them out. The columns that are set `apart` hold labels."""
    others = _others(table, apart)
    if text := _one(table, _named_text(table, others), "text"):
        return "text", _titled(table, text, others)
    if titles := _titles(table, others):
        return "text", titles
    usable = [column for column in others if not is_row_number(table, column) and sample_of(table, column)]
    if photos := _one(table, [column for column in usable if holds_photos(table, column)], "photos"):
        return "photo", photos
    prose = [column for column in others if is_prose(table, column)]
    # A name among many other fields is one more field. A long text beside a few is a document.
    if prose and sum(_usual_words(table, column) for column in prose) >= len(usable) - len(prose):
        return "text", _from_prose(table, prose, others)
    if len(others) == 1 and not is_numeric(table, others[0]):
        return "text", others
    usable = [column for column in usable if holds_numbers(table, column) or not _names_each_row(table, column)]
    if not usable:
        raise AalError(
            f"{table.name} has no column to learn from. {table.listing()} "
            "Name some with --text or --use or, in a simulation, dataset.text= or dataset.use=."
        )
    ids = [it for it in usable if are_ids(table.columns[it], sample_of(table, it))]
    usable = [it for it in usable if not (it in ids and _names_each_row(table, it))] or usable
    return ("table" if all(holds_numbers(table, it) and it not in ids for it in usable) else "mixed"), usable


def text_columns(table: Table, apart: Collection[int]) -> list[int]:
    """Return the columns that are likeliest to hold documents, if there are any."""
    others = _others(table, apart)
    if text := _one(table, _named_text(table, others), "text"):
        return _titled(table, text, others)
    found = _titles(table, others) or _from_prose(
        table, [column for column in others if is_prose(table, column)], others
    )
    return found or (others if len(others) == 1 and not is_numeric(table, others[0]) else [])


def kind_in(table: Table, columns: Sequence[int]) -> Kind:
    """Return the kind of item that the columns which a user has named come to."""
    if photos := [column for column in columns if holds_photos(table, column)]:
        if len(columns) > 1:
            name = table.columns[photos[0]]
            raise AalError(f"A photo is learned from alone. Use --use {name}, and name the other columns with --show.")
        return "photo"
    if all(holds_numbers(table, it) and not are_ids(table.columns[it], sample_of(table, it)) for it in columns):
        return "table"
    return (
        "text"
        if len(columns) == 1 and role_of([as_text(row[columns[0]]) for row in table.sample]) == "text"
        else "mixed"
    )


def holds_numbers(table: Table, column: int) -> bool:
    if not is_numeric(table, column):
        return False
    cells = sample_of(table, column)
    return len(cells) - count_numbers(cells) <= max(FEWEST_STRAYS, STRAYS * len(cells))


def holds_photos(table: Table, column: int) -> bool:
    """Web addresses are not fetched."""
    cells = [as_text(cell).strip() for cell in sample_of(table, column)]
    named = [cell for cell in cells if PurePath(cell).suffix.lower() in SUFFIXES and "://" not in cell]
    if len(named) <= len(cells) / 2:
        return False
    is_alone = sum(not is_numeric(table, other) for other in range(len(table.columns))) <= 2
    return is_alone or table.has(PHOTO) or any(size_of(path_in(table, cell)) is not None for cell in named)


def _others(table: Table, apart: Collection[int]) -> list[int]:
    left_out = {*apart, *holders(table), *surveys.own_columns(table), *tools.own_columns(table)}
    left_out |= {table.find(name) for name in ANNOTATOR_NAMES if table.has(name) and apart}
    return [column for column in range(len(table.columns)) if column not in left_out]


def _titles(table: Table, others: list[int]) -> list[int]:
    """PubMed's table has no abstracts."""
    return named_like(table, TITLE_NAMES[:1], others)[:1] if papers_in(table) else []


def _from_prose(table: Table, prose: list[int], others: list[int]) -> list[int]:
    """What is shorter than the title, such as a list of authors, is not the text."""
    title = named_like(table, TITLE_NAMES, prose)[:1]
    least = max((_usual_words(table, column) for column in title), default=0)
    longer = [column for column in prose if column not in title and _usual_words(table, column) >= least]
    return _titled(table, _one(table, longer, "text"), others) or title


def _titled(table: Table, text: list[int], others: list[int]) -> list[int]:
    """A title belongs to its text, unless it is one such as Mrs or Nurse, which many rows share."""
    names = (*TITLE_NAMES, {"summary"} if table.has("issue key") else set())  # Jira's.
    for title in named_like(table, names, [it for it in others if it not in text])[: len(text)]:
        cells = list(map(as_text, sample_of(table, title)))
        if not is_numeric(table, title) and (
            papers_in(table) or len(set(cells)) > len(cells) / 2 or (cells and _usual_words(table, title) > 3)
        ):
            return [title, *text]
    return text


def _named_text(table: Table, among: Sequence[int]) -> list[int]:
    named = [column for column in among if named_like(table, TEXT_NAMES, [column])]
    found = named_like(table, TEXT_NAMES, [column for column in named if not is_numeric(table, column)])
    # Beside a record's own prose, a user.description is about something else.
    is_nested = [table.columns[it] in table.style.derived and not table.columns[it].endswith(".text") for it in found]
    own = (column for column in among if table.columns[column] not in table.style.derived)
    return [] if any(is_nested) and any(is_prose(table, column) for column in own) else found


def _one(table: Table, found: list[int], what: str) -> list[int]:
    if len(found) < 2:
        return found
    names = [table.columns[column] for column in found]
    flag, key, chosen = ("--text", "text", ",".join(names)) if what == "text" else ("--use", "use", names[0])
    raise AalError(
        f"The {what} of {table.name} may be in {' or '.join(map(repr, names))}. {table.listing()} Name "
        f"{'one or more' if what == 'text' else 'one'} with {flag} {chosen} or, in a simulation, "
        f'"dataset.{key}=[{chosen}]".'
    )


def _usual_words(table: Table, column: int) -> float:
    return median(count_words(as_text(cell)[:2_000]) for cell in sample_of(table, column))


def _names_each_row(table: Table, column: int) -> bool:
    """Nothing can be learned from a code that hardly ever comes twice."""
    cells = [as_text(row[column]) for row in table.sample if not is_blank(row[column])]
    if len(cells) < FEWEST_TO_BE_NAMES or len(set(cells)) < 0.98 * len(cells):
        return False
    return role_of(cells) in ("category", "number")
