"""A refused start stores nothing, and a workspace in which an earlier aal stored one opens again."""

import shutil

import pytest

from aal.cli.main import main
from aal.storage.workspace import Workspace
from tests.helpers import SAMPLES, demo, read_csv, write_csv

TEXTS, LABELS = demo(300)
QUIET = ["--no-browser", "--port", "0"]


def test_a_refused_start_stores_nothing(project, tmp_path):
    server = project(TEXTS[:20], "features.dimensions=5")
    server.answer(LABELS.__getitem__)
    server.stop()
    before = (tmp_path / "w/journal.sqlite").read_bytes()
    (tmp_path / "d.txt").write_text("elk: A deer\n")
    for mistake in (
        ["features=encoder", f"features.name='{tmp_path}'"],
        ["--classes", ",".join(map(str, range(1_000)))],
        ["--classes", "new", "--describe", "d.txt"],
        ["--overlap", "2"],
        ["--show", "nope"],
        ["--suggest", "nope"],
    ):
        assert main(["label", "--workspace", "w", *mistake, *QUIET]) == 2
        assert (tmp_path / "w/journal.sqlite").read_bytes() == before
    assert project(TEXTS[:20], features="ngrams").get("next")["query"]


@pytest.mark.parametrize("name", ["encoder", "classes", "dimensions"])
def test_a_workspace_that_the_first_release_spoiled_opens_again(host, tmp_path, name):
    shutil.copytree(SAMPLES / "spoiled_1" / name, tmp_path / "w")
    assert main(["export", "w", "--out", "out.csv"]) == 0
    out = read_csv(tmp_path / "out.csv")
    assert sum(bool(row["aal_label"]) for row in out) == 6 and all(row["aal_prediction"] for row in out)
    for words in (["features=ngrams"] * (name == "dimensions"), []):
        server = host("label", "--workspace", "w", *words)
        assert server.answer(lambda _: "bug")["classes"] == ["billing", "bug", "delivery"]
        server.stop()


def test_labels_are_exported_without_a_model(project, tmp_path, caplog, capsys):
    (tmp_path / "own/model").mkdir(parents=True)
    (tmp_path / "own/model/mine.yaml").write_text("defaults: [kernel]\n")
    item = project(TEXTS[:9], "--config-dir", "own", "model=mine").answer(lambda _: "bug")["item"]
    shutil.rmtree(tmp_path / "own")
    assert main(["export", "w", "--out", "out.csv"]) == 0
    assert read_csv(tmp_path / "out.csv")[item]["aal_label"] == "bug" and "has no predictions" in caplog.text
    assert main(["export", "w", "--model", "m.aal"]) == 2
    assert "--config-dir" in capsys.readouterr().err


def test_a_study_takes_up_a_stranded_question_and_when_reopened_prints_its_table(host, tmp_path, caplog, capsys):
    write_csv(tmp_path / "in.csv", [["text", "label"], *zip(TEXTS, LABELS, strict=True)])
    server = host("study", "in.csv", "--workspace", "w", "--per-class", "1", "--sizes", "10")
    server.get("next")
    while server.get("next", "ana")["query"]:
        server.answer(LABELS.__getitem__, "ana")
    assert server.client.get("/api/browse").status_code == server.client.get("/api/document?item=0").status_code == 400
    server.stop()
    caplog.clear()
    assert main(["study", "--workspace", "w", "--per-class", "2", *QUIET]) == 2
    assert "other questions than --per-class" in capsys.readouterr().err
    (tmp_path / "rules.txt").write_text("Be quick")
    server = host("study", "--workspace", "w", "--sizes", "10", "--guidelines", "rules.txt")
    assert "After 6 of 6 questions" in caplog.text and server.get("about")["guidelines"] == "Be quick"


def test_the_closing_hint_names_the_command_that_was_used(project, monkeypatch, caplog):
    monkeypatch.setenv("AAL_COMMAND", "scripts/run")
    project(TEXTS[:5]).stop()
    assert "To carry on: scripts/run label --workspace w\nTo export: scripts/run export w" in caplog.text


def test_format_3_opens_whole(tmp_path):
    shutil.copytree(SAMPLES / "workspace_3", tmp_path / "w")
    assert (
        main(["export", str(tmp_path / "w"), "--out", str(tmp_path / "out.csv"), "--votes", str(tmp_path / "v.csv")])
        == 0
    )
    for now, then in zip(read_csv(tmp_path / "v.csv"), read_csv(SAMPLES / "workspace_3_votes.csv"), strict=True):
        assert list(now.items())[:4] == list(then.items())
    for now, then in zip(read_csv(tmp_path / "out.csv"), read_csv(SAMPLES / "workspace_3.csv"), strict=True):
        guessed = dict.fromkeys(["aal_prediction", "aal_confidence"])  # By today's student.
        assert now | guessed == then | guessed and 0 < float(now["aal_confidence"]) < 1
    assert Workspace.open(tmp_path / "w").log.scheme.changes
