"""Workspaces of tags, mixed rows and photos."""

import json
import shutil

import pytest

from aal.cli.main import main
from aal.io.extract import Wanted, labelled_items
from aal.io.read import read_table
from aal.records import Tags
from aal.storage.workspace import Workspace
from tests.helpers import TOPICS, orders, photos, read_csv, tagged, write_csv

TEXTS, TAGS = tagged(40)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx"])
def test_exported_tags_read_back_the_same(project, tmp_path, suffix):
    rows = [["text", "tags"], [TEXTS[0], "ant|=a, b"], *([text, ""] for text in TEXTS[1:8])]
    server = project(rows, "--multi-label", "strategy=static_const", "strategy.k=2", classes="ant,bee")
    server.answer(lambda _: ["bee"])
    server.label([server.get("next")["item"]], [])
    server.post("classes", name="later")
    assert main(["export", "w", "--out", f"out.{suffix}"]) == 0
    stored = server.log.labels.of_each_item()
    assert {part for tags in filter(None, stored) for part, names in vars(tags).items() if names} == vars(Tags()).keys()
    assert labelled_items(read_table(tmp_path / f"out.{suffix}"), Wanted(multi_label=True)).labels == stored


def test_tags_over_http(project, host, tmp_path):
    server = project(TEXTS, "--multi-label", classes=",".join(TOPICS))
    question = server.get("next")
    server.post("classes", "other", name="eel")
    server.post("answer", status=400, query=question["query"], label="ant")
    server.post("answer", query=question["query"], label=["ant"], among=question["classes"])
    item, other = question["item"], (question["item"] + 1) % 40
    assert server.log.labels.label_of(item) == Tags.among(["ant"], TOPICS)
    server.label([item, other], ["bee"], among=["bee"])
    server.label([item, other], [], "reviewer", among=["ant"])
    assert [
        (it["label"], it["among"]) for it in server.get("browse", label="bee")["documents"] if it["item"] == other
    ] == [(["bee"], ["ant", "bee"])]
    assert server.log.labels.counts() == [0, 2, 0, 0, 0] and server.get("browse", only="suspects")["total"] <= 2
    write_csv(tmp_path / "more.csv", [["text", "tags"], ["a new one", "cat;fox"]])
    assert main(["add", "more.csv", "--workspace", "w"]) == 0
    server.get("progress")
    before = server.log.labels.of_each_item()
    assert before[-1] == Tags.among(["cat", "fox"], [])
    server.stop()
    assert host("label", "in.csv", "--workspace", "w").log.labels.of_each_item() == before


def test_mixed_rows_are_shown_as_typed_and_grow(project, tmp_path):
    rows, _ = orders(30)
    typed = [[row["land"], f"{row['amount']:.2f}", row["placed"], "secret"] for row in rows]
    server = project([["land", "amount", "placed", "owner"], *typed[:20]], "--use", "land,amount,placed", features=None)
    question = server.answer(lambda _: "bug")
    assert question["row"] == [
        list(it) for it in zip(["land", "amount", "placed"], typed[question["item"]], strict=False)
    ]
    assert "secret" not in json.dumps(question)
    more = [{"PLACED": placed, "Land": "007", "amount": amount} for _, amount, placed, _ in typed[20:]]
    assert server.post("items", rows=more)["added"] == 10
    assert Workspace.open(tmp_path / "w").log.items.values[20] == {
        "land": "007",
        "amount": rows[20]["amount"],
        "placed": typed[20][2],
    }
    assert server.get("browse", text=typed[25][1])["total"] >= 1


def test_a_workspace_reads_its_file_again_as_it_did_at_first(project, host):
    server = project(
        [["land", "amount"], *(["NL" if n % 2 else "DE", n] for n in range(9))], "--use", "amount", features=None
    )
    server.stop()
    assert host("label", "in.csv", "--workspace", "w").log.items.kind == "table"


def test_the_server_gives_out_only_its_own_photos_and_follows_them_when_they_move(host, tmp_path, image_model):
    _, names = photos(tmp_path / "shots", 9, in_class_folders=False)
    photos(tmp_path / "private", 1)
    server = host("label", "shots", "--workspace", "w", "--classes", "red,green,blue", "logger=none", *image_model)
    assert "shots" not in json.dumps([server.answer(names.__getitem__) for _ in range(5)])
    statuses = [server.client.get("/api/photo", params={"item": it}).status_code for it in (0, 9, -1, "../private")]
    assert statuses == [200, 400, 400, 422]
    server.post("items", status=400, rows=[{"file": str(tmp_path / "private/red/000.png")}])
    server.stop()
    shutil.move(tmp_path / "shots", tmp_path / "moved")
    assert host("label", "moved", "--workspace", "w").client.get("/api/photo?item=0").content.startswith(b"\xff\xd8")
    assert main(["add", "private", "--workspace", "w"]) == main(["export", "w", "--out", "out.csv"]) == 0
    assert [row["aal_prediction"] for row in read_csv(tmp_path / "out.csv")] == [*names, "red"]
