"""What a release stored must open in every later one. Never remake these samples: add new ones beside them."""

import json
import shutil

import numpy as np
import pytest

import aal
from aal.cli.main import main
from aal.labelling.workspace import Workspace
from tests.helpers import SAMPLES, read_csv
from tests.released.test_stored import assert_exports_as_it_did

MODELS = ("model_1", "model_2", "model_2_mixed")


def expected_in(folder):
    return json.loads((SAMPLES / folder / "expected.json").read_text())


def assert_predicts(model, expected, within):
    assert model.classes == expected["classes"]
    assert model.predict_proba(expected["items"]) == pytest.approx(np.array(expected["probabilities"]), abs=within)


@pytest.mark.parametrize("folder, name", [(folder, name) for folder in MODELS for name in expected_in(folder)])
def test_model_formats(folder, name):
    assert_predicts(aal.load_model(SAMPLES / folder / f"{name}.aal"), expected_in(folder)[name], 1e-4)


def test_checkpoint_format_1():
    expected = expected_in("checkpoint_1")
    pool, stream = (aal.resume(SAMPLES / f"checkpoint_1/{name}.aal") for name in expected)
    assert (pool.labels, vars(pool.ask())) == (expected["pool"]["labels"], expected["pool"]["open"])
    assert_predicts(pool, expected["pool"], 2e-3)  # Its features are fitted again.
    assert_predicts(stream, expected["stream"], 1e-4)


def test_workspace_format_2(tmp_path):
    assert_exports_as_it_did(shutil.copytree(SAMPLES / "workspace_2", tmp_path / "w"), expected_in("workspace_2"))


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
