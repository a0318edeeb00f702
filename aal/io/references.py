"""References as lines with tags: RIS, PubMed's format, and Web of Science's plain text.

rispy has no reader for PubMed, and it silently loses a record that lacks its ER line. The tests compare.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from aal.io.content import Content
from aal.io.keyed import keyed_table
from aal.io.table import Hints, Style, Table

LISTS = ("authors", "keywords")
"""The columns whose values have semicolons between them. In others, each value has a line."""
OWN_NOTE = re.compile(r"(aal_\w+): (.*)")

Fields = dict[str, list[str]]


@dataclass(frozen=True)
class Tagged:
    name: str
    line: re.Pattern[str]
    """Matches a line that starts a field, with its tag and its value."""
    first_tag: str
    columns: dict[str, tuple[str, ...]]
    """Each is filled from the first of its tags that a record has. Other tags are columns as they are."""
    listed: tuple[str, ...] = ()
    """Tags whose next line is another value, and not more of the same."""

    def starts(self, text: str) -> bool:
        """Some databases put a few lines of their own first."""
        tags = [found[1] for line in text[:5_000].splitlines()[:40] if (found := self.line.match(line))]
        return self.first_tag in tags[:3] and len(set(tags)) > 1


RIS = Tagged(
    "RIS",
    re.compile(r"\ufeff?([A-Z][A-Z0-9])\s{1,2}[-–](?:\s|$)(.*)"),
    "TY",
    {
        "title": ("TI", "T1"),
        "abstract": ("AB", "N2"),
        "authors": ("AU", "A1"),
        "year": ("PY", "Y1"),
        "journal": ("T2", "JF", "JO"),
        "doi": ("DO",),
        "keywords": ("KW",),
    },
    listed=("KW",),
)
PUBMED = Tagged(
    "PubMed's format",
    re.compile(r"\ufeff?(?=.{4}- )([A-Z]{2,4}) *- (.*)"),
    "PMID",
    {
        "title": ("TI", "BTI"),
        "abstract": ("AB", "OAB"),
        "authors": ("FAU", "AU"),
        "year": ("DP",),
        "journal": ("JT", "TA"),
        "keywords": ("OT", "MH"),
    },
)
WEB_OF_SCIENCE = Tagged(
    "Web of Science's plain text",
    re.compile(r"\ufeff?([A-Z][A-Z0-9])(?: (?!-)|$)(.*)"),
    "PT",
    {"title": ("TI",), "abstract": ("AB",), "authors": ("AU",), "year": ("PY",), "journal": ("SO",), "doi": ("DI",)},
    listed=("AU", "AF", "CR", "C1"),
)


def tagged_format(start: str) -> Tagged | None:
    is_wos = bool(re.match(r"FN .*\s+VR ", start))
    return WEB_OF_SCIENCE if is_wos else next((it for it in (RIS, PUBMED) if it.starts(start)), None)


def read_references(content: Content, tagged: Tagged, hints: Hints) -> Table:
    records = ((line, _cells(fields, tagged)) for line, fields in _records(content.lines(), tagged))
    table = keyed_table(content.name, records, hints)
    return replace(table, style=Style(is_ris=tagged is RIS), form=f"references in {tagged.name}")


def _records(lines: Iterable[str], tagged: Tagged) -> Iterator[tuple[int, Fields]]:
    fields: Fields = {}
    start, tag = 0, ""
    for number, line in enumerate(lines, start=1):
        if found := tagged.line.match(line.rstrip("\r\n")):
            tag = found[1]
            if tag in (tagged.first_tag, "ER") and fields:
                yield start, fields
                fields = {}
            if tag == tagged.first_tag or fields:
                start = start if fields else number
                fields.setdefault(tag, []).append(found[2].strip())
        elif fields and (more := line.strip()):
            is_another = tag in tagged.listed
            fields[tag][-1:] = [fields[tag][-1], more] if is_another else [f"{fields[tag][-1]} {more}".strip()]
    if fields:
        yield start, fields


def _cells(fields: Fields, tagged: Tagged) -> dict[str, str]:
    cells, own = {}, {}
    for column, tags in tagged.columns.items():
        tag = next((tag for tag in tags if any(fields.get(tag, ()))), "")
        cells[column] = ("; " if column in LISTS else " ").join(fields.pop(tag, ()))
    if tagged is PUBMED:
        ids = [*fields.get("LID", ()), *fields.get("AID", ())]
        cells["doi"] = next((it.removesuffix(" [doi]") for it in ids if it.endswith(" [doi]")), "")
    if tagged is RIS and "N1" in fields:
        own = {found[1]: found[2] for note in fields["N1"] if (found := OWN_NOTE.fullmatch(note))}
        fields["N1"] = [note for note in fields["N1"] if not OWN_NOTE.fullmatch(note)]
    return cells | {tag: "\n".join(values) for tag, values in fields.items() if values} | own
