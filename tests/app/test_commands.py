import re
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

import aal
from aal.cli.main import main
from aal.config.build import Builder
from aal.config.compose import compose
from aal.storage.workspace import Workspace
from tests.helpers import SAMPLES, TOPICS, accuracy, demo, read_csv, topical, write_csv
from tests.kills import FeedOrdeal, Ordeal

TEXTS, LABELS = demo(900)
START = ("label", "in.csv", "--workspace", "w", "--classes", "billing,bug,delivery", "features=lsa")


@pytest.mark.parametrize("kind, kills", [(Ordeal, 5), (FeedOrdeal, 3)])
def test_nothing_acknowledged_is_lost_to_kill_9(tmp_path, kind, kills):
    ordeal = kind(tmp_path)
    for _ in range(kills):
        ordeal.live_and_die()
    assert all(ordeal.acknowledged.values())


def test_label_export_and_predict(serve, tmp_path, monkeypatch, capsys):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    monkeypatch.chdir(tmp_path)
    rows = [[f"id{n}", TEXTS[n], LABELS[n].upper() if n < 6 else ""] for n in range(40)]
    write_csv(tmp_path / "in.csv", [["ref", "text", "label"], *rows])
    server = serve(*START)
    question = server.client.get("/api/next").json()
    server.client.post("/api/answer", json={"query": question["query"], "label": "bug", "seconds": 2})

    assert main(["label", "--workspace", "w", "--no-browser", "--port", "0"]) == 2
    assert "Another server" in capsys.readouterr().err
    assert main(["export", "w", "--out", "in.csv"]) == 2
    assert main(["export", "w", "--out", "out.csv", "--model", "m.aal"]) == 0
    out = read_csv(tmp_path / "out.csv")
    assert [list(row.values())[:3] for row in out] == rows
    assert [row["aal_label"] for row in out] == [*LABELS[:6], *("bug" * (n == question["item"]) for n in range(6, 40))]

    assert main(["predict", "m.aal", "in.csv", "--out", "new.csv"]) == 0
    predictions = [[row["aal_prediction"] for row in table] for table in (out, read_csv(tmp_path / "new.csv"))]
    assert predictions == [aal.load_model("m.aal").predict(TEXTS[:40])] * 2

    assert "To carry on" in server.stop()
    assert "labels/bug" in EventAccumulator(str(tmp_path / "w/tensorboard")).Reload().Tags()["scalars"]
    write_csv(tmp_path / "in.csv", [["text"], ["something else"]])
    assert main([*START, "--no-browser", "--port", "0"]) == 2
    shutil.move("w", "moved")
    assert main(["export", "moved", "--out", "again.csv"]) == 0
    assert read_csv(tmp_path / "again.csv") == out


def test_a_new_workspace_has_an_encoder_descriptions_and_models_to_deploy(
    serve, tmp_path, monkeypatch, capsys, caplog, static_encoder
):
    monkeypatch.chdir(tmp_path)
    caplog.set_level("INFO")
    texts, topics = topical(300, named=False)
    write_csv(tmp_path / "in.csv", [["text"], *([text] for text in texts)])
    (tmp_path / "d.txt").write_text("A: ant\nb: bee\nc: cat\n")
    folder = static_encoder([*texts, *TOPICS], TOPICS)
    start = ["label", "in.csv", "--workspace", "w", "--describe", "d.txt", f"features.name='{folder}'", "logger=none"]
    assert main([*start, "--classes", "a,b", "--no-browser", "--port", "0"]) == 2
    assert "'c' has a description" in capsys.readouterr().err and not Workspace.exists(tmp_path / "w")
    server = serve(*start, "--classes", "a,b,c,d")
    server.client.post("/api/classes/describe", json={"name": "d", "description": "dog"}).raise_for_status()
    assert server.client.post("/api/classes/describe", json={"name": "e", "description": "elk"}).status_code == 400
    assert "Traceback" not in server.stop()

    for model in (["full.aal"], ["light.aal", "--light"]):
        assert main(["export", "w", "--out", "out.csv", "--model", *model]) == 0
        kind = "--light" if model[1:] else "Full"
        assert re.search(rf"as {model[0]}\.\n(.*\n)+{kind} \(saved\) +[\d.]+ MB +[\d,]+\n", caplog.text)
    shutil.rmtree(folder)
    expected = [topic[0] for topic in topics]
    assert np.mean([row["aal_prediction"] for row in read_csv(tmp_path / "out.csv")] == np.array(expected)) > 0.7
    assert min(accuracy(aal.load_model(name), texts, expected) for name in ("full.aal", "light.aal")) > 0.7
    assert main(["export", "w", "--out", "out.csv"]) == 0


