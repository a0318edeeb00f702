"""Light models, unfamiliar rows, and predictions from a pipe or a server."""

import io
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import torch
from fastapi.testclient import TestClient
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import aal
from aal.app.access import Access
from aal.app.predictions import model_app
from aal.cli.main import main
from aal.models import distilled, tensors
from aal.storage.workspace import Workspace
from tests.helpers import TOPICS, orders, read_csv, topical, write_csv

KNOWN = (1 / 3, 1 / 3, 1 / 3, 0)
(TEXTS, LABELS), (NEW, TRUTH) = topical(800, shares=KNOWN), topical(400, seed=1, shares=KNOWN)
STRANGE = topical(40, seed=2, shares=(0, 0, 0, 1))[0]


@pytest.fixture(scope="module")
def learner(static_encoder):
    words = ["features=pretrained", f"features.name='{static_encoder([*TEXTS, *NEW, *STRANGE], TOPICS)}'"]
    return aal.pool_learner(TEXTS, overrides=words, labels=[*LABELS[:60], *[None] * 740])


@pytest.fixture(scope="module")
def model_file(learner, tmp_path_factory):
    learner.save(path := tmp_path_factory.mktemp("model") / "m.aal")
    return path


def test_distilling_is_logistic_regression_on_soft_targets():
    rng = np.random.default_rng(0)
    rows, targets = sparse.random_array((200, 15), density=0.3, rng=rng).tocsr(), rng.dirichlet([0.3] * 3, 200)
    vectors = rng.normal(size=(15, 4))
    given = tensors.as_tensor(rows, torch.device("cpu")), torch.tensor(vectors).float(), torch.tensor(targets).float()
    ours, means = distilled.distilled(*given, False), rows @ vectors
    both = np.hstack([rows.toarray(), means / np.sqrt((means**2).sum(axis=1).mean())])
    theirs = LogisticRegression(C=distilled.C).fit(np.vstack([both] * 3), np.repeat(range(3), 200), targets.T.ravel())
    assert ours({"terms": rows, "words": rows}).numpy() == pytest.approx(theirs.predict_proba(both), abs=0.01)


def test_about_one_familiar_row_in_twenty_is_flagged_and_most_of_a_new_class(learner, model_file):
    model = aal.load_model(model_file)
    assert 0.01 < np.mean(model.unfamiliar(NEW) > 1) < 0.1 and np.mean(model.unfamiliar(STRANGE) > 1) > 0.5
    assert learner.unfamiliar(STRANGE) == pytest.approx(model.unfamiliar(STRANGE), abs=1e-4)


def test_a_far_row_of_numbers_is_unfamiliar_and_no_row_is_stored():
    rows = np.random.default_rng(0).normal(size=(400, 3))
    model = aal.pool_learner(rows, labels=(rows[:, 0] > 0).astype(int))._deployed(False)
    assert (model.unfamiliar([[0, 0, 0], [6, 6, 0]]) > 1).tolist() == [False, True]
    assert torch.cdist(model.familiarity.centres.float(), torch.tensor(model.features.transform(rows))).min() > 1e-3


def test_predict_sums_up_and_its_command_adds_the_unfamiliar_rows(tmp_path, monkeypatch, model_file, caplog):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "new.csv", [["text"], *([text] for text in [*NEW, *STRANGE])])
    assert main(["predict", str(model_file), "new.csv", "--out", "out.csv", "--min-confidence", "0.9"]) == 0
    rows = read_csv(tmp_path / "out.csv")
    assert all(bool(row["aal_prediction"]) == (float(row["aal_confidence"]) >= 0.9) for row in rows)
    flagged, empty = (
        [it["text"] for it in rows if it["aal_unfamiliar"] == "1"],
        sum(not it["aal_prediction"] for it in rows),
    )
    assert (
        f"Unfamiliar: {len(flagged)} ({len(flagged) / 440:.1%})" in caplog.text
        and f"Left empty: {empty} " in caplog.text
    )

    write_csv(tmp_path / "old.csv", [["text"], *([text] for text in TEXTS[:30])])
    monkeypatch.setattr("aal.app.server.run", lambda *_: None)
    assert main(["label", "old.csv", "--workspace", "DIR", "--no-browser", "--port", "0", "logger=none"]) == 0
    assert main(caplog.text.partition("To label them: ")[2].partition("aal ")[2].splitlines()[0].split()) == 0
    assert Workspace.open(tmp_path / "DIR").log.items.values[30:] == flagged


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_predict_is_a_filter(model_file, monkeypatch, capsysbinary, form):
    lines = (
        ["id,text", *(f"{n},{it}" for n, it in enumerate(NEW[:9]))]
        if form == "csv"
        else [json.dumps({"text": it}) for it in NEW[:9]]
    )
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\n".join(lines).encode())))
    assert main(["predict", str(model_file), "-"]) == 0
    printed = capsysbinary.readouterr().out.decode().splitlines()
    found = (
        [line.split(",")[2] for line in printed[1:]]
        if form == "csv"
        else [json.loads(it)["aal_prediction"] for it in printed]
    )
    assert found == aal.load_model(model_file).predict(NEW[:9])


