"""`dataset=file`: a user's labelled file, for a simulation."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np

from aal import checks
from aal.data.files import columns
from aal.data.files.labels import read_labels
from aal.data.files.numbers import MARKS
from aal.data.files.read import read_table
from aal.data.files.table import Hints
from aal.errors import AalError
from aal.records import UNLABELLED, Dataset, Items

log = logging.getLogger(__name__)


@dataclass
class File:
    path: str
    text: str | list[str] | None = None
    label: str | None = None
    numeric: list[str] | None = None
    exact_labels: bool = False
    header: bool | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None

    def load(self) -> Dataset:
        if self.header is not None:
            checks.flag("dataset.header", self.header)
        if self.decimal is not None:
            checks.one_of("dataset.decimal", self.decimal, MARKS)
        texts, numeric = _names(self.text), _names(self.numeric)
        expected = (*texts, *numeric, *_names(self.label))
        encoding, delimiter = (None if value is None else str(value) for value in (self.encoding, self.delimiter))
        table = read_table(str(self.path), Hints(self.header, encoding, delimiter, self.decimal, self.sheet, expected))

        label = columns.named_label_column(table, self.label, [*texts, *numeric])
        chosen = [] if numeric else columns.text_columns(table, texts, label)
        if label is None:
            label = columns.only_label_column(table, chosen or [table.find(name) for name in numeric])
        labels = read_labels(table, label, exact=checks.flag("dataset.exact_labels", self.exact_labels))
        if chosen:
            items: Items = columns.documents(table, chosen)
        else:
            chosen = columns.numeric_columns(table, numeric, label)
            if label in chosen:
                raise AalError(f"The column {table.columns[label]!r} cannot be both a feature and the label.")
            items = columns.numbers(table, chosen, self.decimal)
        log.info("\n  ".join([f"{table.name}:", *table.notes]))

        classes = sorted({name for name in labels if name is not None})
        if len(classes) < 2:
            raise AalError(
                f"A simulation needs labels of two or more classes, and {table.columns[label]!r} has {len(classes)}. "
                "To label the file yourself, use: python -m aal label"
            )
        index: dict[str | None, int] = {name: number for number, name in enumerate(classes)}
        targets = np.array([index.get(name, UNLABELLED) for name in labels])
        if isinstance(items, list):
            targets[[not text for text in items]] = UNLABELLED
        names = tuple(table.columns[column] for column in chosen) if table.has_header else ()
        return Dataset(items, targets, tuple(classes), table.name, names)


def _names(value: Any) -> list[str]:
    return [] if value is None else [str(name) for name in (value if isinstance(value, list) else [value])]
