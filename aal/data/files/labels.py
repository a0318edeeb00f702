"""A column of labels. They stay as typed, except that spellings which differ in case or spaces become one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from aal.data.files.table import Table, counted, plain
from aal.errors import AalError
from aal.records import MAX_CLASSES

FEWEST_TO_JUDGE = 20
NEARLY_ALL = 0.8


def read_labels(table: Table, column: int, classes: Sequence[str] = (), exact: bool = False) -> list[str | None]:
    """Return each row's label, or None for an empty cell. A label that is among `classes` takes their spelling."""
    for row, cells in enumerate(table.rows):
        if isinstance(cells[column], list | dict):
            raise AalError(f"{table.place(row, column)} holds a {type(cells[column]).__name__}. Give one label a row.")
    typed = [text.strip() for text in table.texts(column)]
    counts = Counter(text for text in typed if plain(text))
    key = str if exact else plain
    spellings = {key(name): name for name in reversed([*classes, *(text for text, _ in counts.most_common())])}
    names = {text: text if text in classes else spellings[key(text)] for text in counts}
    distinct, title = len(set(names.values())), table.columns[column]
    if counts.total() >= FEWEST_TO_JUDGE and distinct > NEARLY_ALL * counts.total() and distinct > len(classes):
        raise AalError(
            f"{title!r} has {distinct:,} different values in {counts.total():,} rows, so it seems to be the wrong "
            f"column for labels. {table.listing()} Name another with --label or, in a simulation, dataset.label=."
        )
    if distinct > MAX_CLASSES:
        raise AalError(f"{title!r} has {distinct:,} classes, and the limit is {MAX_CLASSES:,}. Merge some of them.")
    table.notes.append(f"The labels are in {title!r}: {counted(counts.total(), 'labelled row')} of {len(typed):,}.")
    if merged := [f"{text!r} as {name!r}" for text, name in names.items() if text != name]:
        table.notes.append(f"Read {', '.join(merged[:5])}{' and so on' if len(merged) > 5 else ''}.")
    return [names.get(text) for text in typed]
