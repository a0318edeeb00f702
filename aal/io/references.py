"""References in RIS, PubMed's format, Web of Science's plain text, EndNote's tagged form, BibTeX or CSV, in any mix.

rispy reads one format a file, and silently loses a record that lacks its ER line. The tests compare.
"""

from __future__ import annotations

import csv
import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from aal.errors import AalError
from aal.io.content import Content
from aal.io.keyed import keyed_table
from aal.io.names import FILE, RIS_RECORD
from aal.io.papers import NAMES
from aal.io.table import Hints, Style, Table, plain

LISTS = ("authors", "keywords")
"""The columns whose values have semicolons between them. In others, each value has a line."""
COLUMNS = ("title", "abstract", "authors", "year", "journal", "doi", "keywords")
OWN_NOTE = re.compile(r"(?:<p>)?(aal_\w+): (.*?)(?:</p>)?")

Fields = dict[str, list[str]]
Numbered = tuple[int, dict[str, str]]


@dataclass(frozen=True)
class Format:
    name: str
    start: str
    """Matches a record's first line."""
    field: str = ""
    """Matches a line that starts a field, with its tag and its value."""
    tags: tuple[str, ...] = ()
    """Each of the COLUMNS is filled from the first of its tags that a record has. Others are columns as they are."""
    listed: tuple[str, ...] = ()
    """Tags whose next line is another value, and not more of the same."""


def _cell(*fields: str) -> str:
    names = "|".join(re.escape(name) for field in fields for name in NAMES[field])
    return rf'(?=(?i:(?:.*[,;\t])?"?(?:{names})"?(?:[,;\t]|\s*$)))'


RIS = Format(
    "RIS",
    r"TY\s{1,2}[-–]\s",
    r"([A-Z][A-Z0-9])\s{1,2}[-–](?:\s|$)(.*)",
    ("TI T1 BT CT", "AB N2", "AU A1", "PY Y1", "T2 JF JO JA", "DO", "KW"),
    listed=("KW",),
)
PUBMED = Format(
    "PubMed's format",
    r"PMID- \d",
    r"(?=.{4}- )([A-Z]{2,4}) *- (.*)",
    ("TI BTI", "AB OAB", "FAU AU", "DP", "JT TA", "", "OT MH"),
)
WEB_OF_SCIENCE = Format(
    "Web of Science's plain text",
    r"PT [A-Z]\s*$",
    r"([A-Z][A-Z0-9])(?: (?!-)|$)(.*)",
    ("TI", "AB", "AU", "PY", "SO", "DI"),
    listed=("AU", "AF", "CR", "C1"),
)
ENDNOTE = Format("EndNote's tagged form", r"%0 \w", r"(%\S)(?: |$)(.*)", ("%T", "%X", "%A", "%D", "%J %B", "%R", "%K"))
BIBTEX = Format(
    "BibTeX",
    r"\s*@(?i:string\s*{|[a-z]+\s*{[^,{}]*,\s*(?:$|\w+\s*=))",
    tags=("title", "abstract", "author", "year date", "journal journaltitle booktitle", "doi", "keywords"),
)
CSV = Format("CSV", r"(?!\s|%|\w+\s+[-=] )(?=[^=]*[,;\t])" + _cell("title") + _cell("abstract", "doi", "pmid"))
FORMATS = (RIS, PUBMED, WEB_OF_SCIENCE, ENDNOTE, BIBTEX, CSV)
START = re.compile("|".join(f"({it.start})" for it in FORMATS))
# Where one file ended without a line break, or the next began with a byte order mark.
SEAM = re.compile(
    r"\ufeff(?=TY |PMID-|FN |%0 |@)|(?:(?<=^ER  - )|(?<=^ER  -)|(?<=^EF)|(?<=^}))(?=TY  -|PMID-|FN |%0 |@)"
)
ENCLOSED = re.compile(r'\A["{](.*)["}]\Z', re.DOTALL)
FRAME = ("FN ", "VR ", "EF", "ER")
ENDNOTES_OTHERS = {"%V": "volume", "%P": "pages", "%U": "url", "%Z": "notes"}


def is_a_search(start: str) -> bool:
    return _started(start.partition("\n")[0]) is CSV or holds_references(start)


def holds_references(start: str) -> bool:
    """Some databases put a few lines of their own first. A table alone has a reader that knows more of its faults."""
    lines = start.splitlines()[:10_000]
    found = [(at, form) for at, line in enumerate(lines) if (form := _started(line))]
    tagged = next(((at, it) for at, it in found if it is not CSV), None)
    if tagged is None or not (tagged[0] < 40 or found[0] == (0, CSV)):
        return False
    at, form = tagged
    return form is BIBTEX or any(re.match(form.field, line) for line in lines[at + 1 : at + 4])


