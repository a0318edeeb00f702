"""From people's files through a workspace and back, also where the rows are too many for memory."""

import shutil
from datetime import datetime

import numpy as np
import openpyxl
import pytest

import aal
from aal.cli.main import main
from aal.utils.spool import Spool
from tests.helpers import SAMPLES, TOPICS, accuracy, answer_all, read_csv, topical, write_csv
from tests.io.test_references import DOCUMENTS, FILES
from tests.io.test_workbooks import workbook

TEXTS, LABELS = topical(600)
QUICK = ("features=lsa", "logger=none")


@pytest.fixture
def sampled(monkeypatch):
    monkeypatch.setattr("aal.features.sampled.MOST_DOCUMENTS", 200)
    monkeypatch.setattr("aal.features.sampled.SAMPLE_DOCUMENTS", 150)


def test_an_export_reads_back_and_keeps_its_dates(host, tmp_path, inspected):
    rows = [
        [f"@shop {text}", ["+ve", "-ve", None][n % 3], datetime(2025, 1, n + 1)] for n, text in enumerate(TEXTS[:9])
    ]
    workbook(tmp_path / "in.xlsx", [["text", "label", "day"], *rows])
    server = host("label", "in.xlsx", "--workspace", "w", *QUICK)
    for suffix in ("csv", "xlsx", "jsonl", "ris"):
        (tmp_path / f"out.{suffix}").write_bytes(server.client.get(f"/api/export?format={suffix}").content)
        assert inspected(f"out.{suffix}", None)[:2] == tuple([row[at] for row in rows] for at in (0, 1))
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["C2"].value == rows[0][2]
    assert main(["export", "w", "--out", "plain.csv", "--verbatim"]) == 0
    assert [read_csv(tmp_path / name)[0]["aal_label"] for name in ("out.csv", "plain.csv")] == ["'+ve", "+ve"]


def test_a_workspace_on_disk(project, tmp_path, on_disk, sampled, capsys):
    (tmp_path / "w").mkdir()
    (left := tmp_path / f"w/.{'0' * 32}.partial.gz").touch()
    server = project([*TEXTS[:500], TEXTS[0], ""], classes=",".join(TOPICS))
    assert isinstance(server.log.items.values, Spool) and not left.exists()
    assert server.log.items.askable.tolist() == [True] * 500 + [False] * 2
    asked, learner = [server.answer(LABELS.__getitem__)["item"] for _ in range(12)], server.service.coach.learner
    assert np.isin(learner.pool.fitted_on[:50], learner.checks.reserve).mean() < 0.3
    server.post("items", rows=[{"text": text, "shop": "north"} for text in TEXTS[495:]])
    assert server.get("browse/all", text=f'"{TEXTS[300]}"')["items"] == [300]
    assert server.get("browse/all", text=f'"{TEXTS[599]}"')["items"] == [601]
    server.stop()

    shutil.move(tmp_path / "w", tmp_path / "moved")
    assert main(["export", "moved", "--out", "out.csv"]) == 0
    rows = read_csv(tmp_path / "out.csv")
    assert [row["text"] for row in rows] == [*TEXTS[:500], TEXTS[0], "", *TEXTS[500:]]
    assert [rows[item]["aal_label"] for item in asked] == [LABELS[item] for item in asked]
    assert np.mean([row["aal_prediction"] == label for row, label in zip(rows, LABELS[:500], strict=False)]) > 0.7
    (part := next((tmp_path / "moved").glob("*.jsonl"))).write_bytes(part.read_bytes()[:-9])
    assert main(["export", "moved", "--out", "out.csv"]) == 2 and "Restore it" in capsys.readouterr().err


@pytest.mark.parametrize("overrides", [[], ["names=false"], ["strategy=dynamic_unc", "features.longest=1"]])
def test_features_from_a_sample_serve_every_item(sampled, overrides):
    learner = aal.pool_learner(TEXTS, TOPICS, overrides, labels=[*LABELS[:140], *[None] * 460])
    pool, items = learner.pool, np.random.default_rng(0).integers(600, size=400)
    for some in (items[:50], items, items[:50]):
        assert abs(pool.rows[some] - pool.features.transform([TEXTS[item] for item in some])).max() < 1e-5
    answer_all(learner, LABELS, 5)
    assert len(pool.fitted_on) == 150 and accuracy(learner, *topical(200, seed=1)) > 0.6
    assert len(learner.state().probabilities(np.arange(600))) == 600


def test_every_item_is_asked_about_in_the_end_and_find_ranks_them_all(sampled):
    learner = aal.pool_learner(TEXTS[:250], TOPICS, ["strategy=random", "features=lsa"])
    asked = []
    while queries := learner.ask_many(100):
        asked += [learner.tell(query, LABELS[query.item]) or query.item for query in queries]
    assert sorted(asked) == list(range(250))
    finder = aal.pool_learner(TEXTS, ["ant", "other"], ["goal=find", "goal.label=ant"])
    ranked = [query.item for query in finder.ask_many(20)]
    assert {LABELS[item] for item in ranked} == {"ant"} and set(ranked) - set(finder.pool.fitted_on)


@pytest.mark.parametrize("missing", [1, 2_000, 4_096])
def test_a_journal_that_was_cut_short_gets_a_message(tmp_path, capsys, missing):
    journal = shutil.copytree(SAMPLES / "workspace_3", tmp_path / "w") / "journal.sqlite"
    journal.write_bytes(cut := journal.read_bytes()[:-missing])
    assert main(["export", str(tmp_path / "w"), "--out", str(tmp_path / "out.csv")]) == 2
    assert "Restore it from a copy" in capsys.readouterr().err and journal.read_bytes() == cut


def test_a_long_setting_and_one_with_a_tilde_are_no_files(host, tmp_path):
    write_csv(tmp_path / "in.csv", [["text"], *([text] for text in TEXTS[:20])])
    sizes = f"strategy.sizes=[{','.join(map(str, range(5, 120)))}]"
    assert host("label", "in.csv", "--workspace", "w", *QUICK, sizes, "~strategy.explore").get("next")["text"]


def test_papers_from_another_database_are_added(host, tmp_path):
    (tmp_path / "a.ris").write_text(FILES["a.ris"])
    (tmp_path / "wos.txt").write_text("PT\tTI\tAB\nJ\tWhy owls turn their heads\t\nJ\tOn bees\tThey dance.\n")
    server = host("label", "a.ris", "--workspace", "w", *QUICK)
    assert main(["add", "wos.txt", "--workspace", "w"]) == 0
    assert [it["text"] for it in server.get("browse")["documents"]] == [*DOCUMENTS, "On bees\n\nThey dance."]


def test_the_command_that_began_a_workspace_carries_on_after_the_reader_has_changed(
    host, tmp_path, monkeypatch, caplog
):
    rows, words = [[text, "-1"] for text in TEXTS[:9]], ["label", "in.csv", "--workspace", "w", *QUICK]
    write_csv(tmp_path / "in.csv", [["text", "label"], *rows])
    with monkeypatch.context() as earlier:
        earlier.setattr("aal.storage.workspace.READER", 1)
        earlier.setattr("aal.io.labels.NO_LABEL", "")
        host(*words).stop()
    server = host(*words)
    assert server.log.classes == ["-1"] and "that reading stands" in caplog.text
    server.stop()
    write_csv(tmp_path / "in.csv", [["text", "label"], *rows[1:]])
    assert main([*words, "--no-browser", "--port", "0"]) == 2