def client_of(model):
    return TestClient(model_app(model, Access("t", False)), "http://127.0.0.1", headers={"Authorization": "Bearer t"})


def test_each_of_many_requests_gets_its_own_rows_and_a_bad_one_spoils_no_other(model_file):
    model = aal.load_model(model_file)
    requests = [[{"not": "text"}] if n % 7 == 3 else NEW[n : 2 * n] for n in range(30)]
    with client_of(model) as client, ThreadPoolExecutor(10) as pool:
        replies = list(pool.map(lambda items: client.post("/predict", json={"items": items}), requests))
    for items, reply in zip(requests, replies, strict=True):
        if items == [{"not": "text"}]:
            assert reply.status_code == 400
        else:
            assert reply.json()["labels"] == model.predict(items)
            assert reply.json()["unfamiliar"] == (model.unfamiliar(items) > 1).tolist()


def test_the_server_has_the_pages_token_and_limits_and_says_how_to_call_it():
    rows, labels = orders(100)
    model = aal.pool_learner(rows, labels=labels).predictor()
    client, stranger = client_of(model), {"Authorization": ""}
    assert client.post("/predict", json={"items": rows[:3]}).json()["labels"] == model.predict(rows[:3])
    assert client.post("/predict", json={"items": rows[:3]}, headers=stranger).status_code == 401
    assert client.post("/predict", json={"items": rows[:3]}, headers={"Host": "evil.example"}).status_code == 403
    assert client.post("/predict", json={"items": [0] * 10_001}).status_code == 422
    assert client.get("/health", headers=stranger).json() == {"status": "ok"}
    assert "POST /predict" in client.get("/docs").text and "http" not in client.get("/docs").text
    assert set(client.get("/openapi.json").json()["paths"]) == {"/predict", "/health"}


def test_objects_are_read_by_column_for_numbers_and_for_documents(tmp_path, serve):
    numbers = pd.DataFrame({"size": range(20), "noise": [1, 0] * 10})
    client = client_of(aal.pool_learner(numbers, labels=["small"] * 10 + ["large"] * 10).predictor())
    items = [{"noise": 1, "id": "a", "size": 19}, {"noise": None, "size": 0}]
    assert client.post("/predict", json={"items": items}).json()["labels"] == ["large", "small"]
    assert "lacks the column 'size'" in client.post("/predict", json={"items": [{"noise": 1}]}).text

    rows = [[f"{animal} {n}", f"On the {animal}", animal] for n in range(5) for animal in ("owl", "cat")]
    write_csv(tmp_path / "papers.csv", [["title", "abstract", "label"], *rows])
    items = [{"abstract": "On the owl", "title": None}, {"title": "cat", "abstract": ""}, "An owl"]
    reply = serve("label", "papers.csv", "--workspace", "w").client.post("/api/predict", json={"items": items})
    assert reply.json()["labels"] == ["owl", "cat", "owl"]


@pytest.mark.parametrize(
    "piped, texts",
    [
        ("where is it\nwhat rate\n", ["where is it", "what rate"]),
        ("Hello, where is it\n", ["Hello, where is it"]),
        ('It says "no\nWell, well, well\n', ['It says "no', "Well, well, well"]),
        ('text\n"Well, well"\n', ["Well, well"]),
        ("question,asked by\nwhere is my new card,Ann\nwhat is the rate today,Bo\n", None),
    ],
)
def test_piped_lines_are_documents_unless_they_have_a_header(model_file, monkeypatch, capsysbinary, piped, texts):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
    assert main(["predict", str(model_file), "-"]) == 0
    printed = pd.read_csv(io.BytesIO(capsysbinary.readouterr().out))
    assert list(printed.iloc[:, 0]) == (texts or ["where is my new card", "what is the rate today"])
