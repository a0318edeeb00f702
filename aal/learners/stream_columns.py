"""The columns of a stream's rows, which no one row need have all of."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from aal.errors import AalError
from aal.io.leaks import is_named_as_labels
from aal.io.roles import are_ids
from aal.items.values import names_in
from aal.records import Kind, MixedRow

MOST = 1_000


@dataclass
class Columns:
    names: tuple[str, ...] = ()
    filled: set[str] = field(default_factory=set)
    """Those of mixed rows that have had a value."""

    def from_frame(self, row: Any, kind: Kind | None) -> Any:
        """Take a row of a frame as numbers or as a dict. `kind` is None for the first item, which settles that."""
        if not (names := names_in(row)):
            return row
        row = row.iloc[[not is_named_as_labels(name) for name in names]]
        if kind == "mixed" or (
            kind is None and any(isinstance(it, str) or are_ids(name, [it]) for name, it in row.items())
        ):
            return row.to_dict()
        self.names = tuple(names_in(row)) if kind is None else self.names
        return row

    def with_those_of(self, row: Any) -> tuple[str, ...]:
        keys = (str(name) for name in row if not is_named_as_labels(name)) if isinstance(row, Mapping) else ()
        if len(names := tuple(dict.fromkeys([*self.names, *keys]))) > max(MOST, len(self.names)):
            raise AalError(f"The rows have had over {MOST:,} different keys. Give each row the same few.")
        return names

    def take_in(self, row: MixedRow) -> bool:
        """Return whether it brings a new column, or a column's first value."""
        filled = {name for name, cell in row.items() if cell is not None}
        is_news = len(row) > len(self.names) or not filled <= self.filled
        self.names, self.filled = tuple(row), self.filled | filled
        return is_news