def test_a_study_prints_table_1_and_writes_settings_that_imitate_it(serve, tmp_path):
    write_csv(tmp_path / "in.csv", [["text", "label"], *zip(TEXTS, LABELS, strict=True)])
    server, shown = serve("study", "in.csv", "--workspace", "w", "--per-class", "2"), []
    while (question := server.client.get("/api/next").json())["query"]:
        size = 200 if question["view"] == "whole" else question["size"]
        label = {10: None, 25: "bug"}.get(size, LABELS[question["item"]])
        server.client.post("/api/answer", json={"query": question["query"], "label": label, "seconds": size / 10})
        shown.append(size)
    assert sorted(shown) == [size for size in (10, 25, 50, 75, 100, 200) for _ in range(6)] != shown
    assert [server.client.get(f"/api/{path}").status_code for path in ("export", "export?what=model", "browse")] == [
        400
    ] * 3
    assert server.client.post("/api/note", json={"item": 0, "flagged": True}).status_code == 200
    table = [line.split() for line in server.stop().splitlines()]
    assert ["10", "6", "1.0", "100%", "-"] in table and ["25", "6", "2.5", "0%", "67%"] in table
    build = Builder(compose(["cost=measured", "oracle=measured"], tmp_path / "w/conf"))
    assert build("cost").seconds.tolist() == [1, 2.5, 5, 7.5, 10]
    assert build("oracle").rates == {10: 1, 25: 0, 50: 0, 75: 0, 100: 0}
    assert build("oracle").mistakes == {25: 0.667, 50: 0, 75: 0, 100: 0, "whole": 0}
    assert not any("aal." in file.read_text() for file in (tmp_path / "w/conf").rglob("*.yaml"))


def test_a_study_of_other_sizes_is_not_mixed_with_the_papers(serve, tmp_path):
    write_csv(tmp_path / "in.csv", [["text", "label"], *zip(TEXTS, LABELS, strict=True)])
    server = serve("study", "in.csv", "--workspace", "w", "--per-class", "1", "--sizes", "5,25")
    while (question := server.client.get("/api/next").json())["query"]:
        server.client.post("/api/answer", json={"query": question["query"], "label": "bug", "seconds": 2})
    build = Builder(compose(["cost=measured", "oracle=measured"], tmp_path / "w/conf"))
    assert (build("cost").sizes.tolist(), build("oracle").rates) == ([5, 25], {5: 0, 25: 0})


@pytest.mark.parametrize(
    "mistake", ["strategy=recomended", "model.C=-1", "model._target_=builtins.print", "--check-share=2"]
)
def test_a_mistake_leaves_no_workspace(tmp_path, monkeypatch, mistake):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "in.csv", [["text"], ["one"], ["two"]])
    assert main([*START, mistake, "--no-browser", "--port", "0"]) == 2
    assert not Workspace.exists(tmp_path / "w")


def test_a_newer_format_is_refused(tmp_path):
    shutil.copytree(SAMPLES / "workspace_1", tmp_path / "w")
    with closing(sqlite3.connect(tmp_path / "w/journal.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(aal.AalError, match=r"format 99.*Upgrade"):
        Workspace.open(tmp_path / "w")


def test_an_export_says_whether_it_kept_a_fine_tuned_encoder(project, static_encoder, caplog):
    texts, labels = topical(200)
    rows = [["text", "label"], *zip(texts, labels, strict=True)]
    project(rows, f"features.name={static_encoder(texts)}", classes=",".join(TOPICS), features="pretrained")
    assert main(["export", "w", "--model", "m.aal"]) == 0 and "fine-tuned" not in caplog.text
    assert main(["export", "w", "--model", "m.aal", "--out", "out.csv", "--finetune"]) == 0
    assert "On 30 held-out labels, the log loss is" in caplog.text
