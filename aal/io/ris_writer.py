"""Write references as RIS. aal's own columns become notes, which reference managers show and search.

rispy writes a line break as it is, so a text could end its own record.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from aal.errors import AalError
from aal.io.names import TEXT_NAMES, TITLE_NAMES
from aal.io.table import Style, as_text, plain

NAMES = {
    "TI": TITLE_NAMES,
    "AB": (TEXT_NAMES[1], TEXT_NAMES[0], *TEXT_NAMES[2:]),
    "AU": ({"authors", "author", "au"},),
    "PY": ({"year", "publication year", "py"},),
    "T2": ({"journal", "source title", "publication title", "so"},),
    "DO": ({"doi", "di"},),
    "KW": ({"keywords", "author keywords", "de"},),
    "AN": ({"pmid", "pubmed id", "eid", "ut"},),
    "ID": ({"id", "record_id", "key"},),
    "VL": ({"volume", "vl", "vi"},),
    "UR": ({"url", "link"},),
}
"""What the columns of other formats are called, for each tag."""
LISTS = ("AU", "KW")
TAG = re.compile("[A-Z][A-Z0-9]")


def write_ris(path: Path, columns: list[str], rows: Iterable[Sequence[Any]], style: Style) -> list[str]:
    tags = _tags_of(columns, style)
    if not {"TI", "AB"} & set(tags.values()):
        raise AalError("RIS is for references, and there is no column called title, abstract or text. Write .csv.")
    own = [column for column, name in enumerate(columns) if name.startswith("aal_")]
    with path.open("w", newline="\r\n", encoding="utf-8", errors="backslashreplace") as file:
        for row in rows:
            fields = [(tag, value) for at, tag in tags.items() for value in _values(tag, columns[at], as_text(row[at]))]
            fields += [("N1", f"{columns[at]}: {as_text(row[at])}") for at in own if as_text(row[at])]
            kind = next((value for tag, value in fields if tag == "TY"), "JOUR")
            lines = [("TY", kind), *(field for field in fields if field[0] != "TY"), ("ER", "")]
            file.writelines([*(f"{tag}  - {' '.join(value.splitlines())}\n" for tag, value in lines), "\n"])
    lost = [name for column, name in enumerate(columns) if column not in tags and column not in own]
    return [f"RIS has no place for the columns {', '.join(lost[:10])}{', ...' * (len(lost) > 10)}."] if lost else []


def _tags_of(columns: list[str], style: Style) -> dict[int, str]:
    """Other formats have tags that look like those of RIS and mean something else."""
    tags = {column: name for column, name in enumerate(columns) if style.is_ris and TAG.fullmatch(name)}
    for tag, groups in NAMES.items():
        fitting = (at for group in groups for at, name in enumerate(columns) if plain(name) in group and at not in tags)
        if (column := next(fitting, None)) is not None:
            tags[column] = tag
    return dict(sorted(tags.items()))


def _values(tag: str, column: str, text: str) -> list[str]:
    parts = text.split(";") if tag in LISTS else text.split("\n") if column == tag != "AB" else [text]
    return [part.strip() for part in parts if part.strip()]
