"""More rows for a workspace: which of them are new, and what they bring with them."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np

from aal.annotations.classes import Classes
from aal.annotations.events import ItemsAdded
from aal.errors import AalError
from aal.io.columns import named_label_column, named_like
from aal.io.decisions import noted_in
from aal.io.duplicates import find_duplicates, merged_texts
from aal.io.extract import FileItems, Wanted, labelled_items
from aal.io.labels import read_labels
from aal.io.names import FILE, TEXT_NAMES, TITLE_NAMES
from aal.io.papers import Papers, papers_in
from aal.io.table import Table, as_text, counted, plain
from aal.items.base import ItemSet
from aal.records import MAX_CLASSES, Label
from aal.utils import limits
from aal.utils.spool import size_of, spooled

NO_SUGGESTED_TAGS = "--suggest needs one class an item. To see a model's tags beside each item, use --show."
PADDED = re.compile(r"\A(?:(-?\d+)\.0+|(\d{4}-\d\d-\d\d) 00:00:00)\Z")
ROW_SIZE = 300  # What a row takes in memory beside its characters.


@dataclass(frozen=True)
class Addition:
    """The body of one entry, so that rows arrive whole or not at all."""

    columns: list[str]
    """The workspace's, and then any new ones."""
    rows: list[list[Any]]
    values: list[Any]
    labels: list[Any]
    suggested: list[Label | None]

    @property
    def event(self) -> ItemsAdded:
        return ItemsAdded(self.values, self.labels, self.suggested)

    def after(self, source: FileItems, items: ItemSet) -> FileItems:
        gap = [None] * (len(self.columns) - len(source.table.columns))
        earlier: Any = spooled(row + gap for row in source.table.rows) if gap else source.table.rows
        table = replace(source.table, columns=self.columns, rows=earlier + self.rows)
        return replace(source, table=table, items=items, labels=source.labels + self.labels)


@dataclass(frozen=True)
class Arrival:
    """A table, read as the workspace's own was."""

    file: FileItems
    suggested: list[Label | None]
    set_apart: set[str]
    """The columns that do not tell one row from another."""

    def new_to(self, source: FileItems) -> Addition:
        """A row is known by its item and by the columns that both tables have. Two equal rows count as two."""
        table, own = self.file.table, source.table
        names, own_names = _keys(table.columns), _keys(own.columns)
        shared = [key for key in names if key in own_names and key[0] not in self.set_apart]
        known: dict[int, Counter[tuple]] = defaultdict(Counter)
        expected = {key for key, _ in _identities(self.file, [])}
        for key, cells in _identities(source, [own_names[key] for key in shared]):
            if key in expected:
                known[key][cells] += 1
        arriving = enumerate(_identities(self.file, [names[key] for key in shared]))
        new = [row for row, (key, cells) in arriving if key not in known or not _crossed_off(cells, known[key])]
        limits.ADDED.check(table.name, sum(size_of(table.rows[row]) + ROW_SIZE for row in new))
        further = [key for key in names if key not in own_names]
        places = [names.get(key) for key in [*own_names, *further]]
        values = self.file.items.values
        return Addition(
            columns=[*own.columns, *(table.columns[names[key]] for key in further)],
            rows=[[None if place is None else table.rows[row][place] for place in places] for row in new],
            values=values[new].tolist() if isinstance(values, np.ndarray) else [values[row] for row in new],
            labels=[self.file.labels[row] for row in new],
            suggested=[self.suggested[row] for row in new],
        )


