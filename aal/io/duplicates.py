"""Find the records that are one paper, as several databases wrote it.

Records are sorted in several ways, and each is compared with its next few (Hernandez and Stolfo 1995). So the time
grows with their number, and not with its square.
"""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from rapidfuzz.distance import LCSseq
from rapidfuzz.fuzz import ratio

from aal.io.papers import Paper
from aal.utils.spool import spooled

IDS, NEIGHBOURS = ("doi", "pmid"), 3
NEAR, SAME_TEXT, OTHER_TEXT = 90, 95, 65  # Similarities, of 100.
TELLING_TITLE, TELLING_ABSTRACT, COMPARED = 20, 30, 400  # In letters. Many papers are called "Editorial".
MARKUP = re.compile(r"</?[a-z][\w:]*(?: [^<>]*)?/?>|\\(?:text|math)[a-z]+")
REMARKS = re.compile(r"(?<=\S)(?:\s*\[[^\[\]]*\]\.?)+$")  # Such as "[Review] [45 refs]".
NOTICE = re.compile(r"errat|corrig|correction|retract|addend|\breply|\bresponse to|\bcomment|\bre\b|\bprotocol")
NOTICE_KIND = re.compile(r"erratum|correction|retraction")
NUMBER = re.compile(r"\d+|\b(?:i{1,3}|iv|vi{0,3})\b|(?<=\bpart )\w+")
ORDINALS = [("i", "one", "a"), ("ii", "two", "b"), ("iii", "three", "c"), ("iv", "four"), ("v",), ("vi",), ("vii",)]
DIGITS = {word: str(number) for number, words in enumerate(ORDINALS, start=1) for word in words}
SPELLED: dict[int, Any] = {ord(it): unicodedata.name(it).split()[-1].lower() for it in "αβγδεκλμω"}
SPELLED |= str.maketrans({"&": " and ", "ø": "o", "ł": "l", "æ": "ae", "œ": "oe", "đ": "d", "ı": "i"})
SPELLED |= dict.fromkeys(range(0x300, 0x370))  # Accents, once they are apart from their letters.
INITIALS = re.compile(r"(?<=\S) [A-Z]{1,3}\.?$")

Verdict = Literal["same", "doubtful"]


def words_in(text: str) -> list[str]:
    """
    >>> words_in("TNF-α &amp; <i>Müller</i> cells.") == words_in("TNF alpha and Muller Cells")
    True
    """
    text = unicodedata.normalize("NFKD", MARKUP.sub("", html.unescape(html.unescape(text)).casefold()))
    return re.findall(r"[^\W_]+", text.casefold().translate(SPELLED))


class Record(NamedTuple):
    """What is left of a paper without each database's way of writing it."""

    row: int
    title: str
    marks: tuple[str, ...]
    """What sets an erratum or a second part apart from its original."""
    author: str
    year: str
    doi: str
    pmid: str
    paper: Paper
    length: int

    @classmethod
    def of(cls, row: int, paper: Paper) -> Record:
        words = " ".join(words_in(REMARKS.sub("", paper.title[:1_000])))
        numbers = "".join(DIGITS.get(it, it) for it in NUMBER.findall(words))
        marks = (*NOTICE.findall(paper.title[:1_000].lower()), numbers)
        first = INITIALS.sub("", re.split(r"[;,]| and ", paper.authors[:200])[0].strip("[]'\" "))
        author = " ".join(word for word in words_in(first) if len(word) > 1)
        brief = paper._replace(title="", authors="", abstract=paper.abstract[: 2 * COMPARED])
        ids = paper.doi.lower(), paper.pmid
        return cls(row, words.replace(" ", ""), marks, author, paper.year, *ids, brief, len(paper.abstract))


def compared(one: Record, other: Record) -> Verdict | None:
    """Take two that share an id or have near titles, and return None if they are different papers."""
    doi, pmid, year = (_agree(getattr(one, key), getattr(other, key)) for key in ("doi", "pmid", "year"))
    is_equal, shorter = bool(one.title) and one.title == other.title, min(one.title, other.title, key=len)
    is_telling, is_near = len(shorter) >= TELLING_TITLE, bool(shorter) and _are_near(one.title, other.title)
    author = _agree(set(one.author.split()), set(other.author.split()), _share_a_name)
    # Sister papers may differ in a word of the title, and in a few of the abstract.
    abstract = _abstracts_agree(one.paper, other.paper, SAME_TEXT if is_equal or doi or pmid else 100)
    differs = _is_notice(one) != _is_notice(other) or (bool(shorter) and one.marks[:-1] != other.marks[:-1])
    differs |= bool(shorter) and not is_equal and one.marks[-1] != other.marks[-1]
    if doi or pmid:
        # The abstracts of a conference may all have the DOI of their supplement.
        is_one = pmid or not shorter or abstract or (is_near and (is_equal or abstract is not False))
        if is_one and not differs and False not in (doi, pmid) and (pmid or abstract or author is not False):
            return "same"
        return "doubtful" if is_near or pmid or author or abstract else None
    if differs:
        return "doubtful" if abstract and author is not False else None
    facts = [doi, pmid, year, author, abstract, *_places_agree(one.paper, other.paper)]
    is_a_copy = author and one.paper._replace(file="") == other.paper._replace(file="")
    is_placed = is_a_copy or (year and (is_telling or (author and facts[-1])))
    if False not in facts and (abstract or (is_equal and is_placed)):
        return "same"
    is_late = year is False and abs(int(one.year) - int(other.year)) > 1
    if abstract or (is_equal and is_telling and not (is_late and author is False)):
        return "doubtful"
    return "doubtful" if author and not is_late and False not in (doi, pmid, abstract) else None


