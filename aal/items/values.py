"""Accept items and labels as callers hold them: in lists, arrays and pandas objects."""

from __future__ import annotations

import logging
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from aal.errors import AalError
from aal.items.pictures import usable
from aal.items.sparse import SparseMatrix
from aal.records import NO_PHOTO, NOUNS, UNLABELLED, Array, Items, Kind, Label, MixedRow, kind_of

log = logging.getLogger(__name__)

MAX_DOCUMENT_CHARACTERS = 20_000_000


def as_items(
    values: Iterable[Any], kind: Kind | None = None, width: int | None = None, columns: Sequence[str] = ()
) -> Items:
    """Return items in the order given. A missing document is empty, a missing number NaN, and a missing cell None."""
    if sparse.issparse(values := unwrapped(values)):
        return _as_sparse_rows(values, kind, width)
    if isinstance(values, str | bytes | Mapping | PathLike) or not isinstance(values, Iterable):
        raise AalError(f"Expected a list of items, not one {type(values).__name__}. Put it in a list.")
    if _is_a_frame(values):
        values = _from_frame(values, kind, columns)
    if isinstance(values, np.ndarray) and values.ndim == 2 and values.dtype.kind in "biuf" and kind in (None, "table"):
        if len(values):
            as_row(values[0], width, columns)
        return np.asarray(np.where(np.isfinite(values), values, np.nan), np.float64)
    if isinstance(values, np.ndarray) and values.shape[1:] == (1,) and kind != "table" and _holds_words(values):
        values = values[:, 0]
    listed = list(values)
    kind = kind or kind_like(next((value for value in listed if not is_missing(value)), ""))
    if kind == "text":
        return [_as_document(value, position, columns) for position, value in enumerate(listed)]
    if kind == "photo":
        return [_as_photo(value, position) for position, value in enumerate(listed)]
    if kind == "mixed":
        return _as_mixed_rows(listed, columns)
    rows = []
    for position, value in enumerate(listed):
        rows.append(as_row(value, width, columns, f"Row {position}"))
        width = len(rows[0])
    return np.array(rows).reshape(len(rows), width or 0)


def readable(items: Items) -> Items:
    """Report the photos that cannot be used, and put NO_PHOTO in their places."""
    if kind_of(items) != "photo":
        return items
    paths, notes = usable(list(items))
    for note in notes:
        log.warning("%s", note)
    return paths


def kind_like(item: Any) -> Kind:
    if isinstance(item, str):
        return "text"
    return "photo" if isinstance(item, PathLike) else "mixed" if isinstance(item, Mapping) else "table"


def as_row(values: Any, width: int | None = None, columns: Sequence[str] = (), name: str = "The row") -> Array:
    """Return one row as floats. None, NaN and infinities are missing values."""
    if sparse.issparse(values := unwrapped(values)):
        values = values.toarray().ravel()
    if _are_names(columns) and (isinstance(values, Mapping) or names_in(values)):
        values = _by_name(values, columns, name)
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise AalError(f"{name} must be a sequence of numbers, not the {type(values).__name__} {values!r:.40}.")
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "biuf":
        row = values.astype(np.float64)
    else:
        row = np.array([_as_number(value, index, columns, name) for index, value in enumerate(values)], np.float64)
    if not len(row) or (width is not None and len(row) != width):
        raise AalError(f"{name} has {len(row)} values, but {width or 'one or more'} are expected.")
    row[np.isinf(row)] = np.nan
    return row


def as_label(value: Any) -> Label | None:
    """Return the label as typed, or None for a missing one. Whole floats are pandas' integers with gaps."""
    if not isinstance(value, str):
        value = unwrapped(value)
        value = value.item() if isinstance(value, np.generic | np.ndarray) and not value.ndim else value
    if is_missing(value) or (isinstance(value, str) and not value.strip()):
        return None
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if not isinstance(value, str | int):
        raise AalError(f"A label must be a string or an integer, not {value!r:.40}.")
    return value


