"""The walk-throughs, run as they stand in the docs. The data's own labels answer in the reader's place."""

import gzip
import json
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import rispy

import aal
from aal.storage.workspace import Workspace
from tests.chat_server import ChatServer, labelled
from tests.helpers import ROOT, command, read_csv

STEP = re.compile(r"(?:Save \w+ as\s+`(?P<file>[^`]+)`:\n\n)?```(?P<language>\w+)\n(?P<code>.*?)```", re.DOTALL)


@pytest.fixture
def follow(tmp_path, monkeypatch, serve):
    """Return a function that does each step of a page. It gives the programs' variables, and what each command said."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def run(page, annotate=None, chat=""):
        variables, printed, port = {}, {}, 8766
        for step in STEP.finditer((ROOT / "docs" / page).read_text(encoding="utf-8")):
            if step["file"] or step["language"] == "python":
                (file := tmp_path / (step["file"] or "step.py")).parent.mkdir(parents=True, exist_ok=True)
                file.write_text(step["code"].replace(":8766/", f":{port}/"), encoding="utf-8")
                variables |= {} if step["file"] else runpy.run_path(str(file))
                continue
            program, *words = shlex.split(step["code"].replace("http://localhost:11434/v1", chat))
            assert (step["language"], program) == ("sh", "aal")
            if words[0] == "label":
                annotate((server := serve(*words)).client)
                server.stop()
            elif words[0] == "serve":
                port = serve(*words, flags=()).port
            else:
                result = command(*words, cwd=tmp_path)
                assert result.returncode == 0, result.stderr
                printed[words[0]] = result.stdout
        return variables, printed

    return run


def answer(client, labels):
    question = client.get("/api/next").json()
    body = {"query": question["query"], "label": labels[question["item"]], "seconds": 4}
    client.post("/api/answer", json=body).raise_for_status()


def test_label_a_file_and_deploy_the_model(follow, real_data, tmp_path):
    for name in ("train.csv", "test.csv"):
        shutil.copy(real_data(f"banking77/{name}"), tmp_path)
    categories = {row["text"]: row["category"] for row in read_csv(tmp_path / "train.csv")}

    def annotate(client):
        names = runpy.run_path(str(tmp_path / "step.py"))["NAMES"]
        labels = [names[categories[row["text"]]] for row in read_csv(tmp_path / "messages.csv")]
        for _ in range(100):
            answer(client, labels)

    variables, printed = follow("label-a-file.md", annotate)

    assert "The text is in 'text'" in printed["inspect"]
    exported = read_csv(tmp_path / "labels.csv")
    assert len({row["text"].strip() for row in exported if row["aal_label"]}) == 100
    assert all(row["aal_prediction"] for row in exported)
    new, classes = read_csv(tmp_path / "new.csv"), list(variables["NAMES"].values())
    untaught = aal.pool_learner([row["text"] for row in exported], classes)
    from_names = np.mean(np.array(untaught.predict([row["text"] for row in new])) == [row["truth"] for row in new])
    assert len(new) == 200 and variables["accuracy"] > max(0.9, from_names + 0.03)


def test_serve_a_model_and_label_what_is_new(follow, real_data, tmp_path, default_encoder, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    files = [shutil.copy(real_data(f"banking77/{name}"), tmp_path) for name in ("train.csv", "test.csv")]
    intents = {row["text"].strip(): row["category"] for file in files for row in read_csv(Path(file))}
    names = {"card_arrival": "delivery", "exchange_rate": "rates", "pin_blocked": "pin", "request_refund": "refund"}
    counts = iter([40, 20])

    def annotate(client):
        labels = [names.get(intents[text], "age") for text in Workspace.open(tmp_path / "bank").log.items.values]
        for name in set(labels):
            client.post("/api/classes", json={"name": name}).raise_for_status()
        for _ in range(next(counts)):
            answer(client, labels)

    _, printed = follow("serve-a-model.md", annotate)

    flags = [
        (intents[row["text"].strip()] in names, row["aal_unfamiliar"]) for row in read_csv(tmp_path / "predicted.csv")
    ]
    assert flags.count((False, "1")) >= 35 and flags.count((True, "1")) <= 20 and len(flags) == 200
    assert "aal add predicted.csv --workspace bank --unfamiliar" in printed["predict"]
    assert "age" in [it.label for it in Workspace.open(tmp_path / "bank").log.answered.values()]


def test_count_a_surveys_open_answers(follow, real_data, tmp_path, monkeypatch):
    """The language model's server replays what GPT-4o said."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    rows = read_csv(Path(shutil.copy(real_data("stance.csv"), tmp_path)))[:800]
    first, labels = {row["text"].strip(): row for row in reversed(rows)}, [row["Y"] for row in rows]
    chat, visits = ChatServer(lambda row, _: labelled(first[row]["Yhat (GPT4o)"])), iter([False, True])

    def annotate(client):
        is_labelling = next(visits)
        assert client.get("/api/themes").json()["themes"]
        while is_labelling and not client.get("/api/progress").json()["goal"]["done"]:
            answer(client, labels)

    try:
        _, printed = follow("count-answers.md", annotate, chat.url)
    finally:
        chat.stop()

    assert len(chat.requests) == len(first) and "You can stop" in printed["export"] and "Method: " in printed["export"]
    shares = read_csv(tmp_path / "shares.csv")
    assert len(shares) == 3 and all(abs(float(it["share"]) - labels.count(it["class"]) / 800) < 0.1 for it in shares)
    assert sum(bool(row["aal_order"]) for row in read_csv(tmp_path / "labelled.csv")) < 300


