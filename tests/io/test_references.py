import pytest
import rispy

from aal.io.read import read_table
from aal.io.write import write_table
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
    assert (first.pop("title"), first.pop("abstract")) == (own[0].pop("primary_title"), own[0].pop("notes_abstract"))
    assert [first, second] == [own[0] | {"notes": ["Read twice", "aal_label: keep ER  -"]}, own[1]]
    assert inspected("out.ris", None)[:2] == (DOCUMENTS, ["keep ER  -", None])


def test_pubmeds_tags_are_not_taken_for_those_of_ris(tmp_path):
    first = written(tmp_path, "pubmed.txt")[0]
    assert (first["doi"], first["accession_number"], first["authors"]) == ("10.1/moss", "11", ["Ash, Bea"])
    assert "number" not in first
