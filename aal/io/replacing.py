"""Whether a file that an output would replace holds someone's data."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from aal.errors import AalError
from aal.io.read import read_table
from aal.io.table import Hints

START = 65_536  # Bytes. An earlier output names its columns within these, and need not be read.


def refuse_to_replace_data(output: Path, columns: Sequence[str]) -> None:
    """Refuse a file that has items in these columns, and that aal did not write. An input may have been moved there."""
    if not columns or not output.is_file():
        return
    try:
        with output.open("rb") as file:
            table = None if b"aal_prediction" in file.read(START) else read_table(output, Hints(names=tuple(columns)))
    except (AalError, OSError):
        return
    if table and table.has_header and all(map(table.has, columns)) and not table.has("aal_prediction"):
        raise AalError(f"{output} holds rows that aal did not write, and would be overwritten. Choose another name.")
