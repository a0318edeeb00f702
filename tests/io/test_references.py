import random

import pandas as pd
import pytest
import rispy

from aal.errors import AalError
from aal.io.duplicates import find_duplicates
from aal.io.papers import papers_in
from aal.io.read import read_table
from aal.io.write import write_table
from tests import searches
from tests.io.test_read import as_csv

PAPERS = [("Moss on north walls", "We counted moss on sixty walls in two towns."), ("Why owls turn their heads", "")]
DOCUMENTS = ["\n\n".join(filter(None, paper)) for paper in PAPERS]
RIS = """Provider: A library

1.
TY  - JOUR
AU  - Ash, B.
AU  - Elm, C.
T1  - Moss on north walls
N2  - We counted moss on sixty walls
      in two towns.
KW  - moss
KW  - walls
N1  - Read twice
SP  - 12
ER  -

2.
TY  - BOOK
TI  - Why owls turn their heads
ER  -
"""
PUBMED = """PMID- 11
OWN - NLM
TI  - Moss on north
      walls
LID - 10.1/moss [doi]
AB  - We counted moss on sixty walls in two towns.
FAU - Ash, Bea
IS  - 1234-5678 (Electronic)

PMID- 12
TI  - Why owls turn their heads
"""
PLAIN_WOS = """FN Web of Science
VR 1.0
PT J
AU Ash, B
   Elm, C
TI Moss on north
   walls
AB We counted moss on sixty walls in two towns.
ER

PT J
TI Why owls turn their heads
ER

EF"""
FILES = {
    "a.ris": RIS,
    "ris.txt": RIS.replace("\n", "\r\n").encode("utf-8-sig"),
    "cut_short.ris": RIS.removesuffix("ER  -\n"),
    "pubmed.txt": PUBMED,
    "pubmed.nbib": "\n" + PUBMED,
    "plain_wos.txt": PLAIN_WOS,
    "wos.txt": ("PT\tTI\tAB\tPY\n" + "".join(f"J\t{a}\t{b}\t2020\t\n" for a, b in PAPERS)).encode("utf-16"),
    "zotero.csv": as_csv([["K1", *paper] for paper in PAPERS], ("Key", "Title", "Abstract Note")),
    "posts.csv": as_csv([paper[::-1] for paper in PAPERS], ("body", "title")),
}


@pytest.mark.parametrize("name", FILES)
def test_a_reference_is_its_title_and_its_abstract(inspected, name):
    assert inspected(name, FILES[name])[0] == DOCUMENTS


def test_papers_with_one_placeholder_stay_apart_and_a_form_of_address_is_no_title(inspected):
    rows = [[title, "[No abstract available]"] for title, _ in PAPERS]
    assert len(set(inspected("a.csv", as_csv(rows, ("Title", "Abstract")))[0])) == 2
    rows = [[title, f"Ash{n}, Beatrice Elizabeth"] for n, (title, _) in enumerate(PAPERS)]
    assert inspected("a.csv", as_csv(rows, ("Title", "Authors")))[0] == [title for title, _ in PAPERS]
    rows = [["Dr", f"Note {n}"] for n in range(4)]
    assert inspected("a.csv", as_csv(rows, ("title", "text")))[0] == [text for _, text in rows]


def written(tmp_path, name):
    (tmp_path / name).write_text(FILES[name])
    write_table(tmp_path / "out.ris", read_table(tmp_path / name), {"aal_label": ["keep\nER  - ", None]})
    return rispy.load(tmp_path / "out.ris", encoding="utf-8")


def test_written_ris_is_the_same_to_rispy_and_brings_its_labels_back(tmp_path, inspected):
    (first, second), own = written(tmp_path, "a.ris"), rispy.loads(RIS)
    assert [first, second] == [own[0] | {"notes": ["Read twice", "aal_label: keep ER  -"]}, own[1]]
    assert inspected("out.ris", None)[:2] == (DOCUMENTS, ["keep ER  -", None])


def test_pubmeds_tags_are_not_taken_for_those_of_ris(tmp_path):
    first = written(tmp_path, "pubmed.txt")[0]
    assert (first["doi"], first["accession_number"], first["authors"]) == ("10.1/moss", "11", ["Ash, Bea"])
    assert "number" not in first


