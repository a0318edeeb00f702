"""A table of papers: which of its columns say what, whichever database wrote it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from aal.io.names import FILE, TEXT_NAMES, TITLE_NAMES
from aal.io.table import Table, plain, tidy_text

NAMES = {
    "title": tuple(sorted(TITLE_NAMES[0])),
    "abstract": tuple(sorted(TEXT_NAMES[1])),
    "authors": ("authors", "author", "author names", "first_authors", "au", "first author"),
    "year": ("year", "publication year", "publication_year", "published year", "py"),
    "journal": ("journal", "source title", "publication title", "journal/book", "journal_name", "so"),
    "doi": ("doi", "di"),
    "pmid": ("pmid", "pubmed id", "pubmed_id", "pubmedid", "medline pmid", "pm"),
    "volume": ("volume", "vl", "vi"),
    "pages": ("pages", "page start", "start page", "sp", "pg", "bp"),
    "kind": ("document type", "publication type", "dt", "pt", "m3"),
    "file": (FILE,),
}
"""A record's field is the first of these columns that it has filled."""
DOI, YEAR = re.compile(r"10\.\d+/\S+"), re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d")


class Paper(NamedTuple):
    title: str
    abstract: str
    authors: str
    year: str
    journal: str
    doi: str
    pmid: str
    volume: str
    pages: str
    kind: str
    file: str

    @property
    def fullness(self) -> tuple[int, int]:
        return len(self.abstract), sum(map(bool, self))

    @property
    def citation(self) -> str:
        place = ": ".join(filter(None, [self.volume, self.pages]))
        return ", ".join(filter(None, [self.authors[:100], self.journal, self.year, place, self.doi, self.pmid]))


class Papers:
    def __init__(self, table: Table) -> None:
        names = list(map(plain, table.columns))
        self.table = table
        self.columns = {key: [names.index(it) for it in own if it in names] for key, own in NAMES.items()}

    def __iter__(self) -> Iterator[Paper]:
        return map(self.of, self.table.rows)

    def __getitem__(self, row: int) -> Paper:
        return self.of(self.table.rows[row])

    def of(self, row: list[Any]) -> Paper:
        cells = {key: _first(row, columns) for key, columns in self.columns.items()}
        doi, year = DOI.search(cells["doi"].replace("%2F", "/")), YEAR.search(cells["year"])
        cells |= {"doi": doi[0].rstrip(".,;") if doi else "", "year": year[0] if year else ""}
        pmid = cells["pmid"].removesuffix(".0")
        return Paper(**cells | {"pmid": pmid if pmid.isdecimal() and pmid != "0" else ""})


def papers_in(table: Table, text_columns: Iterable[str] | None = None) -> Papers | None:
    """Return None if it is no table of papers, or if the items are read from other columns than their own."""
    papers = Papers(table)
    if not (papers.columns["title"] and any(papers.columns[key] for key in ("abstract", "doi", "pmid"))):
        return None
    return papers if text_columns is None or set(map(plain, text_columns)) & set(NAMES["title"]) else None


def _first(row: list[Any], columns: list[int]) -> str:
    for column in columns:
        if row[column] and (text := tidy_text(row[column])):
            return text
    return ""
