"""From records with keys to a table, in which a column is any key that some record has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from aal.errors import AalError
from aal.io.table import Hints, Record, Table, gathered, plain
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
