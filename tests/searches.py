"""Papers, written as different databases write them."""

import csv
import html
import io
import re
import unicodedata


def reworded(paper, rng):
    """Return another database's record of the same paper."""
    copy, title, abstract = dict(paper), paper["title"].rstrip("."), paper["abstract"]
    words, place = title.split(), rng.randrange(max(1, len(title.split())))
    changes = [
        (0.5, rng.choice([str.upper, str.title, str.lower])),
        (0.15, lambda _: " ".join([*words[:place], f"<i>{words[place]}</i>", *words[place + 1 :]])),
        (0.3, lambda it: it.replace("-", rng.choice([" ", "–", ""])).replace(":", rng.choice([" -", ".", ""]))),
        (0.2, lambda it: unicodedata.normalize("NFKD", it).encode("ascii", "ignore").decode()),
        (0.1, lambda it: it.replace("e", "é", 1)),
        (0.2, lambda it: re.sub(r"(?i)\bbeta\b", "β", it).replace(" and ", " & ")),
        (0.1, html.escape),
        (0.4, lambda it: it + rng.choice([".", ". [Review] [31 refs]"])),
        (0.03, lambda it: re.sub(r"(?<=[a-z]{4})[a-z]", "", it, count=1)),  # A slip of the keys.
        (0.03, lambda it: it.partition(":")[0] if len(it.partition(":")[0]) > 40 else it),
    ]
    for chance, change in changes:
        title = change(title) if rng.random() < chance else title
    copy["title"] = title
    copy["abstract"] = rng.choice(
        [
            abstract,
            abstract,
            "",
            abstract[:400],
            abstract and f"{abstract} © The Authors.",
            re.sub(r"[A-Z]{5,}: ", "", abstract),
        ]
    )
    for key in ("doi", "pmid"):
        copy[key] = paper.get(key, "") * (rng.random() < 0.5)
    copy["doi"] = copy["doi"] and rng.choice([copy["doi"].upper(), f"https://doi.org/{copy['doi']}"])
    copy["year"] = str(int(paper["year"]) + 1) if paper["year"] and rng.random() < 0.03 else paper["year"]
    copy["authors"] = [_surname_first(name, rng.random() < 0.5) for name in paper["authors"]]
    return copy


def _surname_first(name, is_short):
    if "," in name or " " not in name:
        return name
    *given, surname = name.split()
    return f"{surname} {''.join(it[0] for it in given)}" if is_short else f"{surname.upper()}, {' '.join(given)}"


def _tagged(papers, first, tags, pattern, last=""):
    def lines(paper):
        for key, tag in tags.items():
            values = paper.get(key) or []
            yield from (
                pattern.format(tag, " ".join(it.split())) for it in ([values] if isinstance(values, str) else values)
            )

    return "".join("\n".join([first, *lines(paper), last, ""]) for paper in papers)


def _tags(*tags):
    return dict(zip(("title", "abstract", "authors", "year", "journal", "doi", "pmid"), tags, strict=False))


def ris(papers):
    return _tagged(papers, "TY  - JOUR", _tags("T1", "N2", "A1", "Y1", "JF", "DO"), "{}  - {}", "ER  - \n")


def web_of_science(papers):
    records = _tagged(papers, "PT J", _tags("TI", "AB", "AU", "PY", "SO", "DI", "PM"), "{} {}", "ER")
    return f"FN Web of Science\nVR 1.0\n{records}EF"


def endnote(papers):
    return _tagged(papers, "%0 Journal Article", _tags("%T", "%X", "%A", "%D", "%J", "%R"), "{} {}")


def pubmed(papers):
    tags = _tags("TI", "AB", "AU", "DP", "JT", "LID")
    marked = [it | {"doi": it.get("doi") and f"{it['doi']} [doi]"} for it in papers]
    return "".join(_tagged([it], f"PMID- {it['pmid']}", tags, "{:<4}- {}") for it in marked)


def bibtex(papers):
    def escaped(text):
        return re.sub(r"[{}\\]", "", text).replace("$", r"\$").replace("&", r"\&").replace("é", r"{\'e}")

    joined = [{key: escaped(" and ".join(it) if key == "authors" else it) for key, it in own.items()} for own in papers]
    return _tagged(
        joined, "@article{key,", _tags("title", "abstract", "author", "year", "journal", "doi"), "  {} = {{{}}},", "}"
    )


def scopus(papers):
    names = _tags("Title", "Abstract", "Authors", "Year", "Source title", "DOI", "PubMed ID")
    rows = [["; ".join(it[key]) if key == "authors" else it.get(key, "") for key in names] for it in papers]
    csv.writer(text := io.StringIO()).writerows([list(names.values()), *rows])
    return text.getvalue()


WRITERS = {"a.ris": ris, "savedrecs.txt": web_of_science, "b.enw": endnote, "c.bib": bibtex, "scopus.csv": scopus}
