"""The goals, as the page sees them."""

import csv
import io
import shutil
import time

import numpy as np

from aal.cli.main import main
from aal.data.files.extract import Wanted, labelled_items
from aal.data.files.read import read_table
from aal.goals.finish import Finish
from aal.labelling.workspace import Workspace
from tests.helpers import SAMPLES, demo, read_csv, write_csv
from tests.labelling.test_http import CLASSES, answer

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


def test_reading_a_finished_file_says_how_many_labels_are_the_models(tmp_path):
    header = ["text", "aal_label", "aal_prediction", "aal_confidence", "aal_source", "aal_annotator"]
    rows = [[TEXTS[n], LABELS[n], LABELS[n], 0.9, "model" if n else "person", "" if n else "kim"] for n in range(9)]
    source = labelled_items(read_table(write_csv(tmp_path / "in.csv", [header, *rows])), Wanted())
    assert source.labels == LABELS[:9]
    assert any(note.startswith("8 labels are marked as the model's") for note in source.table.notes)


def test_a_stored_audit_gives_the_same_claim_and_labels(tmp_path):
    folder = shutil.copytree(SAMPLES / "workspace_2_finish", tmp_path / "w")
    assert main(["export", str(folder), "--out", str(tmp_path / "out.csv")]) == 0
    stored, now = read_csv(SAMPLES / "workspace_2_finish.csv"), read_csv(tmp_path / "out.csv")
    assert [(row["aal_label"], row["aal_source"]) for row in now] == [tuple(row.values()) for row in stored]
    standing = Finish(np.random.default_rng(0), max_error=0.1).standing(Workspace.open(folder).log)
    assert standing.done
    assert standing.counts["Random checks"] > 0
