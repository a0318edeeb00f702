"""Copies of six reviews' records, as other databases would write them."""

import csv
import gzip
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from screening import REVIEWS, source_of

from aal.io.duplicates import find_duplicates
from aal.io.extract import Wanted, labelled_items
from aal.io.papers import papers_in
from aal.io.read import read_table
from tests import searches


def papers_of(review: str) -> list[dict]:
    with gzip.open(source_of(review), "rt", encoding="utf-8", newline="") as file:
        return [
            {key: row[key] for key in ("title", "abstract")}
            | {"authors": [it.strip() for it in row.get("authors", "").replace(" and ", ";").split(";") if it.strip()]}
            | {"year": row["year"][:4], "pmid": row.get("pubmedID", "")}
            for row in csv.DictReader(file)
            if row["title"].strip()
        ]


def written(folder: Path, papers: list[dict], rng: random.Random, share: float) -> list[int]:
    """Write the papers, and a copy of a share of them in another format. Return each row's paper."""
    copies = {name: [] for name in searches.WRITERS}
    for number in rng.sample(range(len(papers)), int(share * len(papers))):
        copies[rng.choice(list(copies))].append(number)
    (folder / "0.csv").write_text(searches.scopus(papers), encoding="utf-8")
    for name, numbers in copies.items():
        text = searches.WRITERS[name]([searches.reworded(papers[it], rng) for it in numbers])
        (folder / name).write_text(text, encoding="utf-8")
    return [*range(len(papers)), *(it for name in sorted(copies) for it in copies[name])]


def found(seed: int = 0) -> dict:
    """The reviews hold some duplicates of their own, so the titles of any other merges are listed, to be read."""
    counts, others = Counter(), []
    for review in REVIEWS:
        papers = papers_of(review)
        with tempfile.TemporaryDirectory() as folder:
            truth, table = written(Path(folder), papers, random.Random(seed), 1.0), read_table(folder)
        original = labelled_items(table, Wanted()).items.original.tolist()
        pairs = {frozenset(original[row] for row in pair) for pair in find_duplicates(papers_in(table)).doubtful}
        for row in range(len(papers), len(truth)):
            pair = frozenset([original[row], original[truth[row]]])
            counts["merged" if len(pair) == 1 else "asked" if pair in pairs else "missed"] += 1
        counts["questions"] += len(pairs)
        by_item = {}
        for row, item in enumerate(original):
            by_item.setdefault(item, {})[truth[row]] = papers[truth[row]]["title"]
        others += [list(titles.values()) for titles in by_item.values() if len(titles) > 1]
    return dict(counts) | {"other_merges": others}


def timed(records: int) -> dict:
    """Titles and abstracts are spliced from real ones. A fifth of the records are copies."""
    rng, real = random.Random(0), [paper for review in REVIEWS for paper in papers_of(review)]

    def spliced(key: str, words: int) -> str:
        return " ".join(word for _ in range(3) for word in rng.choice(real)[key].split()[_ * words :][:words])

    papers = [
        rng.choice(real) | {"title": spliced("title", 4) or "Untitled", "abstract": spliced("abstract", 40), "pmid": ""}
        for _ in range(records * 4 // 5)
    ]
    with tempfile.TemporaryDirectory() as folder:
        written(Path(folder), papers, rng, 0.25)
        del papers
        start, table = time.perf_counter(), read_table(folder)
        read, items = time.perf_counter(), labelled_items(table, Wanted()).items
    return {
        "reading_seconds": read - start,
        "merging_seconds": time.perf_counter() - read,
        "papers": int(items.askable.sum()),
    }
