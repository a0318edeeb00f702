"""What a release stored must open in every later one. Never remake these samples: add new ones beside them."""

import json
import shutil

import numpy as np
import pytest

import aal
from aal.cli.main import main
from aal.labelling.workspace import Workspace
from tests.helpers import SAMPLES, read_csv

MODELS = json.loads((SAMPLES / "model_1/expected.json").read_text())


@pytest.mark.parametrize("name", MODELS)
def test_model_format_1(name):
    model, expected = aal.load_model(SAMPLES / f"model_1/{name}.aal"), MODELS[name]
    assert model.classes == expected["classes"]
    assert model.predict_proba(expected["items"]) == pytest.approx(np.array(expected["probabilities"]), abs=1e-4)


def test_run_format_1(tmp_path):
    assert main(["report", str(SAMPLES / "run_1"), "--out", str(tmp_path)]) == 0
    final = json.loads((SAMPLES / "run_1/summary.json").read_text())["final"]
    assert float(read_csv(tmp_path / "table.csv")[0]["auc"]) == pytest.approx(np.mean(final["auc"]))


def test_workspace_format_1(tmp_path):
    shutil.copytree(SAMPLES / "workspace_1", tmp_path / "w")
    workspace = Workspace.open(tmp_path / "w")
    kinds = {"settings", "class", "question", "more", "answer", "change", "undo", "score"}
    assert {event.kind for event in workspace.journal.read()} == kinds
    assert (workspace.log.seconds, len(workspace.log.open)) == (18, 1)
    assert main(["export", str(tmp_path / "w"), "--out", str(tmp_path / "out.csv")]) == 0
    labels = [row["aal_label"] for row in read_csv(tmp_path / "out.csv")]
    assert labels == (SAMPLES / "workspace_1_labels.txt").read_text().splitlines()
