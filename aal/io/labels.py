"""A column of labels. They stay as typed, except that the spellings of one class become one."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from aal.errors import AalError
from aal.io.columns import NO_LABEL, label_text, spelling
from aal.io.table import NULLS, Table, as_text, counted, plain
from aal.records import MAX_CLASSES, Array, Tags

FEWEST_TO_JUDGE = 20
NEARLY_ALL = 0.8
MOST_SPELLINGS = 50_000  # Enough to tell that there are too many classes.
SEPARATORS = "\n|;,"  # Of tags. The first that a column has is the one.
HASH = r"(?<=\S)#(?=[^#\s])"  # As doccano joins tags. C# and #news stay whole.
LIST = re.compile(r"""\[\s*(?:["'\d].*)?\]""", re.DOTALL)
PLACEHOLDERS = {"n/a", "none", "?", "-", "."}
IF_A_CLASS = "If it is a class, name it in --classes or, in a simulation, add dataset.exact_labels=true."
FOR_TAGS = "If a row may have several tags, add --multi-label or, in a simulation, dataset.multi_label=true."


def read_labels(table: Table, column: int, classes: Sequence[str] = (), exact: bool = False) -> list[str | None]:
    """Return each row's label, or None for an empty cell. A label that is among `classes` takes their spelling."""
    typed = _typed(table, column)
    counts = Counter({text: count for text, count in Counter(typed).items() if plain(text)})
    is_own = plain(table.columns[column]) == "aal_label"
    for mark in {NO_LABEL, f"{NO_LABEL}.0"} & counts.keys() if not is_own and NO_LABEL not in classes else ():
        if mark not in classes and (classes or len(counts) == 1):
            rows = counted(counts.pop(mark), "row")
            table.notes.append(f"Took {mark} as no label, in {rows}. If it is a class, name it in --classes.")
    for mark in [] if is_own or exact else nulls_among(counts, classes):
        table.notes.append(f"Took {mark} as no label, in {counted(counts.pop(mark), 'row')}. {IF_A_CLASS}")
    names, title = spelled(table, counts, classes, exact), table.columns[column]
    distinct, joined = len(set(names.values())), _joined(counts)
    hint = f" {FOR_TAGS}" if joined else ""
    if counts.total() >= FEWEST_TO_JUDGE and distinct > NEARLY_ALL * counts.total() and distinct > len(classes):
        raise AalError(
            f"{title!r} has {distinct:,} different values in {counts.total():,} rows, so it seems to be the wrong "
            f"column for labels. {table.listing()} Name another with --label or, in a simulation, dataset.label=.{hint}"
        )
    if distinct > MAX_CLASSES:
        raise AalError(
            f"{title!r} has {distinct:,} classes, and the limit is {MAX_CLASSES:,}. Merge some of them.{hint}"
        )
    table.notes.append(f"The labels are in {title!r}: {counted(counts.total(), 'labelled row')} of {len(typed):,}.")
    if not joined and any(LIST.fullmatch(as_text(row[column])) for row in table.sample):
        table.notes.append(f"Read a list of one label as that label, and an empty list as none. {FOR_TAGS}")
    if joined:
        table.notes.append(
            f"Warning: {len(joined):,} of its {distinct:,} classes look like joined tags, such as {joined[0]!r:.60}. "
            f"Each is read as a class of its own.{hint}"
        )
    return [names.get(text) for text in typed]


def nulls_among(labels: Collection[str], classes: Sequence[str]) -> list[str]:
    """N/A, None or a dash may be a class, but not where the classes are named and it is not among them."""
    nulls = (it for it in labels if it in NULLS or (classes and plain(it[:20]) in PLACEHOLDERS))
    return sorted(it for it in nulls if plain(it) not in map(plain, classes))


def _typed(table: Table, column: int) -> list[str]:
    spellings: dict[str, str] = {}  # So that equal labels are one string.
    typed = []
    for row, cell in enumerate(table.cells(column)):
        if isinstance(cell, list | dict) and (
            isinstance(cell, dict) or cell[1:] or as_text(cell).startswith(("[[", "[{"))
        ):
            raise AalError(
                f"{table.place(row, column)} holds a {type(cell).__name__}. Give one label a row. {FOR_TAGS}"
            )
        typed.append(spellings.setdefault(text := label_text(cell), text))
        if len(spellings) > MOST_SPELLINGS:
            break
    return typed


def spelled(table: Table, counts: Counter[str], classes: Sequence[str], exact: bool) -> dict[str, str]:
    """Return the name that each spelling stands for."""
    key = str if exact else spelling
    spellings = {key(name): name for name in reversed([*classes, *(text for text, _ in counts.most_common())])}
    # pandas writes whole numbers with a decimal point, once their column has a gap.
    spellings |= {f"{name}.0": name for name in classes if re.fullmatch(r"-?\d+", name)}
    names = {text: text if text in classes else spellings[key(text)] for text in counts}
    if merged := [f"{text!r} as {name!r}" for text, name in names.items() if text != name]:
        table.notes.append(f"Read {', '.join(merged[:5])}{' and so on' if len(merged) > 5 else ''}.")
    return names


def _joined(labels: Collection[str]) -> list[str]:
    """Return those that are lists, or are made of parts which other labels have too."""
    parts = {label: {plain(part) for part in re.split(f"[{SEPARATORS}]|{HASH}", label)} - {""} for label in labels}
    uses = Counter(part for own in parts.values() for part in own)
    is_shared = {label: len(own) > 1 and all(uses[part] > 1 for part in own) for label, own in parts.items()}
    return [label for label in labels if is_shared[label] or LIST.fullmatch(label)]


def by_majority(table: Table, labels: list[Any], original: Array) -> list[Any]:
    """Rows of one item are votes on it, and each gets the label that most of them have. A tie gives none."""
    votes: dict[int, list[Any]] = {}
    for row in np.flatnonzero(np.bincount(original)[original] > 1).tolist():
        if labels[row] is not None:
            votes.setdefault(int(original[row]), []).append(labels[row])
    decided = {item: majority(own) for item, own in votes.items() if len(set(own)) > 1}
    if decided:
        ties = list(decided.values()).count(None)
        table.notes.append(
            f"The rows of {counted(len(decided), 'item')} have different labels, and the majority's stands."
            + f" A tie leaves {ties:,} of them unlabelled." * bool(ties)
        )
    return [decided.get(item, label) for item, label in zip(original.tolist(), labels, strict=True)]


def majority(votes: Sequence[Any]) -> Any:
    """Tags are voted on one by one."""
    if votes and isinstance(votes[0], Tags):
        yes, no = (Counter(name for it in votes for name in getattr(it, side)) for side in ("present", "absent"))
        return Tags(frozenset(yes - no), frozenset(no - yes)) if yes != no else None
    ranked = [*Counter(votes).most_common(2), (None, 0), (None, 0)]
    return ranked[0][0] if ranked[0][1] > ranked[1][1] else None
