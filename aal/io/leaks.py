"""Keep labels and ids out of the rows that a script hands over, and out of an export that is read again."""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from aal.io.columns import label_text, spelling
from aal.io.names import LABEL_NAMES, TAG_NAMES
from aal.io.roles import are_ids
from aal.io.table import Table, as_text, plain
from aal.io.tags import class_columns
from aal.items.values import is_missing, unwrapped
from aal.records import Label, Tags

log = logging.getLogger(__name__)

FEWEST_ALIKE = 20  # With fewer labels, a column of numbers may equal them by chance.
ALWAYS = {"label", "labels"}


def without_label_columns(items: Any, labels: Sequence[Any], classes: Iterable[Label], source: Any = None) -> Any:
    """Take a frame or a list of dicts. `source` is the name of the column that the `labels` came from, if any."""
    items = unwrapped(items)
    if is_frame := hasattr(items, "columns") and hasattr(items, "iloc"):
        columns = dict(items.items())
    elif isinstance(items, list) and items and all(isinstance(row, Mapping) for row in items):
        columns = {name: [row.get(name) for row in items] for name in {name: None for row in items for name in row}}
    else:
        return items
    known = {_spelled(it) for it in (*classes, *labels) if not is_missing(it)}
    left_out = [
        name
        for name, cells in columns.items()
        if (isinstance(name, str) and name == source) or is_named_as_labels(name) or _holds(name, cells, labels, known)
    ]
    if len(left_out) in (0, len(columns)):
        return items
    log.warning(
        "Not learned from, since they hold labels: %s. To use them, pass labels=.", ", ".join(map(repr, left_out))
    )
    if is_frame:
        return items.drop(columns=left_out)
    return [{name: cell for name, cell in row.items() if name not in left_out} for row in items]


def earlier_label_columns(table: Table, labels: Sequence[Any], among: Sequence[int]) -> list[int]:
    """An export still has the columns that the file's own labels came from."""
    source = table.find("aal_source") if table.has("aal_source") else None
    labelled = ((row, label) for row, label in zip(table.rows, labels, strict=True) if label is not None)
    given = list(islice((it for it in labelled if source is None or it[0][source] == "file"), FEWEST_ALIKE))
    classes = {str(name) for it in set(labels) - {None} for name in (it.mentioned if isinstance(it, Tags) else [it])}
    ticked = class_columns(table, list(classes), ())

    def says(cell: Any, label: Any) -> bool:
        text = spelling(label_text(cell))
        return (
            all(spelling(str(it)) in text for it in label.present)
            if isinstance(label, Tags)
            else text == spelling(label)
        )

    def holds_them(column: int) -> bool:
        if column in ticked or plain(table.columns[column]) in TAG_NAMES[2] | ALWAYS:
            return True
        is_telling = any(getattr(label, "present", label) for _, label in given)
        return is_telling and all(says(row[column], label) for row, label in given)

    return list(filter(holds_them, among))


def without_ids(items: Any) -> Any:
    """Drop a frame's ids that differ in every row. Any others become categories, so that its rows are mixed ones."""
    if not (hasattr(items := unwrapped(items), "iloc") and hasattr(items, "columns")) or len(items.columns) < 2:
        return items
    for name, cells in list(items.items()):
        if are_ids(name, cells) and len(cells) >= FEWEST_ALIKE and cells.is_unique and len(items.columns) > 1:
            log.warning("Not learned from, since it only names each row: %r.", name)
            items = items.drop(columns=name)
        elif are_ids(name, cells):
            items = items.assign(**{name: cells.map(as_text).astype("category")})
    return items


def is_named_as_labels(name: Any) -> bool:
    return plain(str(name)) in ALWAYS or str(name).startswith("aal_")


def _holds(name: Any, cells: Any, labels: Sequence[Any], classes: Collection[str]) -> bool:
    held: set[str] = set()
    for cell in cells:
        held |= {_spelled(cell)} - {"", "-1"}
        if len(held) > max(len(classes), FEWEST_ALIKE):
            return False
    has_words = not all(text.lstrip("-").isdecimal() or text in ("true", "false") for text in held)
    if not classes:
        return plain(str(name)) in ("target", "class")
    if len(held) > 1 and held <= set(classes) and (has_words or plain(str(name)) in LABEL_NAMES[2]):
        return True
    pairs = [(_spelled(cell), _spelled(it)) for cell, it in zip(cells, labels, strict=False) if not is_missing(it)]
    return len(pairs) >= FEWEST_ALIKE and len(set(pairs)) > 1 and all(cell == label for cell, label in pairs)


def _spelled(cell: Any) -> str:
    return plain(as_text(cell)[:200])
