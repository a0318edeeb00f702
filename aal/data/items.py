"""Accept items and labels as callers hold them: in lists, arrays and pandas objects."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from aal.errors import AalError
from aal.records import Array, Items, Kind, Label

MAX_DOCUMENT_CHARACTERS = 20_000_000


def as_items(
    values: Iterable[Any], kind: Kind | None = None, width: int | None = None, columns: Sequence[str] = ()
) -> Items:
    """Return documents or a float table, in the order given. A missing document is empty, and a missing value NaN."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise AalError(f"Expected a list of documents or rows, not one {type(values).__name__}. Put it in a list.")
    if hasattr(values, "columns") and hasattr(values, "to_numpy"):
        if columns and kind == "table" and set(columns) <= set(values.columns):
            values = values[list(columns)]  # type: ignore[index]
        values = np.asarray(values)
    if isinstance(values, np.ndarray) and values.ndim == 2 and values.dtype.kind in "biuf" and kind != "text":
        if len(values):
            as_row(values[0], width, columns)
        return np.where(np.isfinite(values), values, np.nan).astype(np.float64)
    listed = list(values)
    first = next((value for value in listed if not is_missing(value)), "")
    if (kind or ("text" if isinstance(first, str) else "table")) == "text":
        return [_as_document(value, position) for position, value in enumerate(listed)]
    rows = []
    for position, value in enumerate(listed):
        rows.append(as_row(value, width, columns, f"Row {position}"))
        width = len(rows[0])
    return np.array(rows).reshape(len(rows), width or 0)


def as_row(values: Any, width: int | None = None, columns: Sequence[str] = (), name: str = "The row") -> Array:
    """Return one row as floats. None, NaN and infinities are missing values."""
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
    value = value.item() if isinstance(value, np.generic) else value
    if is_missing(value) or (isinstance(value, str) and not value.strip()):
        return None
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if not isinstance(value, str | int):
        raise AalError(f"A label must be a string or an integer, not {value!r:.40}.")
    return value


def is_missing(value: Any) -> bool:
    is_nan = isinstance(value, float | np.floating) and value != value
    return value is None or bool(is_nan) or type(value).__name__ == "NAType"


def _as_document(value: Any, position: int) -> str:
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