def as_labels(values: Any) -> list[Any]:
    """Return one for each item. To go through a frame of one column would give its name instead."""
    values = unwrapped(values)
    if _is_a_frame(values) and len(values.columns) == 1:
        return list(values.iloc[:, 0])
    return list(values)


def without_marks(labels: list[Any], classes: Collection[Label]) -> list[Any]:
    """Take -1 as scikit-learn does, for no label, unless it is one of the classes or they are -1 and 1.

    >>> without_marks([0, -1, 1], ()), without_marks([-1, 1], ()), without_marks([-1, 1], [0, 1])
    ([0, None, 1], [-1, 1], [None, 1])
    """
    given = list(map(as_label, labels))
    if UNLABELLED not in given or UNLABELLED in classes or {*given, *classes} - {None} == {-1, 1}:
        return labels
    log.warning("Took -1 as no label, for %s items. If it is a class, name it among the classes.", given.count(-1))
    return [None if name == UNLABELLED else name for name in given]


def names_in(row: Any) -> list[str]:
    """Return the names of a pandas row's values, if it has any."""
    names = list(map(str, row.index)) if hasattr(row, "index") and hasattr(row, "iloc") else []
    return names if _are_names(names) else []


def unwrapped(values: Any) -> Any:
    """Turn what torch or pyarrow holds into plain values. Whoever has those has imported it, which is slow."""
    if (arrow := sys.modules.get("pyarrow")) and isinstance(values, arrow.Scalar | arrow.Array | arrow.ChunkedArray):
        return values.as_py() if isinstance(values, arrow.Scalar) else values.to_pylist()
    if arrow and isinstance(values, arrow.Table | arrow.RecordBatch):
        return values.to_pandas() if values.num_columns > 1 else values.column(0).to_pylist()
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(values, torch.Tensor):
        return values
    values = values.detach().cpu()
    values = values.double() if values.is_floating_point() else values
    if values.layout == torch.strided or values.ndim != 2:
        return values.to_dense().numpy()
    entries = values.to_sparse_coo().coalesce()
    return sparse.csr_array((entries.values().numpy(), tuple(entries.indices().numpy())), tuple(values.shape))


def is_missing(value: Any) -> bool:
    is_nan = isinstance(value, float | np.floating) and value != value
    return value is None or bool(is_nan) or type(value).__name__ in ("NAType", "NaTType")


def _as_sparse_rows(values: Any, kind: Kind | None, width: int | None) -> Any:
    if kind not in (None, "table"):
        raise AalError(f"Expected {NOUNS[kind]}, not a sparse matrix.")
    if values.ndim != 2 or not values.shape[1] or width not in (None, values.shape[1]):
        raise AalError(f"The matrix has the shape {values.shape}, but rows of {width or 'some'} values are expected.")
    rows = SparseMatrix(values, dtype=np.float64, copy=True)
    rows.sum_duplicates()
    rows.data[~np.isfinite(rows.data)] = 0
    rows.eliminate_zeros()
    return rows


def _is_a_frame(values: Any) -> bool:
    return hasattr(values, "columns") and hasattr(values, "to_numpy")


def _are_names(columns: Sequence[str]) -> bool:
    """A frame that was made from an array has only positions."""
    return list(columns) != list(map(str, range(len(columns))))


def _places(names: list[str], columns: Sequence[str], owner: str) -> list[int]:
    if names == list(columns):
        return list(range(len(names)))
    for name in columns:
        if names.count(name) != 1:
            fault = "has several columns called" if name in names else "lacks the column"
            raise AalError(f"{owner} {fault} {name!r}. The model goes by names: {', '.join(columns)[:300]}.")
    return list(map(names.index, columns))


def _by_name(row: Any, columns: Sequence[str], owner: str) -> list[Any]:
    """Return these cells of a dict or of a pandas row."""
    cells = list(row.items())
    return [cells[place][1] for place in _places([str(name) for name, _ in cells], columns, owner)]


def _holds_words(values: Array) -> bool:
    return any(isinstance(cell, str) for cell in values.flat)


