"""Parquet files."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time, timedelta
from typing import IO, Any

from aal.errors import AalError
from aal.io.table import Hints, Style, Table, gathered
from aal.io.workbook import as_iso
from aal.utils import limits

BATCH = 256


def read_parquet(stream: IO[bytes], name: str, hints: Hints) -> Table:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise AalError("Parquet needs an extra: pip install 'aal[parquet]'.") from error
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
    formats = {it.name: "yyyy-mm-dd" for it in schema if types.is_date(it.type)}
    formats |= {it.name: "yyyy-mm-dd hh:mm:ss" for it in schema if types.is_timestamp(it.type)}
    style, names = Style(formats=formats), _class_names(schema.metadata or {})
    return Table(name, list(schema.names), rows, lines, style=style, form="Parquet", class_names=names)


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