@dataclass(frozen=True)
class Duplicates:
    groups: list[list[int]]
    """The rows of each paper that has several, the one with the fullest abstract first."""
    doubtful: list[tuple[int, int]]


def find_duplicates(papers: Iterable[Paper]) -> Duplicates:
    records = [Record.of(row, paper) for row, paper in enumerate(papers)]
    groups: dict[int, list[Record]] = {}
    doubtful: list[tuple[int, int]] = []
    for one, other in _neighbours(records):
        own, theirs = groups.get(one.row) or [one], groups.get(other.row) or [other]
        if own is theirs or (verdict := compared(one, other)) is None:
            continue
        # A record without a DOI must not join two that have different ones.
        if verdict == "same" and all(len({getattr(it, key) for it in own + theirs} - {""}) < 2 for key in IDS):
            larger, smaller = (own, theirs) if len(own) >= len(theirs) else (theirs, own)
            larger += smaller
            groups |= dict.fromkeys((it.row for it in [larger[0], *smaller]), larger)
        else:
            doubtful.append((one.row, other.row))
    distinct = (group for row, group in groups.items() if row == group[0].row)
    ordered = [[it.row for it in sorted(group, key=lambda it: (-it.length, it.row))] for group in distinct]
    leaders = {row: group[0] for group in ordered for row in group}
    pairs = (sorted(leaders.get(row, row) for row in pair) for pair in doubtful)
    return Duplicates(ordered, sorted({(one, other) for one, other in pairs if one != other}))


def merged_texts(texts: Sequence[str], papers: Iterable[Paper], found: Duplicates, fixed: int = 0) -> Any:
    """Return texts that are identical for the records of one paper, and only for those. Identical documents are then
    asked about once. The first `fixed` texts stay as they are, since people may have answered them.
    """
    leaders = {row: min(group) if min(group) < fixed else group[0] for group in found.groups for row in group}
    wanted, owners, changed = set(leaders.values()), dict[int, int](), dict[int, str]()
    for row, (text, paper) in enumerate(zip(texts, papers, strict=True)):
        if leaders.get(row, row) == row or row < fixed:
            is_taken = owners.setdefault(hash(text), row) != row and row >= fixed
            if (is_told_apart := is_taken and text and paper.citation) or row in wanted:
                changed[row] = f"{text}\n\n{paper.citation}" if is_told_apart else text
    if not changed:
        return texts
    return spooled(text if row < fixed else changed.get(leaders.get(row, row), text) for row, text in enumerate(texts))


def _neighbours(records: list[Record]) -> Iterator[tuple[Record, Record]]:
    """Ids come first, since they are the surest."""

    def pairs(order: list[Record]) -> Iterator[tuple[Record, Record]]:
        return chain.from_iterable(zip(order, order[gap:], strict=False) for gap in range(1, NEIGHBOURS + 1))

    for id_of in map(attrgetter, IDS):
        order = sorted(filter(id_of, records), key=lambda it: (id_of(it), it.title))
        yield from ((one, other) for one, other in pairs(order) if id_of(one) == id_of(other))
    for step in (1, -1):
        order = sorted((it for it in records if it.title), key=lambda it: (it.title[::step], it.year, it.author))
        yield from ((one, other) for one, other in pairs(order) if _are_near(one.title, other.title))


def _are_near(one: str, other: str) -> bool:
    """A title may have lost its subtitle."""
    if one == other or min(len(one), len(other)) < TELLING_TITLE:
        return one == other
    return one.startswith(other) or other.startswith(one) or ratio(one, other, score_cutoff=NEAR) > 0


def _agree(one: Any, other: Any, test: Any = None) -> bool | None:
    """Return None if either is unknown."""
    return (test(one, other) if test else one == other) if one and other else None


def _share_a_name(one: set[str], other: set[str]) -> bool:
    """Müller may be Muller or Mueller."""
    return any(ratio(name, theirs) >= NEAR for name in one for theirs in other)


def _abstracts_agree(one: Paper, other: Paper, least: float) -> bool | None:
    """Databases cut abstracts short, and add their copyright."""
    own, theirs = ("".join(words_in(it.abstract)) for it in (one, other))
    if (length := min(len(own), len(theirs), COMPARED)) < TELLING_ABSTRACT:
        return None
    similarity = ratio(own[:length], theirs[:length])
    return True if similarity >= least else False if similarity < OTHER_TEXT else None


def _places_agree(one: Paper, other: Paper) -> list[bool | None]:
    """Compare the journal, of which one may be the other's abbreviation, the volume and the first page."""
    own, theirs = ("".join(words_in(it.journal)) for it in (one, other))
    journal = _agree(own, theirs, lambda *both: LCSseq.similarity(*both) >= 0.8 * min(map(len, both)))
    numbers = ([re.findall(r"\d+", getattr(it, key))[:1] for it in (one, other)] for key in ("volume", "pages"))
    return [journal, *(_agree(*both) for both in numbers)]


def _is_notice(record: Record) -> bool:
    return bool(NOTICE_KIND.search(record.paper.kind.lower()))
