"""Write a table with added columns, in the format that the file's suffix names."""

from __future__ import annotations

import csv
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

from aal.errors import AalError
from aal.io.formulas import inert
from aal.io.names import RIS_RECORD
from aal.io.parquet import write_parquet
from aal.io.ris_writer import write_ris
from aal.io.table import Style, Table, as_text
from aal.io.xlsx_writer import check_xlsx_size, write_xlsx
from aal.utils.files import atomic_path

Rows = Iterable[Sequence[Any]]

SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx", ".parquet", ".ris")


def write_table(path: Path, table: Table, added: Mapping[str, Sequence[Any]], verbatim: bool = False) -> list[str]:
    """Return notes on what the format could not hold. With `verbatim`, formulas get no apostrophe."""
    cells = zip(*added.values(), strict=True) if added else repeat((), len(table.rows))
    return write_rows(path, table, list(added), cells, verbatim)


def write_rows(path: Path, table: Table, names: list[str], added: Rows, verbatim: bool = False) -> list[str]:
    """The added cells are taken row by row. Their column replaces one of its name, which an earlier export left."""
    suffix, style = suffix_of(path), table.style
    left_out = {
        *names,
        *(style.derived if suffix in (".jsonl", ".parquet") else ()),
        *[RIS_RECORD] * (suffix != ".ris"),
    }
    kept = [column for column, name in enumerate(table.columns) if name not in left_out]
    columns = [*(table.columns[column] for column in kept), *names]
    rows = ([*(row[column] for column in kept), *more] for row, more in zip(table.rows, added, strict=True))
    with atomic_path(path) as scratch:
        if suffix == ".xlsx":
            check_xlsx_size(len(table.rows) + 1, len(columns))
            return write_xlsx(scratch, columns, rows, style)
        if suffix == ".ris":
            return write_ris(scratch, columns, rows, style)
        if suffix == ".parquet":
            write_parquet(scratch, _distinct(columns), rows, style)
        elif suffix == ".jsonl":
            _write_json_lines(scratch, _distinct(columns), rows)
        else:
            _write_delimited(scratch, columns, rows, "\t" if suffix == ".tsv" else style.delimiter, style, verbatim)
    return []


def suffix_of(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        raise AalError(f"Cannot tell what format {path.name} should have. End its name in {', '.join(SUFFIXES)}.")
    return path.suffix.lower()


def _write_delimited(path: Path, columns: list[str], rows: Rows, delimiter: str, style: Style, verbatim: bool) -> None:
    def written(cell: Any) -> str:
        text = as_text(cell).replace(".", style.decimal) if isinstance(cell, float) else as_text(cell)
        return text if verbatim else inert(text)

    encoding = "utf-8-sig" if style.is_marked else "utf-8"
    with path.open("w", newline="", encoding=encoding, errors="backslashreplace") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(map(written, columns))
        writer.writerows(map(written, row) for row in rows)


def _distinct(columns: list[str]) -> list[str]:
    keys: dict[str, None] = {}
    for place, name in enumerate(columns, start=1):
        while name in keys:
            name = f"{name}_{place}"
        keys[name] = None
    return list(keys)


def _write_json_lines(path: Path, keys: list[str], rows: Rows) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(encode(dict(zip(keys, map(_finite, row), strict=True))) + "\n" for row in rows)


def _finite(cell: Any) -> Any:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell
