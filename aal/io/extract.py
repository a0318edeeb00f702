"""From a table to its items and labels, for every command."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from aal.errors import AalError
from aal.io import choice, columns, leaks, tags, tools
from aal.io.labels import by_majority, read_labels
from aal.io.names import ANNOTATOR_NAMES, BY_A_MODEL, BY_PEOPLE, LABEL_NAMES
from aal.io.numbers import decimal_marks
from aal.io.roles import date_order, role_of
from aal.io.table import Table, as_text, counted, plain
from aal.io.values import Reading, check_size
from aal.items.base import ItemSet
from aal.records import NOUNS, Kind
from aal.utils.spool import spooled

log = logging.getLogger(__name__)

CLASSES_SHOWN = 10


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
    use: Sequence[str] = ()
    """Columns of any kind."""
    multi_label: bool = False

    @property
    def named(self) -> list[str]:
        return list(dict.fromkeys([*self.use, *self.text, *self.numeric]))

    def like(self, kind: Kind, own: Sequence[str], numeric: Sequence[str]) -> Wanted:
        """Return what reads a table as another was read, whose items came from the columns `own`."""
        if kind in ("text", "photo"):
            return replace(self, kind=kind, text=self.named or own, use=())
        if self.named:
            raise AalError(f"These are {NOUNS[kind]}, whose columns are found by their names. Leave out --text.")
        return replace(self, kind=kind, use=own, numeric=numeric)


@dataclass(frozen=True)
class FileItems:
    table: Table
    items: ItemSet
    labels: list[Any]
    """Those that the file came with: for each row a class, its Tags, or None."""
    label_column: str | None = None
    multi_label: bool = False

    @property
    def classes(self) -> list[str]:
        given = set(self.labels) - {None}
        return sorted({name for tags in given for name in tags.mentioned} if self.multi_label else given)

    def column(self, name: str) -> list[str]:
        return self.table.texts(self.table.find(name))

    def fields(self, row: int) -> list[tuple[str, str]] | None:
        """Return the cells of a row that is learned from, as they were typed and under their names."""
        table, items = self.table, self.items
        if items.kind not in ("table", "mixed") or not items.columns or len(set(table.columns)) < len(table.columns):
            return None
        return [(name, as_text(table.rows[row][table.find(name)]).strip()) for name in items.columns]

    def shown(self) -> Iterator[str]:
        """Yield what a person sees of each item."""
        for row, whole in enumerate(self.items.wholes()):
            yield "\n".join(map(": ".join, fields)) if (fields := self.fields(row)) else whole


def labelled_items(table: Table, wanted: Wanted) -> FileItems:
    sought = tools.Sought(wanted.label, wanted.classes, wanted.multi_label, as_typed=wanted.needs_labels)
    if given := tools.labels_by_tool(table, sought):
        table.notes.append(given.note)
        held_in, alone = [given.column], replace(table, columns=[table.columns[given.column]])
        labels = _labels(replace(alone, rows=spooled([cell] for cell in given.cells)), [0], wanted)
    else:
        held_in = _tag_columns(table, wanted) if wanted.multi_label else _label_columns(table, wanted)
        labels = _labels(_without_model_labels(table, held_in), held_in, wanted)
    name = ",".join(table.columns[column] for column in held_in) or None
    reading = _reading(table, wanted, held_in)
    if name == "aal_label" and reading.kind in ("table", "mixed") and not wanted.named:
        reading = _reading(table, wanted, [*held_in, *leaks.earlier_label_columns(table, labels, reading.columns)])
    items = reading.items(table)
    # Equal rows of numbers may well have turned out differently.
    if held_in and (items.kind in ("text", "photo") or any(map(table.has, ANNOTATOR_NAMES))):
        labels = by_majority(
            table, labels, np.where(items.askable[items.original], items.original, np.arange(len(items)))
        )
    found = FileItems(table, items, labels, name, wanted.multi_label)
    _note_left_out(table, wanted, reading, held_in)
    if wanted.classes and (others := [name for name in found.classes if name not in wanted.classes]):
        table.notes.append(f"These labels become classes too: {', '.join(others)}.")
    _note_classes(found)
    tell(table)
    return found


def unlabelled_reading(table: Table, wanted: Wanted) -> Reading:
    """A label column is not read. It is looked for only to keep it out of a row of numbers."""
    label = columns.named_label_column(table, None) if wanted.kind == "table" and not wanted.named else None
    reading = _reading(table, wanted, apart := [] if label is None else [label], in_parts=True)
    reading.describe(table)
    _note_left_out(table, wanted, reading, apart)
    return reading


def tell(table: Table) -> None:
    size = f"{counted(len(table.rows), 'row')}{table.form and f', read as {table.form}'}."
    log.info("%s", "\n  ".join([f"{table.name}: {size}", *table.notes]))


def _labels(table: Table, held_in: list[int], wanted: Wanted) -> list[Any]:
    if not held_in:
        table.notes.append("No column is taken as labels. If one has some, name it with --label.")
        return [None] * len(table.rows)
    if wanted.multi_label:
        return tags.read_tags(table, held_in, wanted.classes, wanted.exact_labels)
    if len(held_in) > 1:
        return tags.read_several(table, held_in, wanted.classes, wanted.exact_labels)
    return read_labels(table, held_in[0], wanted.classes, wanted.exact_labels)


def _note_classes(found: FileItems) -> None:
    given = (label for label in found.labels if label is not None)
    counts = Counter(name for label in given for name in (label.present if found.multi_label else [label]))
    if listed := [f"{name!r:.40} {count:,}" for name, count in counts.most_common(CLASSES_SHOWN)]:
        more = f", and {len(counts) - len(listed):,} more" * (len(counts) > len(listed))
        found.table.notes.append(f"{'Tags' if found.multi_label else 'Classes'}: {', '.join(listed)}{more}.")


def _tag_columns(table: Table, wanted: Wanted) -> list[int]:
    taken = list(map(table.find, wanted.named))
    found = tags.tag_columns(table, wanted.label and str(wanted.label), wanted.classes, taken)
    if found or wanted.label is not None:
        return found
    # Beside documents or photos, columns of yes and no are hardly anything else. In a table they may be features.
    ticked = [column for column in tags.ticked_columns(table) if column not in taken]
    if len(ticked) > 1 and not wanted.classes and _chosen(table, wanted, ticked, [])[0] in ("text", "photo"):
        return ticked
    return _label_columns(table, wanted)


def _label_columns(table: Table, wanted: Wanted) -> list[int]:
    if wanted.label is not None and "," in str(wanted.label) and not table.has(str(wanted.label)):
        return [table.find(name.strip()) for name in wanted.label.split(",")]
    if wanted.label is None and wanted.classes:
        label = columns.column_with_classes(table, set(map(plain, wanted.classes)), wanted.named)
    else:
        label = columns.named_label_column(table, wanted.label, wanted.named)
    if label is None and wanted.label is None:
        one_hot = tags.class_columns(table, wanted.classes, list(map(table.find, wanted.named)))
        if len(one_hot) > 1:
            return one_hot
    if label is None and wanted.label is None and not wanted.classes and not table.has_header:
        label = columns.beside_the_text(table, wanted.named)
    if label is None and wanted.needs_labels:
        photos = [column for column in range(len(table.columns)) if choice.holds_photos(table, column)]
        taken = list(map(table.find, wanted.named)) or photos or choice.text_columns(table, ())
        label = columns.only_label_column(table, taken)
    return [] if label is None else [label]


def _without_model_labels(table: Table, held_in: list[int]) -> Table:
    """goal=finish exports the model's labels beside people's. The notes stay shared."""
    names = [plain(table.columns[column]) for column in held_in]
    for name in set(BY_A_MODEL).intersection(names):
        raise AalError(f"{name} holds a model's guesses, which are no labels. Use --suggest {name}.")
    if names != ["aal_label"] or not table.has("aal_source"):
        return table
    (column,), source = held_in, table.find("aal_source")

    def is_the_models(row: list[Any]) -> bool:
        return plain(as_text(row[source])) not in BY_PEOPLE and bool(as_text(row[column]).strip())

    if not (count := sum(map(is_the_models, table.rows))):
        return table
    table.notes.append(
        f"Left out {counted(count, 'label')} that aal_source marks as a model's. To learn from them, add --suggest "
        "aal_prediction. Where you have checked one, set its aal_source to person."
    )
    rows = ([*row[:column], None, *row[column + 1 :]] if is_the_models(row) else row for row in table.rows)
    return replace(table, rows=spooled(rows))


def _reading(table: Table, wanted: Wanted, labels: list[int], in_parts: bool = False) -> Reading:
    suspects = [] if labels or wanted.named else _like_labels(table, wanted)
    kind, used = _chosen(table, wanted, labels, suspects)
    if not used:
        raise AalError(f"{table.name} has no column to learn from. {table.listing()}")
    if clash := [table.columns[column] for column in used if column in labels]:
        raise AalError(
            f"The column {clash[0]!r} cannot be both {'the text' if kind == 'text' else 'a feature'} and the label."
        )
    if not in_parts:
        check_size(table, kind, len(used))
    names = [table.columns[column] for column in used]
    if kind == "mixed" and len(set(names)) < len(names):
        raise AalError(f"{table.name} has several columns called {max(names, key=names.count)!r}. Rename them.")
    if kind == "mixed" and wanted.kind and wanted.use:  # It may spell a column otherwise than the one it is read like.
        names = list(wanted.use)
    numeric = used if kind == "table" else _numeric_among(table, wanted, used) if kind == "mixed" else []
    marks = decimal_marks(table, numeric, wanted.decimal) if numeric else []
    orders = {it: date_order(table.cells(it)) for it in used if kind == "mixed" and in_parts and _is_date(table, it)}
    day_first = {column: order == "day" for column, order in orders.items() if order in ("day", "month")}
    return Reading(kind, used, names, dict(zip(numeric, marks, strict=True)), day_first)


def _is_date(table: Table, column: int) -> bool:
    return role_of(list(map(as_text, columns.sample_of(table, column)))) == "date"


def _numeric_among(table: Table, wanted: Wanted, used: list[int]) -> list[int]:
    said = {*map(table.find, wanted.numeric)}
    is_open = set() if wanted.kind else set(used) - set(map(table.find, wanted.text))
    return [column for column in used if column in said or (column in is_open and choice.holds_numbers(table, column))]


def _note_left_out(table: Table, wanted: Wanted, reading: Reading, labels: list[int]) -> None:
    hidden = set(columns.hidden(table))
    taken = {*reading.columns, *labels, *set(columns.holders(table)) - hidden}
    if left_out := [it for it, name in enumerate(table.columns) if it not in taken and not name.startswith("aal_")]:
        is_open = not wanted.kind and reading.kind != "photo"
        hint = " To choose the columns yourself: --use, or dataset.use." * is_open
        table.notes.append(f"Not learned from: {table.named(left_out)}.{hint}")


def _like_labels(table: Table, wanted: Wanted) -> list[int]:
    """Labels that are not read as such must not be shown or learned from either."""
    every = range(len(table.columns))
    if wanted.label is None:
        return columns.named_like(table, LABEL_NAMES[:2], every)
    classes = set(map(plain, wanted.classes))
    named = columns.named_like(table, LABEL_NAMES[:2], every)
    named = named or columns.named_like(table, LABEL_NAMES, [it for it in every if columns.has_few_values(table, it)])
    named = named or [it for it in every if classes and columns.holds_only(table, it, classes)]
    # Classes such as 0 and 1 point to a column only if there is no other like it.
    alike = [
        it for it in every if classes and {plain(as_text(cell)) for cell in columns.sample_of(table, it)} == classes
    ]
    return named or (alike if len(alike) == 1 else [])


def _chosen(table: Table, wanted: Wanted, labels: list[int], suspects: list[int]) -> tuple[Kind, list[int]]:
    apart = [*labels, *suspects]
    if used := list(dict.fromkeys(map(table.find, wanted.named))):
        if wanted.kind is not None:
            return wanted.kind, used
        if wanted.use or (wanted.text and wanted.numeric):
            return choice.kind_in(table, used), used
        is_photo = len(used) == 1 and choice.holds_photos(table, used[0])
        return "table" if wanted.numeric else "photo" if is_photo else "text", used
    if wanted.kind == "text":
        if not (used := choice.text_columns(table, labels)):
            raise AalError(f"This needs documents, and {table.name} seems to have none. {table.listing()} Use --text.")
        return "text", used
    kind, used = choice.item_columns(table, apart)
    if wanted.kind == "table":
        return "table", [column for column in used if columns.is_numeric(table, column)]
    if wanted.kind not in (None, kind):
        raise AalError(f"This needs {NOUNS[wanted.kind]}, and {table.name} seems to hold {NOUNS[kind]}.")
    return kind, used
