"""A data frame as pandas' `to_json` writes it, and columns as Hugging Face's `to_dict` gives them."""

from __future__ import annotations

from typing import Any


def records_of_frame(value: dict[str, Any]) -> list[dict[str, Any]] | None:
    parts = list(value.values())
    if {"columns", "data"} <= set(value) and all(isinstance(value[key], list) for key in ("columns", "data")):
        return _from_rows(list(map(str, value["columns"])), value["data"])
    if parts and all(isinstance(part, list) and part and not isinstance(part[0], dict) for part in parts):
        rows = list(map(list, zip(*parts, strict=False)))
        return _from_rows(list(value), rows) if _have_one(map(len, parts)) else None
    if not parts or not all(isinstance(part, dict) and part for part in parts):
        return None
    if not _have_one(map(frozenset, parts)) or (len(parts) == 1 and not _are_numbers(parts[0])):
        return None
    # The rows' keys are numbers, or else they outnumber the columns.
    by_row = _are_numbers(value) and not _are_numbers(parts[0])
    if by_row or (not _are_numbers(parts[0]) and len(parts) > len(parts[0])):
        return parts if by_row else [{"id": key, **part} for key, part in value.items()]
    index = {} if _are_numbers(parts[0]) else {"id": {key: key for key in parts[0]}}
    return [{name: part[key] for name, part in (index | value).items()} for key in parts[0]]


def _from_rows(columns: list[str], rows: list[Any]) -> list[dict[str, Any]] | None:
    if not all(isinstance(row, list) and len(row) == len(columns) for row in rows):
        return None
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _have_one(values: Any) -> bool:
    return len(set(values)) == 1


def _are_numbers(keyed: dict[str, Any]) -> bool:
    return all(key.isdecimal() for key in keyed)