def read_references(content: Content, hints: Hints) -> Table:
    forms: dict[Format, None] = {}

    def records() -> Iterator[Numbered]:
        for form, first, lines in _stretches(content.lines()):
            forms[form] = None
            source = {} if form is next(iter(forms)) else {FILE: f"{content.path.name} ({form.name})"}
            if form is BIBTEX:
                found = _from_bibtex(lines, first, content.name)
            else:
                found = _from_csv(lines, first) if form is CSV else iter([(first, _from_tags(lines, form))])
            yield from ((line, source | cells) for line, cells in found)

    table, names = keyed_table(content.name, records(), hints), " and ".join(it.name for it in forms)
    return replace(table, style=Style(is_ris=list(forms) == [RIS]), form=f"references in {names}")


def _started(line: str) -> Format | None:
    return FORMATS[found.lastindex - 1] if (found := START.match(line[:2_000])) and found.lastindex else None


def _stretches(lines: Iterable[str]) -> Iterator[tuple[Format, int, list[str]]]:
    """Yield each tagged record and each run of BibTeX or CSV, with its format and the number of its first line."""
    form: Format | None = None
    first, held, has_ended = 0, list[str](), False
    for number, whole in enumerate(lines, start=1):
        for line in SEAM.split(whole):
            starts = _started(line := line.lstrip("\ufeff"))
            if has_ended and form and not starts and re.match(form.field, line) and not line.startswith(FRAME):
                starts = form  # A record that lacks its first line.
            if starts and not (form is starts is BIBTEX):
                yield from [(form, first, held)] if form else ()
                form, first, held, has_ended = starts, number, [], False
            has_ended |= form in (RIS, WEB_OF_SCIENCE) and line.split()[:1] == ["ER"] and len(line) < 10
            held.append(line)
    yield from [(form, first, held)] if form else ()


def _from_tags(lines: list[str], form: Format) -> dict[str, str]:
    fields: Fields = {}
    own, kept, tag, field = {}, [], "", re.compile(form.field)
    for line in (line.rstrip("\r\n") for line in lines):
        if found := field.match(line):
            if (tag := found[1]) == "ER":
                break
            if tag == "N1" and (note := OWN_NOTE.fullmatch(found[2].strip())):
                own[note[1]] = note[2]
                continue
            fields.setdefault(ENDNOTES_OTHERS.get(tag, tag), []).append(found[2].strip())
        elif (more := line.strip()) and (values := fields.get(ENDNOTES_OTHERS.get(tag, tag))):
            values[-1:] = [values[-1], more] if tag in form.listed else [f"{values[-1]} {more}".strip()]
        kept.append(line)
    return _cells(fields, form) | own | ({RIS_RECORD: "\n".join(kept).strip()} if form is RIS else {})


def _cells(fields: Fields, form: Format) -> dict[str, str]:
    cells = {}
    for column, tags in zip(COLUMNS, form.tags, strict=False):
        tag = next((tag for tag in tags.split() if any(fields.get(tag, ()))), "")
        cells[column] = ("; " if column in LISTS else " ").join(fields.pop(tag, ()))
    if form is PUBMED:
        ids = [*fields.get("LID", ()), *fields.get("AID", ())]
        cells["doi"] = next((it.removesuffix(" [doi]") for it in ids if it.endswith(" [doi]")), "")
    return cells | {tag: "\n".join(values) for tag, values in fields.items() if tag not in cells and any(values)}


def _from_bibtex(lines: list[str], first: int, name: str) -> Iterator[Numbered]:
    import bibtexparser
    from bibtexparser.model import Entry, ParsingFailedBlock

    logging.getLogger("bibtexparser").setLevel(logging.ERROR)
    for block in bibtexparser.parse_string("".join(lines)).blocks:
        line = first + (block.start_line or 0)
        # Two searches may use one key. The parser then leaves the values in their braces.
        entry = block.ignore_error_block if isinstance(block, ParsingFailedBlock) else block
        if entry is None:
            raise AalError(f"{name}, line {line}, starts a BibTeX entry that is not closed. Mend its braces.")
        if isinstance(entry, Entry):
            values = {it.key.lower(): str(it.value) for it in entry.fields}
            values = values if entry is block else {key: ENCLOSED.sub(r"\1", text) for key, text in values.items()}
            fields = {key: [_without_latex(key, text)] for key, text in values.items()}
            fields["author"] = fields.get("author", [""])[0].split(" and ")
            yield line, _cells(fields, BIBTEX) | {"key": entry.key}


def _without_latex(key: str, text: str) -> str:
    """Databases leave % and & as they are, where LaTeX would see a comment or a table."""
    if key in ("doi", "url", "file"):
        return re.sub(r"[\\{}]", "", text)
    if re.search(r"[\\{$]", text):
        text = _latex().latex_to_text(re.sub(r"(?<!\\)([%&#]|\$(?=\d))", r"\\\1", text))
    return " ".join(text.split())


@cache
def _latex() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()


def _from_csv(lines: list[str], first: int) -> Iterator[Numbered]:
    reader = csv.reader(lines, delimiter=max(",;\t", key=lines[0].count))
    names = next(reader)
    names = [next((column for column in COLUMNS if plain(it) in NAMES.get(column, ())), it) for it in names]
    for cells in filter(any, reader):
        if len(cells) > 1:
            yield first + reader.line_num - 1, dict(zip(names, cells, strict=False))
