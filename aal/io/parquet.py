"""Parquet files."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from pathlib import Path
from typing import IO, Any

from aal.errors import AalError
from aal.io.table import Hints, Style, Table, as_text, gathered
from aal.io.workbook import as_iso
from aal.utils import limits
from aal.utils.spool import batches, spooled

BATCH = 256
DATE, MOMENT = "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"


def read_parquet(stream: IO[bytes], name: str, hints: Hints) -> Table:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        limits.COLUMNS.check(name, len(file.schema_arrow))
        if not hints.any_size:
            limits.ROWS.check(name, file.metadata.num_rows)
            limits.BYTES.check(
                name, sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups))
            )
        rows, lines = gathered(name, enumerate(_rows(file, name, hints), start=1), hints)
    except (pyarrow.ArrowException, OSError) as error:
        raise AalError(f"{name} is not a readable Parquet file ({error}). Write it again.") from error
    schema, types = file.schema_arrow, pyarrow.types
    formats = {it.name: DATE for it in schema if types.is_date(it.type)}
    formats |= {it.name: MOMENT for it in schema if types.is_timestamp(it.type)}
    style, names = Style(formats=formats), _class_names(schema.metadata or {})
    return Table(name, list(schema.names), rows, lines, style=style, form="Parquet", class_names=names)


def write_parquet(path: Path, columns: list[str], rows: Iterable[Sequence[Any]], style: Style) -> None:
    """A column whose cells have no one type is written as text."""
    import pyarrow as pa
    import pyarrow.parquet

    def typed(cells: Sequence[Any], kind: Any = None) -> Any:
        if kind == pa.string():
            return pa.array([None if cell is None else as_text(cell) for cell in cells], kind)
        return pa.array(cells).cast(kind) if kind and pa.types.is_temporal(kind) else pa.array(cells, kind)

    held, kinds = spooled(map(list, rows)), [pa.null()] * len(columns)
    for batch in batches(held):
        for at, cells in enumerate(zip(*batch, strict=True)):
            try:
                shown = style.formats.get(columns[at])
                own = typed(cells, {DATE: pa.date32(), MOMENT: pa.timestamp("us")}.get(shown or "")).type
                both = [pa.schema({"cell": kind}) for kind in (kinds[at], own)]
                kinds[at] = pa.unify_schemas(both, promote_options="permissive")[0].type
            except (pa.ArrowException, OverflowError):
                kinds[at] = pa.string()
    kinds = [pa.string() if kind == pa.null() or "struct<>" in str(kind) else kind for kind in kinds]
    with pyarrow.parquet.ParquetWriter(path, schema := pa.schema(zip(columns, kinds, strict=True))) as file:
        for batch in batches(held):
            file.write_table(pa.table(list(map(typed, zip(*batch, strict=True), kinds)), schema=schema))


def _rows(file: Any, name: str, hints: Hints) -> Iterator[list[Any]]:
    size = 0
    for batch in file.iter_batches(BATCH, use_threads=False):
        if not hints.any_size:  # Repeated values take no room until they are read.
            limits.BYTES.check(name, size := size + batch.nbytes)
        yield from map(list, zip(*(map(_as_json, column.to_pylist()) for column in batch.columns), strict=True))


def _as_json(cell: Any) -> Any:
    if isinstance(cell, str | int | float | None):
        return cell
    if isinstance(cell, dict):
        return {key: _as_json(part) for key, part in cell.items()}
    if isinstance(cell, list | tuple):
        return list(map(_as_json, cell))
    if isinstance(cell, bytes):
        with suppress(UnicodeDecodeError):  # Older programs store text so.
            return cell.decode()
        return base64.b64encode(cell).decode()
    return as_iso(cell) if isinstance(cell, date | time | timedelta) else str(cell)


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    """Hugging Face's datasets stores a class as a number, and the names beside the schema."""
    with suppress(LookupError, ValueError, TypeError, AttributeError):
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        described = {name: it for name, it in features.items() if isinstance(it, dict)}
        return {name: list(map(str, it["names"])) for name, it in described.items() if it.get("_type") == "ClassLabel"}
    return {}
