"""Formats whose cells have types: Excel workbooks and Parquet."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
import zlib
from typing import Any

from aal.data.files.content import check_size
from aal.data.files.grid import table_of
from aal.data.files.table import Hints, Table, counted, plain
from aal.errors import AalError

ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-Fa-f])_")


def read_xlsx(data: bytes, name: str, hints: Hints, notes: list[str]) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(name, sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # About styles, which are not read.
            title, rows = _chosen_sheet(data, name, hints.sheet, notes)
            if any(str(cell).startswith("=") for row in rows for cell in row):
                rows = _with_results(rows, _cells(_workbook(data, data_only=True)[title]), notes)
    except AalError:
        raise
    except (zipfile.BadZipFile, zlib.error, LookupError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise AalError(f"{name} is not a readable xlsx file ({error}). Save it again, as xlsx or CSV.") from error
    width = max(map(len, rows), default=0)
    return table_of(name, [(n, row + [None] * (width - len(row))) for n, row in enumerate(rows, 1)], hints, notes)


def read_parquet(data: bytes, name: str) -> Table:
    arrow, parquet = pyarrow()
    try:
        file = parquet.ParquetFile(io.BytesIO(data))
        check_size(name, sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups)))
        rows: list[list[Any]] = []
        size = 0
        for batch in file.iter_batches(batch_size=256):  # Repeated values take no room until they are read.
            check_size(name, size := size + batch.nbytes)
            rows.extend(map(list, zip(*(column.to_pylist() for column in batch.columns), strict=True)))
    except (arrow.ArrowException, OSError) as error:
        raise AalError(f"{name} is not a readable Parquet file ({error}). Write it again.") from error
    return Table(name, list(file.schema_arrow.names), rows, list(range(1, len(rows) + 1)))


def pyarrow() -> tuple[Any, Any]:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise AalError("Parquet needs an extra: pip install 'aal[parquet]'.") from error
    return pyarrow, pyarrow.parquet


def _workbook(data: bytes, data_only: bool) -> Any:
    import openpyxl

    return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=data_only)


def _chosen_sheet(data: bytes, name: str, wanted: str | None, notes: list[str]) -> tuple[str, list[list[Any]]]:
    sheets = _workbook(data, data_only=False).worksheets
    titles = ", ".join(sheet.title for sheet in sheets)
    if wanted is None:
        candidates = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    elif not (candidates := [sheet for sheet in sheets if plain(sheet.title) == plain(str(wanted))]):
        raise AalError(f"{name} has no sheet {wanted!r}. Its sheets are: {titles}.")
    title, rows = max(((sheet.title, _cells(sheet)) for sheet in candidates), key=lambda sheet: sum(map(any, sheet[1])))
    if len(sheets) > 1 and wanted is None:
        notes.append(f"Read only the longest sheet, {title!r}, of: {titles}. To read another, give its name.")
    return title, rows


def _cells(sheet: Any) -> list[list[Any]]:
    sheet.reset_dimensions()  # Some programs record a wrong size.
    return [[_unescaped(cell) for cell in row] for row in sheet.iter_rows(values_only=True)]


def _unescaped(cell: Any) -> Any:
    return ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), cell) if isinstance(cell, str) else cell


def _with_results(rows: list[list[Any]], results: list[list[Any]], notes: list[str]) -> list[list[Any]]:
    pairs = [list(zip(*both, strict=True)) for both in zip(rows, results, strict=True)]
    if unsolved := sum(result is None and cell is not None for row in pairs for cell, result in row):
        notes.append(f"Read {counted(unsolved, 'formula')} as text, since the file holds no result for them.")
    return [[cell if result is None else result for cell, result in row] for row in pairs]