def paper(number, **changes):
    subject = ["Moss", "Barn owls", "Spring tides", "Public clocks", "Drinking wells", "Paper kites", "Wild yeast"]
    title = f"{subject[number]} of the northern towns"
    abstract = f"We counted {title} for {number} years, in 40% of parishes."
    facts = {"authors": ["Bea Müller", "C Elm"], "year": "2020", "journal": "Northern Notes", "pmid": f"{number + 1}"}
    return {"title": title, "abstract": abstract, "doi": f"10.5555/n.{number}"} | facts | changes


EVERY_FORMAT = [*searches.WRITERS.values(), searches.pubmed]


@pytest.mark.parametrize("seam", ["\n", "\ufeff", ""])
@pytest.mark.parametrize("turn", range(len(EVERY_FORMAT)))
def test_one_file_joined_from_several_formats(inspected, turn, seam):
    writers, papers = EVERY_FORMAT[turn:] + EVERY_FORMAT[:turn], list(map(paper, range(6)))
    parts = [write([it]) for write, it in zip(writers, papers, strict=True)]
    parts = [it.rstrip("\n") if it.startswith("TY") and not seam else it for it in parts]
    assert inspected("all.txt", seam.join(parts))[0] == [f"{it['title']}\n\n{it['abstract']}" for it in papers]


def test_a_folder_of_searches_with_notes_beside_them(tmp_path):
    for number, (name, write) in enumerate(searches.WRITERS.items()):
        (tmp_path / name).write_text(write([paper(number)]), encoding="utf-16" if name.endswith(".txt") else "utf-8")
    (tmp_path / "strategy.txt").write_text("moss AND towns")
    table = read_table(tmp_path)
    found = {it.file: (it.title, it.year, it.journal, it.doi) for it in papers_in(table)}
    wanted = ((paper(it)["title"], "2020", "Northern Notes", paper(it)["doi"]) for it in range(5))
    assert found == dict(zip(searches.WRITERS, wanted, strict=True)) and "strategy.txt" in table.notes[-1]


def test_bibtex_loses_its_latex_and_names_a_broken_entry(inspected, tmp_path):
    entry = '@string{j = "Notes"}\n@Article{ a 1,\n Title = {{M}\\"{u}ller\'s $\\beta$ \\& 5% of $3},\n'
    entry += " journal = j, doi={10.1/a\\_b}}\n"
    assert inspected("a.bib", entry)[0] == ["Müller's β & 5% of $3"]
    assert next(iter(papers_in(read_table(tmp_path / "a.bib"))))[4:6] == ("Notes", "10.1/a_b")
    (tmp_path / "a.bib").write_text(entry + "@book{b,\n title = {Open\n@book{c,\n title = {Shut}}")
    with pytest.raises(AalError, match="line 5"):
        read_table(tmp_path / "a.bib")


def test_bibtex_entries_may_share_a_key(inspected):
    assert inspected("a.bib", '@book{a, title="Moss"}\n@book{a, title="Owls"}')[0] == ["Moss", "Owls"]


def test_a_record_that_lacks_its_first_line_is_kept(inspected):
    assert inspected("a.ris", RIS.replace("TY  - BOOK\n", ""))[0] == DOCUMENTS


BARE = {"doi": "", "pmid": ""}


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        (
            {"title": "MOSS of the <i>Northern</i> tówns. [Review]", "authors": ["MUELLER, B"], "abstract": ""} | BARE,
            "same",
        ),
        ({"title": "Moos der nördlichen Städte", "doi": "https://doi.org/10.5555/N.0", "pmid": ""}, "same"),
        ({"title": "", "abstract": "", "doi": ""}, "same"),
        ({"title": "Moss of the northern twons"} | BARE, "same"),
        (
            {"title": "Moss of the northern downs", "abstract": paper(0)["abstract"].replace("tow", "dow")} | BARE,
            "doubtful",
        ),
        ({"year": "2021"} | BARE, "doubtful"),
        ({"journal": "Proc. of a Small Meeting"} | BARE, "doubtful"),
        ({"doi": "10.5555/other", "pmid": "99"}, "doubtful"),
        ({"title": "Erratum: Moss of the northern towns", "abstract": "", "pmid": ""}, "doubtful"),
        ({"title": "Moss of the northern towns [Erratum]", "abstract": ""} | BARE, "apart"),
        ({"title": "Moss of the northern towns: Part II", "abstract": ""} | BARE, "apart"),
        ({"title": "A talk on bees", "authors": ["D Oak"], "abstract": "", "pmid": ""}, "apart"),
    ],
)
def test_whether_two_records_are_one_paper(inspected, changes, verdict):
    texts, _, notes = inspected("a.csv", searches.scopus([paper(0) | changes, paper(1), paper(0)]))
    assert (texts[0] == texts[2], "may be one paper" in notes) == (verdict == "same", verdict == "doubtful")
    assert paper(0)["abstract"] in texts[2]