def test_screen_papers(follow, real_data, tmp_path):
    (tmp_path / "NSAIDS.csv").write_bytes(gzip.decompress(real_data("screening/NSAIDS.csv.gz").read_bytes()))
    hits = {row["title"] for row in read_csv(tmp_path / "NSAIDS.csv") if row["label_included"] == "1"} - {""}

    def annotate(client):
        titles = Workspace.open(tmp_path / "review").source.column("title")
        for pair in client.get("/api/pairs").json()["pairs"]:
            body = {"items": [it["item"] for it in pair], "same": "library.bib" in [it["file"] for it in pair]}
            client.post("/api/pair", json=body).raise_for_status()
        while not client.get("/api/progress").json()["goal"]["done"]:
            answer(client, ["include" if title in hits else "exclude" for title in titles])

    _, printed = follow("screen-papers.md", annotate)

    counts = {name: int(count) for name, count in re.findall(r"  (.+): (\d+)\n", printed["export"])}
    assert [counts[f"From {it}"] for it in ("pubmed.txt", "embase.ris", "library.bib")] == [250, 193, 40]
    assert counts["Records"] - counts["Empty"] - counts["Duplicates"] == counts["Screened"] + counts["Not read"] == 381
    assert 381 / 2 < counts["Screened"] < 0.9 * 381 and "repeated papers" in printed["inspect"]
    included = rispy.load(tmp_path / "included.ris", encoding="utf-8")
    assert len(hits) == 40 and 38 <= counts["Included"] == len({it["title"] for it in included} & hits) == len(included)
    read = [row for row in read_csv(tmp_path / "screened.csv") if row["aal_order"]]
    found = [int(row["aal_order"]) for row in read if row["aal_label"] == "include"]
    assert sum(place <= 381 / 3 for place in found) >= 0.9 * 40  # A random order has a third of them there.
    assert "You can stop" in printed["export"] and "Method: Records were screened" in printed["export"]
    replayed = json.loads((tmp_path / "replay/summary.json").read_text())["final"]
    assert replayed["share_read_at_95"][0] < 1 / 3 < replayed["share_read_at_stop"][0] < 0.9
    assert replayed["recall_at_stop"][0] >= 0.95 and (tmp_path / "replay/curve.png").exists()


def test_compare_your_own_strategy(follow, real_data, tmp_path):
    real_data("banking77/train.csv"), real_data("banking77/test.csv")

    _, printed = follow("compare-strategies.md")

    report = tmp_path / "outputs/margin/report"
    assert "same student" in printed["report"] and (report / "report.html").exists()
    accuracy = {row["run"]: float(row["accuracy"]) for row in read_csv(report / "table.csv")}
    assert accuracy["margin"] > accuracy["random"] + 0.02 and abs(accuracy["margin"] - accuracy["uncertainty"]) < 0.02
    tests = [row for row in read_csv(report / "tests.csv") if {row["first"], row["second"]} == {"margin", "random"}]
    assert min(float(row["p_holm"]) for row in tests) < 0.05
