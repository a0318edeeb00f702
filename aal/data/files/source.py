"""`dataset=file`: a user's labelled file, for a simulation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from aal import checks
from aal.data.files.extract import Wanted, labelled_items
from aal.data.files.numbers import MARKS
from aal.data.files.read import read_table
from aal.data.files.table import Hints
from aal.errors import AalError
from aal.records import UNLABELLED, Dataset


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

        exact = checks.flag("dataset.exact_labels", self.exact_labels)
        wanted = Wanted(texts, numeric, self.label, needs_labels=True, exact_labels=exact, decimal=self.decimal)
        found = labelled_items(table, wanted)
        items, classes = found.items, found.classes
        if len(classes) < 2:
            raise AalError(
                f"A simulation needs labels of two or more classes, and {table.name} has {len(classes)}. "
                "To label the file yourself, use: python -m aal label"
            )
        index: dict[str | None, int] = {name: number for number, name in enumerate(classes)}
        targets = np.array([index.get(name, UNLABELLED) for name in found.labels])
        targets[[not items.is_long_enough(item, 1) for item in range(len(items))]] = UNLABELLED
        return Dataset(items.values, targets, tuple(classes), table.name, items.columns)


def _names(value: Any) -> list[str]:
    return [] if value is None else [str(name) for name in (value if isinstance(value, list) else [value])]
