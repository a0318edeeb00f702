"""From a script to a workspace, and back."""

from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import aal
from aal.cli.main import main
from tests.helpers import answer_all, demo, orders, read_csv

TEXTS, LABELS = demo(80)


def test_an_opened_workspace_is_its_export_and_its_server_predicts_alike(project):
    server = project(TEXTS)
    for _ in range(15):
        server.answer(LABELS.__getitem__)
    assert main(["export", "w", "--out", "out.csv"]) == 0
    frame = (learner := aal.open("w")).to_frame()
    assert frame.fillna("").astype(str).to_dict("records") == read_csv(Path("out.csv"))
    assert server.post("predict", items=TEXTS[:20])["labels"] == learner.predict(TEXTS[:20])
    with pytest.raises(aal.AalError, match="Another server"):
        learner.teach(0, "bug")


def test_what_a_script_tells_it_is_stored_unless_the_workspace_has_moved_on(project):
    project(TEXTS).stop()
    learner, stale = aal.open("w"), aal.open("w")
    answer_all(learner, LABELS, 5)
    learner.close()
    with pytest.raises(aal.AalError, match="has changed since"):
        stale.teach(0, "bug")
    assert aal.open("w").labels == learner.labels and learner.labels.count(None) == 75


@pytest.mark.parametrize("items, labels", [(TEXTS, LABELS), orders(80)])
def test_a_scripts_learner_goes_to_the_page_and_comes_back_with_its_answers(
    tmp_path, monkeypatch, capsys, items, labels
):
    def answer_three(app, listener):
        headers = {"Authorization": f"Bearer {(tmp_path / 'w/token').read_text()}"}
        client = TestClient(app, "http://127.0.0.1", headers=headers)
        for _ in range(3):
            question = client.get("/api/next").json()
            client.post(
                "/api/answer", json={"query": question["query"], "label": labels[question["item"]]}
            ).raise_for_status()

    monkeypatch.setattr("aal.app.server.run", answer_three)
    learner = aal.pool_learner(items, sorted(set(labels)), ["logger=none"])
    answer_all(learner, labels, 4)
    learner.ask()
    for options in ({"workspace": tmp_path / "w"}, {}):
        learner.serve(port=0, browser=False, **options)
        answer_all(learner, labels, 1)
    assert "Open http://127.0.0.1" in capsys.readouterr().out
    frame = learner.to_frame().dropna(subset="aal_label")
    assert len(frame) == 12 and frame["aal_label"].tolist() == [labels[row] for row in frame.index]
    assert aal.open(tmp_path / "w").labels == learner.labels
