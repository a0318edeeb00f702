"""From records with keys, or from several tables, to one table, in which a column is any key that some record has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from aal.errors import AalError
from aal.io.columns import named_like
from aal.io.names import FILE, TEXT_NAMES
from aal.io.papers import papers_in
from aal.io.table import Hints, Record, Table, counted, gathered, plain
from aal.utils import limits
from aal.utils.spool import spooled

SPARSEST, FEW_CELLS = 50, 5_000_000  # Cells for each filled one, and how many are no burden in any case.


def keyed_table(name: str, records: Iterable[tuple[int, dict[str, Any]]], hints: Hints) -> Table:
    columns: dict[str, int] = {}
    spellings: list[str] = []
    widths: set[int] = set()

    def places_of(keys: tuple[str, ...]) -> list[int]:
        names = list(map(plain, keys))
        names = names if len(set(names)) == len(names) else list(keys)
        for key, spelling in zip(names, keys, strict=True):
            if key not in columns:
                columns[key] = len(columns)
                spellings.append(spelling.strip())
        limits.COLUMNS.check(name, len(columns))
        return [columns[key] for key in names]

    def rows() -> Iterator[Record]:
        keys: tuple[str, ...] = ()
        places: list[int] = []
        filled = 0
        for count, (line, record) in enumerate(records, start=1):
            if tuple(record) != keys:
                places = places_of(keys := tuple(record))
            row: list[Any] = [None] * len(columns)
            for place, cell in zip(places, record.values(), strict=True):
                row[place] = cell
            widths.add(len(row))
            if count * len(row) > FEW_CELLS + SPARSEST * (filled := filled + len(places)):
                raise AalError(
                    f"{name} has {len(row):,} different keys in its first {count:,} records, and few in each. "
                    "Give the records the same keys, or move the others into one object."
                )
            yield line, row

    found, lines = gathered(name, rows(), hints)
    if len(widths) > 1:
        found = spooled(row + [None] * (len(columns) - len(row)) for row in found)
    return Table(name, spellings, found, lines)


def joined(name: str, tables: Iterable[tuple[str, Table]], hints: Hints, noun: str) -> Table:
    """Join tables by their columns' names. Each comes with the name of its source, which its rows keep."""
    heads: list[tuple[str, Table]] = []

    def records() -> Iterator[dict[str, Any]]:
        for source, table in tables:
            if len(set(table.columns)) < len(table.columns):
                raise AalError(f"{table.name} has several columns of one name. Rename them, or read it alone.")
            names = _named_as(first := heads[0][1] if heads else table, table)
            if not set(map(plain, names)) & set(map(plain, first.columns)) - {FILE}:
                raise AalError(f"{source} shares no column with {heads[0][0]}. {table.listing()} Rename them.")
            heads.append((source, replace(table, rows=[], lines=[])))
            for row in table.rows:
                record = dict(zip(names, row, strict=True))
                record[FILE] = record.pop(FILE, None) or source
                yield record

    whole = keyed_table(name, enumerate(records(), start=1), hints)
    if not heads:
        return whole
    first, notes = heads[0][1], [f"{source}: {note}" for source, table in heads for note in table.notes][:10]
    style = replace(
        first.style,
        is_ris=all(table.style.is_ris for _, table in heads),
        hidden=[column for _, table in heads for column in table.style.hidden],
    )
    form = f"{counted(len(heads), noun)}, the first of them {first.form}"
    return replace(
        first, name=name, columns=whole.columns, rows=whole.rows, lines=whole.lines, style=style, notes=notes, form=form
    )


def _named_as(first: Table, table: Table) -> list[str]:
    """Return a table's columns under the names that the first one has for the same things."""
    names, own, theirs = list(table.columns), papers_in(table), papers_in(first)
    if own and theirs:
        places = [(own.columns[key], theirs.columns[key], key) for key in ("title", "abstract", "authors", "year")]
    else:
        mine, others = (named_like(it, TEXT_NAMES, range(len(it.columns))) for it in (table, first))
        places = [(mine, others, "")]
    for mine, others, key in places:
        if mine and (name := first.columns[others[0]] if others else key) and not table.has(name):
            names[mine[0]] = name
    return names