def test_a_record_with_a_short_title_is_its_own_copy(inspected):
    rows = [["Tea and sleep", "", author, year] for author, year in [("Ash, B.", 2020)] * 2 + [("Ash, B.", 2021)]]
    first, copy, later = inspected("a.csv", as_csv(rows, ("title", "abstract", "authors", "year")))[0]
    assert first == copy != later


def test_a_common_title_and_a_record_without_ids_join_no_two_papers(inspected):
    letters = [
        paper(it, title="Reply", abstract="", authors=[name], **BARE) for it, name in enumerate(["A Ash", "B Elm"])
    ]
    assert len(set(inspected("a.csv", searches.scopus(letters))[0])) == 2
    texts = inspected("a.csv", searches.scopus([paper(0), paper(0, **BARE), paper(0, doi="10.5555/x", pmid="9")]))[0]
    assert texts[0] != texts[2]


@pytest.mark.parametrize("seed", range(3))
def test_copies_by_other_databases_are_merged_or_asked_about(tmp_path, real_data, seed):
    rows = pd.read_csv(real_data("screening/NSAIDS.csv.gz"), dtype=str).dropna(subset="title").fillna("")
    papers = [
        {
            "title": it.title,
            "abstract": it.abstract,
            "authors": it.authors.split("; "),
            "year": it.year[:4],
            "pmid": it.pubmedID,
        }
        for it in rows.itertuples()
    ]
    rng, name = random.Random(seed), list(searches.WRITERS)[seed]
    (tmp_path / "0.csv").write_text(searches.scopus(papers), encoding="utf-8")
    (tmp_path / name).write_text(
        searches.WRITERS[name]([searches.reworded(it, rng) for it in papers]), encoding="utf-8"
    )
    found = find_duplicates(papers_in(read_table(tmp_path)))
    copies = {(row, row + len(papers)) for row in range(len(papers))}
    merged = {tuple(sorted(group)) for group in found.groups}
    assert merged <= copies and len((merged | set(found.doubtful)) & copies) >= 0.98 * len(copies)


@pytest.mark.parametrize(
    ("notes", "label"),
    [
        (['RAYYAN-INCLUSION: {"A"=>"Included", "B"=>"Included"} | RAYYAN-LABELS: Excluded'], "yes"),
        (['RAYYAN-INCLUSION: {"A"=>"Included", "B"=>"Excluded"}'], None),
        (['RAYYAN-INCLUSION: {"A"=>"Maybe"}'], None),
        (["<p>ASReview_irrelevant</p>"], "no"),
        (["ASReview_not_seen"], None),
        (["ASReview_relevant", "aal_label: no"], None),
        (["aal_label: no", "aal_source: model"], None),
    ],
)
def test_a_decision_stands_if_all_agree(inspected, notes, label):
    records = [("Moss", notes), ("Owls", ["ASReview_relevant"])]
    content = "".join(
        f"TY  - JOUR\nTI  - {title}\n{''.join(f'N1  - {it}{chr(10)}' for it in own)}ER  - \n" for title, own in records
    )
    assert inspected("a.ris", content, "--classes", "no,yes")[1] == [label, "yes"]


def test_one_and_zero_are_decisions_only_where_the_names_say_so(inspected):
    def labels(column, *options):
        return inspected(
            "a.csv",
            as_csv([["Moss", "", 1], ["Owls", "", 0], ["Bees", "", -1]], ("title", "abstract", column)),
            *options,
        )[1]

    assert (
        labels("Included")
        == labels("kept", "--label", "kept", "--classes", "exclude,include")
        == ["include", "exclude", None]
    )
    assert labels("included", "--classes", "0,1") == ["1", "0", None]
    assert labels("included", "--classes", "plants,birds") == labels("label_included") == [None] * 3
