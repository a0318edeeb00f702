"""Values inside objects become columns, under their dotted paths."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from aal.io.table import Table, plain
from aal.utils.spool import spooled

Path = tuple[str, ...]

MOST_PATHS = 200  # With more, the keys are data, such as words that are counted.


def with_nested_columns(table: Table, wanted: Sequence[str]) -> Table:
    """A path that leads through a list, such as messages.0.content, is followed only if it is `wanted`."""
    found: dict[str, tuple[int, Path]] = {}
    for column, name in enumerate(table.columns):
        if not any(isinstance(row[column], dict | list) for row in table.sample):
            continue
        named = [tuple(it[len(name) + 1 :].split(".")) for it in wanted if plain(it).startswith(f"{plain(name)}.")]
        named = [path for path in named if any(_at(cell, path) is not None for cell in table.cells(column))]
        for path in [*_paths_in(table, column), *named]:
            if not table.has(dotted := ".".join((name, *path))):
                found.setdefault(dotted, (column, path))
    if not found:
        return table
    rows = spooled(row + [_at(row[column], path) for column, path in found.values()] for row in table.rows)
    derived = {name: table.columns[column] for name, (column, _) in found.items()}
    return replace(table, columns=[*table.columns, *found], rows=rows, style=replace(table.style, derived=derived))


def _paths_in(table: Table, column: int) -> list[Path]:
    paths: dict[Path, None] = {}
    for cell in table.cells(column) if any(isinstance(row[column], dict) for row in table.sample) else ():
        paths |= dict.fromkeys(_leaves(cell) if isinstance(cell, dict) else ())
        if len(paths) > MOST_PATHS:
            return []
    return list(paths)


def _leaves(value: dict[str, Any]) -> Iterator[Path]:
    for key, part in value.items():
        if isinstance(part, dict):
            yield from ((key, *path) for path in _leaves(part))
        elif part is not None:
            yield (key,)


def _at(value: Any, path: Path) -> Any:
    for key in path:
        if isinstance(value, list) and key.removeprefix("-").isdecimal() and -len(value) <= int(key) < len(value):
            value = value[int(key)]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value