def _from_frame(frame: Any, kind: Kind | None, columns: Sequence[str]) -> Any:
    """Return an array of numbers, the one column that holds documents or photos, or else a mapping for each row."""
    names = list(map(str, frame.columns))
    if _are_names(columns) and _are_names(names) and not (kind in ("text", "photo") and len(names) == 1):
        frame = frame.iloc[:, _places(names, columns, "The frame")]
        if kind == "text":
            return frame.to_dict("records")
    if kind == "table" or (kind is None and all(_holds_numbers(column) for _, column in frame.items())):
        return np.asarray(frame)
    if len(frame.columns) == 1 and kind != "mixed":
        return frame.iloc[:, 0]
    if kind in ("text", "photo"):
        raise AalError(f"The frame has {len(frame.columns)} columns. Pass the one that holds the items.")
    names = list(map(str, frame.columns))
    if len(set(names)) < len(names):
        raise AalError(f"The frame has several columns called {max(names, key=names.count)!r}. Rename them.")
    if missing := [name for name in columns if name not in names]:
        raise AalError(f"The frame lacks the column {missing[0]!r}. Add it, with None where a value is missing.")
    cells = (column.cat.rename_categories(str) if column.dtype == "category" else column for _, column in frame.items())
    return [dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True)]


def _holds_numbers(column: Any) -> bool:
    if column.dtype == "category" and _holds_words(np.asarray(column.cat.categories, object)):
        return False
    try:
        as_row([0, *column] if column.dtype.kind not in "biuf" else [0])
    except AalError:
        return False
    return True


def _as_mixed_rows(values: list[Any], columns: Sequence[str]) -> list[MixedRow]:
    """A column that a row lacks is missing in it."""
    rows = []
    for position, value in enumerate(values):
        if not isinstance(value, Mapping):
            raise AalError(f"Row {position} is the {type(value).__name__} {value!r:.40}. Pass a dict by column.")
        rows.append({str(name): cell for name, cell in value.items()})
        if columns and value and rows[-1].keys().isdisjoint(columns):
            raise AalError(f"Row {position} has none of the columns {', '.join(columns)}.")
    names = columns or list({name: None for row in rows for name in row})
    return [{name: _as_cell(row.get(name)) for name in names} for row in rows]


def _as_cell(value: Any) -> float | str | None:
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    if is_missing(value) or isinstance(value, int):
        return value if isinstance(value, int) else None
    if isinstance(value, Real | Decimal):
        return float(value) if np.isfinite(float(value)) else None
    return str(value).strip() or None


def _as_photo(value: Any, position: int) -> Path:
    if is_missing(value) or str(value) in ("", str(NO_PHOTO)):
        return NO_PHOTO
    if not isinstance(value, str | PathLike):
        raise AalError(f"Photo {position} is the {type(value).__name__} {value!r:.40}. Pass the path of its file.")
    return Path(value).expanduser().absolute()


def _as_document(value: Any, position: int, columns: Sequence[str] = ()) -> str:
    if isinstance(value, Mapping) and _are_names(columns):  # Joined as a file's title and abstract are.
        parts = [_as_document(part, position) for part in _by_name(value, columns, f"Document {position}")]
        value = "\n\n".join(filter(None, map(str.strip, parts))) if parts[1:] else parts[0]
    if is_missing(value):
        return ""
    if not isinstance(value, str):
        raise AalError(f"Document {position} is the {type(value).__name__} {value!r:.40}. Pass one string for each.")
    if len(value) > MAX_DOCUMENT_CHARACTERS:
        raise AalError(
            f"Document {position} has {len(value):,} characters, and the limit is {MAX_DOCUMENT_CHARACTERS:,}. "
            "Split or shorten it."
        )
    return str(value)


def _as_number(value: Any, index: int, columns: Sequence[str], name: str) -> float:
    try:
        return np.nan if is_missing(value) else float(value)
    except (TypeError, ValueError, OverflowError):
        column = repr(columns[index]) if index < len(columns) else index
        raise AalError(f"{name} has {value!r:.40} in column {column}, which takes a number or None.") from None