def read_arrival(table: Table, source: FileItems, settings: dict[str, Any], scheme: Classes, wanted: Wanted) -> Arrival:
    """`wanted` has what the user said about this table. The rest follows the workspace."""
    own, classes = source.items, [str(name) for name in (*scheme.names, *scheme.successors)]
    columns = () if own.kind == "photo" and not all(map(table.has, own.columns)) else own.columns
    has_a_title = own.kind == "text" and (len(columns) == 2 or papers_in(source.table, columns))
    if has_a_title and not wanted.text and (papers_in(table) or not all(map(table.has, columns))):
        wanted = replace(wanted, text=_title_and_text(table))  # Each database of papers has its own names for them.
    if missing := [name for name in columns if not table.has(name) and not wanted.text]:
        hint = " Rename it, or name another with --text." if own.kind == "text" else ""
        raise AalError(f"{table.name} lacks the workspace's column {missing[0]!r}. {table.listing()}{hint}")
    label = wanted.label or settings.get("label", None if source.classes else "none")
    label = label if wanted.label or label in (None, "none") or table.has(label) else None
    label = None if not wanted.label and label != "none" and noted_in(table) else label
    suggest = settings["suggest"] if settings["suggest"] and table.has(settings["suggest"]) else None
    chosen = wanted.like(own.kind, columns, own.numeric)
    suggested = read_suggestions(table, suggest, classes) if suggest else [None] * len(table.rows)
    file = items_beside(table, suggest, replace(chosen, label=label, classes=classes, multi_label=source.multi_label))
    if file.items.width != own.width:
        raise AalError(f"The workspace's rows have {own.width} numbers, and those of {table.name} {file.items.width}.")
    if len({*scheme.names, *map(scheme.now, file.classes)} - {None}) > MAX_CLASSES:
        raise AalError(f"The labels of {table.name} would take the workspace past {MAX_CLASSES:,} classes.")
    own_names = [*own.columns, settings.get("label") if source.table.has(settings.get("label") or "none") else None]
    pairs = zip([*file.items.columns, file.label_column], own_names, strict=False)
    same = {name: as_own for name, as_own in pairs if as_own} if len(file.items.columns) == len(own.columns) else {}
    same = {name: as_own for name, as_own in same.items() if not table.has(as_own)}
    table = replace(table, columns=[same.get(name, name) for name in table.columns])
    if (papers := papers_in(table)) and own.kind == "text" and (earlier := papers_in(source.table, own.columns)):
        file = replace(file, items=_as_earlier(file.items, papers, own, earlier))
        table = table if table.has(FILE) else _with_its_name(table)
    set_apart = {*own.columns, *filter(None, [file.label_column, settings.get("label"), suggest])}
    set_apart |= set((file.label_column or "").split(","))
    set_apart |= {name for name in table.columns if name.startswith("aal_")}
    return Arrival(
        FileItems(table, file.items, file.labels), list(map(scheme.now, suggested)), set(map(plain, set_apart))
    )


def _title_and_text(table: Table) -> list[str]:
    found = [named_like(table, names, range(len(table.columns))) for names in (TITLE_NAMES, TEXT_NAMES)]
    is_plain = all(len(it) == 1 for it in found) or (papers_in(table) and not found[1])
    return [table.columns[it[0]] for it in found if it] if is_plain else []


def _as_earlier(items: ItemSet, papers: Papers, own: ItemSet, earlier: Papers) -> ItemSet:
    """A paper that is there already keeps its text, and so its answer."""
    found = find_duplicates(chain(earlier, papers))
    texts = merged_texts([*own.values, *items.values], chain(earlier, papers), found, fixed=len(own))
    return type(items)(list(islice(texts, len(own), None)), items.columns)


def _with_its_name(table: Table) -> Table:
    return replace(table, columns=[*table.columns, FILE], rows=spooled([*row, table.name] for row in table.rows))


