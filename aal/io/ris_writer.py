"""Write references as RIS. aal's own columns become notes, which reference managers show and search.

rispy writes a line break as it is, so a text could end its own record.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from aal.errors import AalError
from aal.io import decisions, papers
from aal.io.names import REASON, RIS_RECORD, TEXT_NAMES, TITLE_NAMES
from aal.io.table import Style, as_text, plain

NAMES = {
    "TI": TITLE_NAMES,
    "AB": (TEXT_NAMES[1], TEXT_NAMES[0], *TEXT_NAMES[2:]),
    "AU": (papers.NAMES["authors"],),
    "PY": (papers.NAMES["year"],),
    "T2": (papers.NAMES["journal"],),
    "DO": (papers.NAMES["doi"],),
    "KW": ({"keywords", "author keywords", "de"},),
    "AN": ({*papers.NAMES["pmid"], "eid", "ut"},),
    "ID": ({"id", "record_id", "key"},),
    "VL": (papers.NAMES["volume"],),
    "SP": (papers.NAMES["pages"],),
    "UR": ({"url", "link"},),
    "N1": ({"notes", "note"},),
}
"""What the columns of other formats are called, for each tag."""
LISTS = ("AU", "KW")
TAG = re.compile("[A-Z][A-Z0-9]")
NOTE = re.compile(r"(?m)^N1\s{1,2}[-–] (.*(?:RAYYAN-|ASReview_).*(?:\n(?![A-Z][A-Z0-9]\s{1,2}[-–]).*)*)\n?")


def write_ris(path: Path, columns: list[str], rows: Iterable[Sequence[Any]], style: Style) -> list[str]:
    """A record that came as RIS is written as it came."""
    tags = _tags_of(columns, style)
    if not {"TI", "AB"} & set(tags.values()):
        raise AalError("RIS is for references, and there is no column called title, abstract or text. Write .csv.")
    own = [name for name in columns if name.startswith("aal_") and name != RIS_RECORD]
    others = [at for at, name in enumerate(columns) if at not in tags and name not in (*own, *decisions.ASREVIEWS)]
    lost: set[int] = set()
    with path.open("w", newline="\r\n", encoding="utf-8", errors="backslashreplace") as file:
        for row in rows:
            cells = dict(zip(columns, map(as_text, row), strict=True))
            if not (record := cells.get(RIS_RECORD)):
                fields = [(tag, it) for at, tag in tags.items() for it in _values(tag, columns[at], as_text(row[at]))]
                kind = next((value for tag, value in fields if tag == "TY"), "JOUR")
                record = _lines([("TY", kind), *(it for it in dict.fromkeys(fields) if it[0] != "TY")])
                lost.update(at for at in others if as_text(row[at]))
            notes = [("N1", f"{name}: {cells[name]}") for name in own if cells[name]]
            file.write(_with_decision(f"{record.rstrip()}\n", cells) + _lines([*notes, ("ER", "")]) + "\n")
    names = [columns[at] for at in sorted(lost)]
    return [f"RIS has no place for the columns {', '.join(names[:10])}{', ...' * (len(lost) > 10)}."] if lost else []


def _lines(fields: Iterable[tuple[str, str]]) -> str:
    return "".join(f"{tag}  - {' '.join(value.splitlines())}\n" for tag, value in fields)


def _with_decision(record: str, cells: dict[str, str]) -> str:
    """An export of screened papers has ASReview's column."""
    if "aal_label" not in cells or (decision := cells.get("asreview_label")) not in ("0", "1"):
        return record
    people = (cells.get("aal_annotator") or "aal").split("; ")
    notes = decisions.as_notes(NOTE.findall(record), decision == "1", people, cells.get(REASON))
    return NOTE.sub("", record) + _lines(("N1", note) for note in notes)


def _tags_of(columns: list[str], style: Style) -> dict[int, str]:
    """Other formats have tags that look like those of RIS and mean something else."""
    tags = {column: name for column, name in enumerate(columns) if style.is_ris and TAG.fullmatch(name)}
    for tag, groups in NAMES.items():
        fitting = [at for group in groups for at, name in enumerate(columns) if plain(name) in group and at not in tags]
        tags |= dict.fromkeys(fitting if tag in ("AN", "VL", "SP") else fitting[:1], tag)  # Each database has its own.
    return dict(sorted(tags.items()))


def _values(tag: str, column: str, text: str) -> list[str]:
    parts = text.split(";") if tag in LISTS else text.split("\n") if column == tag != "AB" else [text]
    return [part.strip() for part in parts if part.strip()]
