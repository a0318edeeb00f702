"""What a release stored must open in every later one. Never remake these samples: add new ones beside them."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import aal
from aal.cli.main import main
from aal.storage.workspace import Workspace
from tests.helpers import SAMPLES, read_csv
from tests.released.test_stored import assert_exports_as_it_did

MODELS = ("model_1", "model_2", "model_2_mixed", "model_2_rare", "model_3", "model_4")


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
    assert pool.predict_proba(expected["pool"]["items"]).shape == np.shape(expected["pool"]["probabilities"])
    assert_predicts(stream, expected["stream"], 1e-4)


def test_workspace_format_2(tmp_path):
    assert_exports_as_it_did(shutil.copytree(SAMPLES / "workspace_2", tmp_path / "w"), expected_in("workspace_2"))


@pytest.mark.parametrize("run", ["run_1", "run_2"])
def test_run_formats(tmp_path, run):
    assert main(["report", str(SAMPLES / run), "--out", str(tmp_path)]) == 0
    final = json.loads((SAMPLES / run / "summary.json").read_text())["final"]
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


@pytest.mark.parametrize("name", expected_in("model_2_kinds"))
def test_models_of_tags_mixed_rows_and_photos(name, monkeypatch):
    monkeypatch.chdir(SAMPLES / "model_2_kinds")
    model, expected = aal.load_model(f"{name}.aal"), expected_in("model_2_kinds")[name]
    assert_predicts(model, expected, 1e-3)
    assert model.predict(expected["items"]) == expected["labels"]


def test_checkpoints_of_tags_and_of_a_stream_of_text():
    expected = expected_in("checkpoint_1_kinds")
    stream, tags = (aal.resume(SAMPLES / f"checkpoint_1_kinds/{name}.aal") for name in expected)
    assert tags.labels == expected["tags"]["labels"]
    assert_predicts(stream, expected["text_stream"], 2e-3)


@pytest.mark.parametrize("name", ["workspace_4_tags", "workspace_4_photos"])
def test_workspace_format_4(tmp_path, name):
    """The photos and their model are not there, so only what people said is compared."""
    assert (
        main(["export", str(shutil.copytree(SAMPLES / name, tmp_path / "w")), "--out", str(tmp_path / "out.csv")]) == 0
    )
    for now, then in zip(read_csv(tmp_path / "out.csv"), read_csv(SAMPLES / f"{name}.csv"), strict=True):
        said = then.keys() - {"aal_prediction", "aal_confidence", "aal_source"}
        assert {key: now[key] for key in said} == {key: then[key] for key in said}


def test_workspace_format_4_with_its_rows_on_disk(tmp_path):
    folder = shutil.copytree(SAMPLES / "workspace_4_on_disk", tmp_path / "w")
    assert list(Workspace.open(folder).log.items.values) == json.loads(
        (SAMPLES / "workspace_4_on_disk.json").read_text()
    )
    assert main(["export", str(folder), "--out", str(tmp_path / "out.csv")]) == 0
    now, then = (
        pd.read_csv(it, sep=";", decimal=",") for it in (tmp_path / "out.csv", SAMPLES / "workspace_4_on_disk.csv")
    )
    assert now.aal_confidence.between(0, 1).all()
    pd.testing.assert_frame_equal(*(it.drop(columns=["aal_prediction", "aal_confidence"]) for it in (now, then)))


def test_workspace_format_5(tmp_path, caplog):
    folder, out = shutil.copytree(SAMPLES / "workspace_5", tmp_path / "w"), tmp_path / "out.csv"
    assert main(["export", str(folder), "--out", str(out), "--votes", str(tmp_path / "votes.csv")]) == 0
    assert read_csv(tmp_path / "votes.csv") == read_csv(SAMPLES / "workspace_5_votes.csv")
    for now, then in zip(read_csv(out), read_csv(SAMPLES / "workspace_5.csv"), strict=True):
        assert then.items() <= now.items()
    assert "You can stop" in caplog.text


def test_checkpoint_format_2():
    expected = expected_in("checkpoint_2")
    pool, stream = (aal.resume(SAMPLES / f"checkpoint_2/{name}.aal") for name in expected)
    assert (pool.labels, pool.standing().figures["stage"]) == (expected["pool"]["labels"], "check")
    assert_predicts(stream, expected["stream"], 2e-3)


def test_checkpoint_format_3():
    expected = expected_in("checkpoint_3")
    pool, stream = (aal.resume(SAMPLES / f"checkpoint_3/{name}.aal") for name in expected)
    assert (pool.labels, vars(pool.ask())) == (expected["pool"]["labels"], expected["pool"]["open"])
    assert_predicts(stream, expected["stream"], 1e-4)


def test_workspace_format_6(tmp_path):
    folder, out = shutil.copytree(SAMPLES / "workspace_6", tmp_path / "w"), tmp_path / "out.csv"
    assert main(["export", str(folder), "--out", str(out), "--model", str(tmp_path / "m.aal")]) == 0
    for now, then in zip(read_csv(out), read_csv(SAMPLES / "workspace_6.csv"), strict=True):
        assert then.items() <= now.items() and now["aal_prediction"]
    members = dict(aal.load_model(tmp_path / "m.aal").model.members.items())
    assert members.keys() == {"teacher", "naive_bayes/terms"} and members["teacher"].C == 3


def test_workspace_format_7_of_a_live_feed(tmp_path, serve):
    folder, out = shutil.copytree(SAMPLES / "workspace_7", tmp_path / "w"), tmp_path / "out.csv"
    assert main(["export", str(folder), "--out", str(out)]) == 0
    for now, then in zip(read_csv(out), read_csv(SAMPLES / "workspace_7.csv"), strict=True):
        assert then.items() <= now.items()
    progress = serve("label", "--stream", "--workspace", "w").client.get("/api/progress").json()
    assert progress["goal"]["counts"]["Rows passed"] == 12


def test_workspace_format_8_and_checkpoint_format_4_with_replies_and_shares(tmp_path):
    folder = shutil.copytree(SAMPLES / "workspace_8", tmp_path / "w")
    assert main(["export", str(folder), "--shares", str(tmp_path / "shares.csv")]) == 0
    then = pd.read_csv(SAMPLES / "workspace_8_shares.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "shares.csv"), then, atol=1e-5)
    assert len(Workspace.open(folder).log.scheme.suggestions.replies) == 10
    resumed = aal.resume(SAMPLES / "checkpoint_4/pool.aal").shares()
    assert {name: pytest.approx(it) for name, it in expected_in("checkpoint_4").items()} == resumed


def test_workspace_format_9_and_checkpoint_format_5_with_merged_papers(tmp_path):
    folder, then = shutil.copytree(SAMPLES / "workspace_9", tmp_path / "w"), read_csv(SAMPLES / "workspace_9.csv")
    assert main(["export", str(folder), "--out", str(tmp_path / "out.csv")]) == 0
    assert all(old.items() <= now.items() for now, old in zip(read_csv(tmp_path / "out.csv"), then, strict=True))
    assert Workspace.open(folder).settings["highlight"] == ["moss", "-owls"]
    assert aal.resume(SAMPLES / "checkpoint_5/pool.aal").labels == [row["aal_label"] or None for row in then]


def test_an_old_model_that_is_saved_again_holds_no_vocabulary(tmp_path):
    aal.load_model(old := SAMPLES / "model_2_rare/reordered.aal").save(tmp_path / "m.aal")
    assert b'"wx' in old.read_bytes() and b'"wx' not in (tmp_path / "m.aal").read_bytes()