def items_beside(table: Table, suggest: str | None, wanted: Wanted) -> FileItems:
    """Read a table's items and labels, without ever taking a model's column for either."""
    if suggest is None:
        return labelled_items(table, wanted)
    if wanted.multi_label:
        raise AalError(NO_SUGGESTED_TAGS)
    column = table.find(suggest)
    label = named_label_column(table, wanted.label) if wanted.label else None
    if label == column:
        raise AalError(f"The column {suggest!r} cannot hold both people's labels and a model's.")
    # Columns may be given by number, and the numbers are about to change.
    text, use = (
        [name if table.has(name) else table.columns[table.find(name)] for name in it]
        for it in (wanted.text, wanted.use)
    )
    wanted = replace(wanted, text=text, use=use, label=wanted.label if label is None else table.columns[label])
    return replace(labelled_items(table.without(column), wanted), table=table)


def read_suggestions(table: Table, column: str, classes: Sequence[str], only: bool = True) -> list[Label | None]:
    """A language model may answer anything, so with `only`, what is none of the classes is passed over."""
    labels = read_labels(replace(table, notes=[]), table.find(column), classes)
    strays = Counter(label for label in labels if label is not None and only and label not in classes)
    kept: list[Label | None] = [None if label in strays else label for label in labels]
    table.notes.append(f"A model's labels are in {column!r}: {len(kept) - kept.count(None):,} of {len(kept):,} rows.")
    if strays:
        examples = ", ".join(f"{name!r:.40}" for name, _ in strays.most_common(3))
        table.notes.append(f"Passed over {counted(strays.total(), 'label')} of no class, such as {examples}.")
    return kept


def outcome(arrival: Arrival, addition: Addition, items: ItemSet) -> dict[str, Any]:
    """Say what was added to the workspace whose items are now these."""
    added, known = len(addition.rows), len(arrival.file.labels) - len(addition.rows)
    copies = len(twins := np.flatnonzero(items.original[len(items) - added :] < len(items) - added).tolist())
    unread = sum(label is not None for label in arrival.file.labels) > sum(it is not None for it in addition.labels)
    sentences = [
        f"Added {counted(added, 'row')}, which makes {len(items):,}.",
        f"Already there: {known:,}{', whose labels stay as they are' * unread}." * bool(known),
        f"Equal to an earlier item, and sharing its label: {copies:,}." * bool(copies),
        "Where that item has a label, it stays." * any(addition.labels[row] is not None for row in twins),
    ]
    return {"added": added, "known": known, "message": " ".join(filter(None, sentences))}


def _keys(columns: list[str]) -> dict[tuple[str, int], int]:
    """Return each column's place. Columns of one name are told apart by their order."""
    counts: Counter[str] = Counter()
    keys = {}
    for place, name in enumerate(map(plain, columns)):
        keys[name, counts[name]] = place
        counts[name] += 1
    return keys


def _identities(file: FileItems, columns: list[int]) -> Iterator[tuple[int, tuple]]:
    """Return hashes, which take less room. A cell is None if its row came without that column."""
    cells = (tuple(None if row[at] is None else hash(settled(row[at])) for at in columns) for row in file.table.rows)
    keys = map(settled if file.items.kind == "text" else _spelled, file.items.keys())
    return zip(map(hash, keys), cells, strict=True)


def _spelled(key: Hashable) -> str:
    """Some numbers have one hash, as -1 and -2 do."""
    return repr(key)


def settled(cell: Any) -> str:
    """Return what is left the same when another program saves the file.

    >>> settled("7.0") == settled(7), settled("cafe\\u0301 ") == settled("café"), settled("007") == settled(7)
    (True, True, False)
    """
    return PADDED.sub(r"\1\2", unicodedata.normalize("NFC", as_text(cell).strip()))


def _crossed_off(cells: tuple, known: Counter[tuple]) -> bool:
    """Take a row that these cells do not contradict off the known ones, if there is one."""
    gapped = known if None in cells else (it for it in known if None in it)
    fitting = (it for it in gapped if all(None in pair or pair[0] == pair[1] for pair in zip(it, cells, strict=True)))
    if (found := cells if cells in known else next(fitting, None)) is None:
        return False
    known[found] -= 1
    if not known[found]:
        del known[found]
    return True
