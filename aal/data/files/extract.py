"""From a table to its items and labels, for every command."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from aal.data.files import columns
from aal.data.files.labels import read_labels
from aal.data.files.table import Table, plain
from aal.errors import AalError
from aal.items.base import ItemSet
from aal.items.kinds import Documents, NumericRows
from aal.records import Kind

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Wanted:
    """What a user has said about the columns, and what a command needs of them. The rest is worked out."""

    text: Sequence[str] = ()
    numeric: Sequence[str] = ()
    label: str | None = None
    classes: Sequence[str] = ()
    """They help to find the label column, and settle the labels' spelling."""
    kind: Kind | None = None
    needs_labels: bool = False
    exact_labels: bool = False
    decimal: str | None = None


@dataclass(frozen=True)
class FileItems:
    table: Table
    items: ItemSet
    labels: list[str | None]
    """Those that the file came with."""
    label_column: str | None = None

    @property
    def classes(self) -> list[str]:
        return sorted({label for label in self.labels if label is not None})


def labelled_items(table: Table, wanted: Wanted) -> FileItems:
    if wanted.label is None and wanted.classes:
        label = columns.column_with_classes(table, set(map(plain, wanted.classes)), wanted.text)
    else:
        label = columns.named_label_column(table, wanted.label, [*wanted.text, *wanted.numeric])
    text = _text_columns(table, wanted, label)
    if label is None and wanted.needs_labels:
        label = columns.only_label_column(table, text or [table.find(name) for name in wanted.numeric])
    if label is None:
        labels: list[str | None] = [None] * len(table.rows)
        table.notes.append("No column is taken as labels. If one has some, name it with --label.")
    else:
        labels = read_labels(table, label, wanted.classes, wanted.exact_labels)
        _note_model_labels(table, label, labels)
    if wanted.classes and (others := sorted(set(filter(None, labels)) - set(wanted.classes))):
        table.notes.append(f"These labels become classes too: {', '.join(others)}.")
    return FileItems(table, _items(table, wanted, text, label), labels, None if label is None else table.columns[label])


def unlabelled_items(table: Table, wanted: Wanted) -> ItemSet:
    """A label column is not read. It is looked for only to keep it out of a row of numbers."""
    label = columns.named_label_column(table, None) if wanted.kind == "table" and not wanted.numeric else None
    return _items(table, wanted, _text_columns(table, wanted, label), label)


def _note_model_labels(table: Table, label: int, labels: list[str | None]) -> None:
    """goal=finish exports the model's labels beside people's."""
    names = list(map(plain, table.columns))
    if names[label] == "aal_label" and "aal_source" in names:
        sources = (plain(str(row[names.index("aal_source")])) for row in table.rows)
        if count := sum(source == "model" and name is not None for source, name in zip(sources, labels, strict=True)):
            table.notes.append(
                f"{count:,} labels are marked as the model's in aal_source. They are read like the rest."
            )


def _text_columns(table: Table, wanted: Wanted, label: int | None) -> list[int]:
    text = [] if wanted.numeric or wanted.kind == "table" else columns.text_columns(table, wanted.text, label)
    if wanted.kind == "text" and not text:
        raise AalError(f"This needs documents, and {table.name} seems to have none. {table.listing()} Use --text.")
    return text


def _items(table: Table, wanted: Wanted, text: list[int], label: int | None) -> ItemSet:
    used = text or columns.numeric_columns(table, wanted.numeric, label)
    if label in used:
        raise AalError(f"The column {table.columns[label]!r} cannot be both a feature and the label.")
    names = [table.columns[column] for column in used] if table.has_header else []
    if text:
        items: ItemSet = Documents(columns.documents(table, used), names)
    else:
        items = NumericRows(columns.numbers(table, used, wanted.decimal), names)
    log.info("\n  ".join([f"{table.name}:", *table.notes]))
    return items
