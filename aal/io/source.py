"""`dataset=file`: a user's labelled file, for a simulation."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from aal.errors import AalError
from aal.io.extract import Wanted, labelled_items
from aal.io.labels import read_labels
from aal.io.numbers import MARKS
from aal.io.read import read_table
from aal.io.table import Hints, Table
from aal.records import UNLABELLED, Dataset
from aal.utils import checks, limits


@dataclass
class File:
    """A user's own labelled file or folder. Whatever is None is worked out from the file.

    Args:
        path: The file or folder.
        text: The column of text, or several to join.
        label: The column of labels, or with `multi_label` one for each tag.
        numeric: Columns of numbers to learn from. Together with `text`, they make a mixed row.
        exact_labels: Whether labels that differ only in letter case are different classes.
        header: Whether the first row names the columns.
        encoding: The file's encoding, such as "cp1252".
        delimiter: The character between cells.
        decimal: The decimal mark, a point or a comma.
        sheet: The sheet of a workbook.
        answers: The column of what people answered, for `oracle=recorded`.
        use: The columns to learn from, of any kind.
        multi_label: Whether a row may have several tags.
        suggest: A column with another model's labels, which the learner gets for nothing.
    """

    path: str
    text: str | list[str] | None = None
    label: str | list[str] | None = None
    numeric: list[str] | None = None
    exact_labels: bool = False
    header: bool | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    answers: str | None = None
    use: str | list[str] | None = None
    multi_label: bool = False
    suggest: str | None = None

    def load(self) -> Dataset:
        if self.header is not None:
            checks.flag("dataset.header", self.header)
        if self.decimal is not None:
            checks.one_of("dataset.decimal", self.decimal, MARKS)
        texts, numeric = _names(self.text), _names(self.numeric)
        use = _names(self.use)
        expected = (*use, *texts, *numeric, *_names(self.label), *_names(self.answers), *_names(self.suggest))
        encoding, delimiter = (None if value is None else str(value) for value in (self.encoding, self.delimiter))
        table = read_table(str(self.path), Hints(self.header, encoding, delimiter, self.decimal, self.sheet, expected))

        table, given = (table, None) if self.answers is None else _taken_out(table, str(self.answers))
        table, suggested = (table, None) if self.suggest is None else _taken_out(table, str(self.suggest))
        exact = checks.flag("dataset.exact_labels", self.exact_labels)
        wanted = Wanted(texts, numeric, ",".join(_names(self.label)) or None, needs_labels=True, exact_labels=exact)
        multi_label = checks.flag("dataset.multi_label", self.multi_label)
        found = labelled_items(table, replace(wanted, decimal=self.decimal, use=use, multi_label=multi_label))
        items, classes = found.items, found.classes
        if items.kind == "text":
            limits.SIMULATED.check(table.name, int(items.characters.sum()))
        # A row that leaves some tags open can be neither answered nor scored.
        labels = (
            [it if not it or len(it.known) == len(classes) else None for it in found.labels]
            if multi_label
            else found.labels
        )
        outcomes: list[Any] = list(dict.fromkeys(filter(None, labels))) if multi_label else classes
        if len(outcomes) < 2:
            raise AalError(
                f"A simulation needs labels of two or more classes, and {table.name} has {len(outcomes)}. "
                "To label the file yourself, use: python -m aal label"
            )
        index = {outcome: number for number, outcome in enumerate(outcomes)}
        targets = np.array([index.get(label, UNLABELLED) for label in labels])
        targets[[not items.is_long_enough(item, 1) for item in range(len(items))]] = UNLABELLED
        values = list(items.values) if items.kind == "text" else items.values
        dataset = Dataset(values, targets, tuple(classes), table.name, items.columns)
        if suggested is not None:
            if multi_label:
                raise AalError("dataset.suggest needs one class an item.")
            names = read_labels(suggested, 0, classes, exact)
            dataset = replace(dataset, suggestions=np.array([index.get(name, UNLABELLED) for name in names]))
        if multi_label:
            return replace(dataset, tag_sets=np.array([[name in it.present for name in classes] for it in outcomes]))
        return replace(dataset, answers=None if given is None else _answers(given, classes, exact))


def _answers(given: Table, classes: list[str], exact: bool) -> Any:
    recorded = read_labels(given, 0, classes, exact)
    if unknown := sorted(set(filter(None, recorded)) - set(classes)):
        raise AalError(f"{given.columns[0]!r} has the answer {unknown[0]!r}, which is not among {classes}.")
    return np.array([UNLABELLED if name is None else classes.index(name) for name in recorded])


def _taken_out(table: Table, name: str) -> tuple[Table, Table]:
    """Return the table without a column, so that it is never taken for a feature or for the truth, and that column."""
    column = table.find(name)
    alone = Table(table.name, [table.columns[column]], [[cell] for cell in table.cells(column)], table.lines)
    return table.without(column), alone


def _names(value: Any) -> list[str]:
    return [] if value is None else [str(name) for name in (value if isinstance(value, list) else [value])]
