import shutil
from pathlib import Path

import pytest
import rispy

import aal
from aal.cli.main import main
from aal.storage.workspace import Workspace
from tests import searches
from tests.helpers import read_csv
from tests.io.test_references import BARE, paper

ODD = """TY  - CHAP
BT  - A book; of sorts
AU  - Ash; Sons, Ltd.
A2  - Elm, C.
KW  - moss; lichen
KW  - moss; lichen
JF  - Northern Notes
JO  - N. Notes
AB  - First part.
AB  - Second part,
  which goes on.
N1  - Read twice
N1  - RAYYAN-INCLUSION: {"Ada"=>"Included"} | RAYYAN-LABELS: old
ZZ  - Unknown
ER  -\x20
"""


@pytest.fixture
def review(host, tmp_path):
    """Nine records: 3 is 0 with its abstract, and 5 may be 1."""
    (tmp_path / "searches").mkdir()
    Path("searches/a.ris").write_text(searches.ris([paper(0, abstract=""), paper(1), paper(2)]))
    Path("searches/b.txt").write_text(searches.pubmed([paper(0), paper(3)]))
    Path("searches/c.bib").write_text(searches.bibtex([paper(1, year="2021", **BARE), *map(paper, (4, 5, 6))]))
    words = ["--classes", "include,exclude", "goal=find", "goal.label=include", "features=lsa", "logger=none"]
    return lambda *more: host("label", "searches", "--workspace", "w", *words, *more)


def test_a_review_from_its_searches_to_its_counts(review, caplog):
    server = review()
    (pair,) = server.get("pairs")["pairs"]
    assert [(it["item"], it["file"]) for it in pair] == [(1, "a.ris"), (5, "c.bib")]
    assert "1 pair" in server.get("screening")["lines"][0]
    server.post("pair", items=[1, 5], same=True)
    asked = []
    while (question := server.get("next"))["query"]:
        asked.append(question["paper"]["title"])
        label = "include" if question["item"] < 2 or question["item"] == 5 else "exclude"
        server.post("answer", query=question["query"], label=label)
        server.post("note", item=question["item"], reason="No towns" * (question["item"] != 2))
    assert sorted(asked) == sorted(paper(it)["title"] for it in range(7))

    assert (
        main(["export", "w", "--out", "in.ris", "--only", "include"]) == main(["export", "w", "--out", "all.csv"]) == 0
    )
    counts = {
        "Records": 9,
        "From a.ris": 3,
        "From b.txt": 2,
        "From c.bib": 4,
        "Empty": 0,
        "Duplicates": 2,
        "Not read": 0,
    }
    counts |= {"Screened": 7, "Included": 2, "Excluded": 5, "Excluded for “No towns”": 4, "Undecided": 0}
    assert dict(server.get("screening")["counts"]) == counts
    assert "Duplicates: 2" in caplog.text and "All 7 records were screened." in caplog.text
    included = rispy.load(Path("in.ris"), encoding="utf-8")
    assert [it.get("abstract") or it["notes_abstract"] for it in included] == [
        paper(1)["abstract"],
        paper(0)["abstract"],
    ]
    rows = read_csv(Path("all.csv"))
    assert [it["aal_duplicate_of"] for it in rows] == ["3", "", "", "", "", "1", "", "", ""] and "aal_ris" not in rows[
        0
    ]
    assert [it["asreview_label"] for it in rows] == list("110101000")
    assert [it["aal_reason"] for it in rows[:5]] == ["", "", "", "", "No towns"]


def test_a_merge_can_be_taken_back_and_never_overrules_a_label(review):
    server = review()
    server.label([1], "include")
    server.post("pair", items=[5, 1], same=True)
    assert Workspace.open(Path("w")).log.labels.of_each_item()[5] == "include" and not server.get("pairs")["total"]
    server.post("pair", items=[1, 5], same=None)
    assert server.log.labels.label_of(5) is None and server.get("pairs")["total"] == 1
    server.label([5], "exclude")
    assert "different labels" in server.post("pair", status=400, items=[1, 5], same=True)["error"]
    assert "not among" in server.post("pair", status=400, items=[0, 99], same=True)["error"]
    server.post("pair", items=[1, 5], same=False)
    assert not server.get("pairs")["total"]


def test_an_updated_search_is_asked_about_only_where_it_is_new(review):
    server, new = review(), paper(2, title="Bees in the southern fields", abstract="", doi="10.5555/bees", pmid="70")
    server.label([0, 1, 2, 4, 5, 6, 7, 8], "exclude")
    Path("update.csv").write_text(
        searches.scopus([paper(2, title="SPRING TIDES of the northern towns.", **BARE), new, paper(3)])
    )
    for again in ("update.csv", "update.csv", "searches"):
        assert main(["add", again, "--workspace", "w"]) == 0
    assert server.answer(lambda _: "include")["text"] == new["title"] and server.get("next")["query"] is None
    counts = dict(server.get("screening")["counts"])
    assert (counts["Records"], counts["From update.csv"], counts["Screened"]) == (11, 2, 9)


def test_ris_comes_back_as_it_went_in_with_the_decisions_for_other_tools(host, inspected):
    Path("a.ris").write_text(
        content := ODD + ODD.replace("book", "scroll").replace("First", "A") + searches.ris([paper(0)])
    )
    server = host("label", "a.ris", "--workspace", "w", "--classes", "include,exclude", "features=lsa", "logger=none")
    server.label([1], "exclude", who="Bo")
    server.post("note", item=1, reason="Too old")
    assert main(["export", "w", "--out", "out.ris"]) == 0
    before, after = rispy.loads(content), rispy.load(Path("out.ris"), encoding="utf-8")
    notes = [[it for it in record.pop("notes") if not it.startswith("aal_")] for record in after]
    assert after == [{tag: value for tag, value in record.items() if tag != "notes"} for record in before]
    assert notes[0] == [*before[0]["notes"], "ASReview_relevant"] and notes[2] == []
    changed = 'RAYYAN-INCLUSION: {"Bo"=>"Excluded"} | RAYYAN-EXCLUSION-REASONS: Too old | RAYYAN-LABELS: old'
    assert notes[1] == ["Read twice", changed, "ASReview_irrelevant"]
    assert inspected("out.ris", None)[1] == ["include", "exclude", None]


def test_only_some_rows_are_exported(project, capsys):
    server = project([f"Message number {it}" for it in range(6)])
    server.label([0, 1], "bug"), server.label([2], "billing"), server.post("note", item=4, flagged=True)
    for only, rows in {"Bug": "01", "labelled": "012", "flagged": "4", "delivery": ""}.items():
        assert main(["export", "w", "--out", "some.csv", "--only", only]) == 0
        assert "".join(row["text"][-1] for row in read_csv(Path("some.csv"))) == rows
    assert server.client.get("/api/export?only=billing").text.count("Message") == 1
    assert main(["export", "w", "--out", "some.csv", "--only", "bugs"]) == 2
    assert "billing, bug, delivery" in capsys.readouterr().err


def test_a_script_sees_the_merges_also_in_a_checkpoint(review, tmp_path):
    (server := review()).post("pair", items=[1, 5], same=True)
    server.stop()
    (learner := aal.open(shutil.copytree("w", tmp_path / "copy"))).teach(5, "include")
    learner.checkpoint("c.aal")
    assert aal.resume("c.aal").labels[1] == "include" and "aal_ris" not in learner.to_frame()
