"""The goals, as the page sees them."""

import csv
import io
import shutil
import time
from pathlib import Path

import numpy as np
import pytest

from aal.cli.main import main
from aal.errors import AalError
from aal.goals.finish import Finish
from aal.io.extract import Wanted, labelled_items
from aal.io.read import read_table
from aal.io.table import Table
from aal.io.write import write_table
from aal.storage.workspace import Workspace
from tests.app.test_http import CLASSES, answer
from tests.helpers import SAMPLES, demo, read_csv, write_csv

TEXTS, LABELS = demo(600)


def goal_of(client):
    return client.get("/api/progress").json()["goal"]


def exported(client):
    return list(csv.DictReader(io.StringIO(client.get("/api/export").text)))


def caught_up(service):
    while service.interview.goal.review(service.interview, asking=False):
        time.sleep(0.02)


def test_a_model_gets_class_figures_and_a_curve(open_service):
    client, service = open_service(TEXTS, CLASSES, check_share=0.5)
    for _ in range(30):
        answer(client)
        caught_up(service)
    progress = client.get("/api/progress").json()
    assert progress["curve"][-1]["checks"] == progress["goal"]["figures"]["accuracy"]["checks"] == 15
    assert [row["name"] for row in progress["goal"]["figures"]["classes"]] == CLASSES
    assert progress["plateau"] is None


def test_a_search_exports_its_reading_order(open_service):
    client, _ = open_service([*TEXTS[:60], TEXTS[0], ""], CLASSES, "goal=find", "goal.label=bug")
    order = [answer(client)[0]["item"] for _ in range(25)]
    rows, goal = exported(client), goal_of(client)
    assert [rows[item]["aal_order"] for item in order] == [str(place) for place in range(1, 26)]
    assert goal["figures"]["hits"] == [place for place, item in enumerate(order, 1) if LABELS[item] == "bug"]
    assert [goal["counts"][name] for name in ("Records", "Empty", "Duplicates", "Not read")] == [62, 1, 1, 35]


def test_a_finished_file_has_every_label_and_its_source(open_service):
    client, service = open_service(TEXTS, CLASSES, "goal=finish", "goal.max_error=0.1")
    asked = set()
    while not goal_of(client)["done"]:
        asked.add(answer(client, **{"X-Annotator": "kim"})[0]["item"])
        caught_up(service)
    rows = exported(client)
    assert len(asked) < 200
    assert list(rows[0])[1:] == ["aal_label", "aal_prediction", "aal_confidence", "aal_source", "aal_annotator"]
    assert [row["aal_label"] for row in rows] == service.interview.completed_labels()
    for item, row in enumerate(rows):
        assert (row["aal_source"], row["aal_annotator"]) == (("person", "kim") if item in asked else ("model", ""))


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx", "ris"])
@pytest.mark.parametrize("wanted", [Wanted(), Wanted(classes=CLASSES), Wanted(label="aal_label")])
def test_a_models_label_is_never_read_as_given(tmp_path, suffix, wanted):
    added = {"aal_label": LABELS[:9], "aal_prediction": LABELS[:9], "aal_source": ["person", "file", *["model"] * 7]}
    write_table(path := tmp_path / f"in.{suffix}", Table("t", ["text"], [[text] for text in TEXTS[:9]], []), added)
    source = labelled_items(read_table(path), wanted)
    assert source.labels == [*LABELS[:2], *[None] * 7]
    assert any(note.startswith("Left out 7 labels") for note in source.table.notes)


def test_predictions_are_never_read_as_labels(tmp_path):
    path = write_csv(tmp_path / "in.csv", [["text", "aal_prediction"], *zip(TEXTS[:30], LABELS, strict=False)])
    assert labelled_items(read_table(path), Wanted(classes=CLASSES)).labels == [None] * 30
    with pytest.raises(AalError, match="--suggest aal_prediction"):
        labelled_items(read_table(path), Wanted(label="aal_prediction"))


def test_an_export_has_the_models_labels_only_once_the_goal_is_met(project, caplog):
    server = project(TEXTS[:300], "goal=finish", "goal.max_error=0.1")
    for stage in ("check", "done"):
        while server.get("progress")["goal"]["figures"]["stage"] != stage:
            server.answer(LABELS.__getitem__)
        assert main(["export", "w", "--out", "out.csv"]) == 0
        given = len(server.log.answered)
        assert sum(bool(row["aal_label"]) for row in read_csv(Path("out.csv"))) == (300 if stage == "done" else given)
        assert f"{given} from people, {300 - given} {'from the model' if stage == 'done' else 'empty'}." in caplog.text


def test_a_proof_outlives_changes_to_the_classes_and_their_undoing(project):
    server = project(TEXTS[:300], "goal=finish", "goal.max_error=0.1", classes="unused,billing,bug,delivery")
    while not server.get("progress")["goal"]["done"]:
        server.answer(LABELS.__getitem__)
    proof, labels = server.get("progress")["goal"], exported(server.client)
    entry = server.post("classes/delete", name="unused")["entry"]
    assert server.get("progress")["goal"] == proof
    assert {row["aal_label"] for row in exported(server.client)} == set(CLASSES)
    server.post("revert", entry=entry)
    entry = server.rename("bug", "billing")["entry"]
    assert server.get("progress")["goal"]["done"]
    server.post("revert", entry=entry)
    assert server.get("progress")["goal"] == proof
    assert [row["aal_label"] for row in exported(server.client)] == [row["aal_label"] for row in labels]


def test_the_sought_class_is_followed_through_renames_and_a_restart(project):
    words = TEXTS[:60], "goal=find", "goal.label=bug"
    server = project(*words)
    found = sum(LABELS[server.answer(LABELS.__getitem__)["item"]] == "bug" for _ in range(12))
    server.rename("bug", "crash")
    server.stop()
    (server := project(*words)).rename("delivery", "bug")
    assert server.get("progress")["goal"]["counts"]["Found"] == found > 0
    server.stop()
    assert project(*words).get("progress")["goal"]["counts"]["Found"] == found


def test_a_stored_audit_gives_the_same_claim_and_labels(tmp_path):
    folder = shutil.copytree(SAMPLES / "workspace_2_finish", tmp_path / "w")
    assert main(["export", str(folder), "--out", str(tmp_path / "out.csv")]) == 0
    stored, now = read_csv(SAMPLES / "workspace_2_finish.csv"), read_csv(tmp_path / "out.csv")
    assert [(row["aal_label"], row["aal_source"]) for row in now] == [tuple(row.values()) for row in stored]
    standing = Finish(np.random.default_rng(0), max_error=0.1).standing(Workspace.open(folder).log)
    assert standing.done
    assert standing.counts["Random checks"] > 0
