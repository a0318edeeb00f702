"""What the first release stored opens, and gives what it gave then. See tests/samples/README.md."""

import json
import shutil

import numpy as np
import pytest

import aal
from aal.cli.main import main
from tests.helpers import RELEASE_1, read_csv, simulate

MODELS = json.loads((RELEASE_1 / "models/expected.json").read_text())
WORKSPACES = sorted(folder.name for folder in (RELEASE_1 / "workspaces").iterdir())
SAME_STUDENT = [
    json.loads((RELEASE_1 / f"workspaces/{name}/expected.json").read_text())["aal_confidence"]
    for name in ("bayes", "own", "paper", "table")
]
SWEEP = (
    "-m dataset=demo dataset.documents=60 strategy=dynamic_unc,recommended,feedback oracle=perfect cost=reading "
    "budget=80 trials=2 checkpoints=2 logger=none reducer.dimensions=2 hydra.sweep.dir=sweep skip_finished=true"
)


def copied(name, tmp_path):
    folder = shutil.copytree(RELEASE_1 / "workspaces" / name, tmp_path / "w")
    return folder, json.loads((folder / "expected.json").read_text())


def assert_exports_as_it_did(folder, expected):
    out = folder.parent / "out.csv"
    assert main(["export", str(folder), "--out", str(out), "--config-dir", str(RELEASE_1 / "own")]) == 0
    rows = read_csv(out)
    assert [row["aal_label"] for row in rows] == expected["aal_label"]
    agreement = np.mean([row["aal_prediction"] == it for row, it in zip(rows, expected["aal_prediction"], strict=True)])
    if expected["aal_confidence"] in SAME_STUDENT:
        confidences = np.array([[row["aal_confidence"] for row in rows], expected["aal_confidence"]], dtype=float)
        # Under L1, which of two identical columns gets a weight depends on their order.
        apart = np.abs(confidences[0] - confidences[1])
        assert agreement == 1 and (
            apart.mean() < 0.01 if expected["aal_confidence"] == SAME_STUDENT[2] else apart.max() < 2e-3
        )
    assert agreement > 0.6  # The others are self-trained, and get today's way of doing that.
    return rows


@pytest.mark.parametrize("name", MODELS)
def test_a_model_predicts_as_it_did_also_when_saved_again(tmp_path, monkeypatch, name):
    trusted = []
    if name == "own_classes":
        monkeypatch.syspath_prepend(RELEASE_1 / "own")
        from own_parts import Centroids, Letters

        trusted = [Centroids, Letters]
    first, expected = aal.load_model(RELEASE_1 / f"models/{name}.aal", trusted), MODELS[name]
    first.save(tmp_path / "again.aal")
    for model in (first, aal.load_model(tmp_path / "again.aal", trusted)):
        assert model.classes == expected["classes"]
        assert model.predict_proba(expected["items"]) == pytest.approx(np.array(expected["probabilities"]), abs=1e-4)


@pytest.mark.parametrize("name", WORKSPACES)
def test_a_workspace_exports_as_it_did_and_is_left_as_it_was(tmp_path, name):
    folder, expected = copied(name, tmp_path)
    assert_exports_as_it_did(folder, expected)
    assert (folder / "journal.sqlite").read_bytes() == (RELEASE_1 / "workspaces" / name / "journal.sqlite").read_bytes()


@pytest.mark.parametrize("name", ["default", "study"])
def test_a_workspace_carries_on_where_it_stopped(tmp_path, serve, name):
    folder, expected = copied(name, tmp_path)
    server = serve("study" if name == "study" else "label", "--workspace", "w")
    progress = server.client.get("/api/progress").json()
    assert all(progress[key] == expected[key] for key in ("answers", "cant_tell", "labels", "seconds", "seconds_left"))
    for annotator, was_open in expected["open"].items():
        question = server.client.get("/api/next", headers={"X-Annotator": annotator}).json()
        assert [question[key] for key in ("query", "item", "size")] == was_open
    assert_exports_as_it_did(folder, expected)
    body = {"query": question["query"], "label": "bug", "seconds": 1}
    assert server.client.post("/api/answer", json=body, headers={"X-Annotator": annotator}).json() == {"new": True}


def test_a_studys_settings_still_simulate_its_annotator(tmp_path):
    conf = RELEASE_1 / "workspaces/study/conf"
    measured = ["cost=measured", "oracle=measured", "strategy=static_const", "strategy.k=5"]
    summary = simulate(tmp_path, *measured, "dataset.documents=200", "budget=30", config_dir=conf)
    written = (conf / "cost/measured.yaml").read_text()
    (seconds,) = {row["seconds"] for row in read_csv(tmp_path / "queries.csv")}
    assert f"{{5: {seconds}," in written and {5, 10} <= set(summary["oracle"][0]["sizes"])


def test_a_sweep_gives_the_same_report(tmp_path):
    assert main(["report", str(RELEASE_1 / "sweep"), "--out", str(tmp_path), "--target=0.63"]) == 0
    for found, expected in zip(read_csv(tmp_path / "table.csv"), read_csv(RELEASE_1 / "sweep_table.csv"), strict=True):
        for key, value in expected.items():
            assert found[key] == value or float(found[key]) == pytest.approx(float(value))


def test_a_sweep_is_resumed_and_pooled_with_new_seeds(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(RELEASE_1 / "sweep", "sweep")
    assert main(SWEEP.split()) == 0
    assert capsys.readouterr().out.count("Skipping") == 3
    assert main(SWEEP.replace("budget=80", "budget=81").split()) == 2

    same = [word for word in SWEEP.split()[1:-2] if not word.startswith("strategy")]
    simulate(tmp_path / "sweep/later", *same, "strategy=dynamic_unc", "model.solver=auto", "seed=1")
    assert main(["report", "sweep"]) == 0
    assert [row["trials"] for row in read_csv(tmp_path / "sweep/report/table.csv")] == ["4", "2", "2"]
