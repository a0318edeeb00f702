"""Nothing is overwritten, lost, filed elsewhere or left for other users to read."""

import os
import shutil
import time
from pathlib import Path

import numpy as np
import pytest

from aal.cli.main import main
from aal.features.vectors import VectorCache
from aal.records import Tags
from aal.storage.cache import cached
from aal.storage.workspace import Workspace
from tests.helpers import SAMPLES, TOPICS, command, demo, read_csv, tagged, write_csv

TEXTS, LABELS = demo(300)
truth = LABELS.__getitem__


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file() and path.suffix != ".log"}


def test_no_export_or_prediction_replaces_an_input(host, tmp_path):
    for name, start in (
        ("parts/a.csv", 0),
        ("parts/b.csv", 10),
        ("more.csv", 20),
        ("moved.csv", 30),
        ("other/a.csv", 0),
    ):
        Path(name).parent.mkdir(exist_ok=True)
        write_csv(Path(name), [["text", "label"], *zip(TEXTS[start : start + 10], LABELS[start:], strict=False)])
    write_csv(Path("predicted.csv"), [["text", "aal_prediction"], [TEXTS[50], "bug"]])
    Path("rules.txt").write_text("Be fair.")
    host("label", "parts", "--workspace", "w", "--guidelines", "rules.txt", "features=lsa", "logger=none").stop()
    for name in ("more.csv", "moved.csv", "predicted.csv"):
        assert main(["add", name, "--workspace", "w"]) == 0
    Path("moved.csv").rename("elsewhere.csv")
    for _ in range(2):
        assert main(["export", "w", "--out", "out.csv", "--votes", "votes.csv", "--model", "m.aal"]) == 0
    before = contents(tmp_path)
    for name in ("parts/a.csv", "more.csv", "elsewhere.csv", "predicted.csv"):
        assert [main(["export", "w", flag, name]) for flag in ("--out", "--votes", "--model")] == [2] * 3
    assert [main(["export", "w", "--model", name]) for name in ("rules.txt", "w/token", "w/journal.sqlite")] == [2] * 3
    assert [main(["predict", "m.aal", "parts", "--out", name]) for name in ("parts/b.csv", "more.csv")] == [2] * 2
    assert contents(tmp_path) == before
    assert main(["predict", "m.aal", "parts", "--out", "other"]) == 2
    assert Path("other/a.csv").read_bytes() == before[tmp_path / "other/a.csv"]


def test_no_run_replaces_a_finished_one(tmp_path):
    words = ["dataset=digits", "strategy=random", "trials=1", "budget=5", "checkpoints=1", "logger=none"]
    assert command("-m", *words, "seed=0,1", "hydra.sweep.dir=mine", cwd=tmp_path).returncode == 0
    before = contents(tmp_path / "mine/0")
    for more in (
        ["-m", "seed=2,3,4", "hydra.sweep.dir=mine"],
        ["-m", "seed=2,3", "hydra.sweep.dir=mine", "skip_finished=true"],
        ["seed=0", "hydra.run.dir=mine/0"],
        ["seed=7", "hydra.run.dir=mine/0"],
    ):
        done = command(*words, *more, cwd=tmp_path)
        assert done.returncode and "another folder" in done.stderr
        assert contents(tmp_path / "mine/0") == before and not (tmp_path / "mine/2").exists()
    (tmp_path / "model.aal").write_text("An export.")
    for _ in range(2):
        assert "holds model.aal" in command(*words, "hydra.run.dir=.", cwd=tmp_path).stderr


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_what_holds_documents_is_its_owners_alone(project, host, tmp_path, monkeypatch):
    monkeypatch.setenv("AAL_CACHE", str(tmp_path / "cache"))
    cached("words", "key", dict), VectorCache("key").put({"text": np.ones(2)})
    (server := project(TEXTS[:40], "logger=tensorboard")).answer(truth)
    while not Path("w/tensorboard").exists():
        time.sleep(0.02)
    assert Path("w/token").read_text() == server.token
    for name, mode in (("private.csv", 0o600), ("shared.csv", 0o664)):
        Path(name).touch()
        Path(name).chmod(mode)
        assert main(["export", "w", "--out", name, "--model", "m.aal"]) == 0
        assert Path(name).stat().st_mode & 0o777 == mode
    host("label", "--workspace", shutil.copytree(SAMPLES / "workspace_3", "old"), "logger=none")
    private = ["w", "old", "cache", "m.aal", *Path("w").iterdir(), *Path("old").iterdir(), *Path("cache").rglob("*")]
    assert [path for path in map(Path, private) if path.stat().st_mode & 0o077] == []


def test_an_answer_means_the_class_that_was_seen(project):
    server = project(TEXTS[:9], classes="bug,other,billing")
    first, second = server.get("next", "ana"), server.get("next", "ben")
    server.rename("bug", "crash"), server.rename("other", "bug")
    server.post("answer", "ana", query=first["query"], label="bug")
    server.get("next", "ben")  # In another tab.
    server.post("answer", "ben", query=second["query"], label="other", seen=second["seen"])
    assert [server.log.labels.label_of(it["item"]) for it in (first, second)] == ["crash", "bug"]


def test_undoing_a_merge_asks_again_what_was_answered_meanwhile_and_gives_added_rows_their_own_label(project):
    server = project(TEXTS[:9])
    before = server.answer(lambda _: "bug")["item"]
    entry = server.rename("bug", "billing")["entry"]
    during, late = server.answer(lambda _: "billing")["item"], server.get("next")
    server.post("items", rows=[{"text": "It crashes", "label": "bug"}])
    assert server.post("revert", entry=entry, preview=True)["effect"].startswith("1 document got the merged class")
    server.post("revert", entry=entry)
    server.post("answer", status=409, query=late["query"], label="billing", seen=late["seen"])
    assert [server.log.labels.label_of(item) for item in (before, during, 9)] == ["bug", None, "bug"]


def test_undoing_a_merge_of_tags_leaves_open_what_could_mean_either(project):
    server = project(tagged(9)[0], "--multi-label", classes="ant,bee,cat")
    entry = server.rename("ant", "bee")["entry"]
    items = [server.answer(lambda _, tags=tags: tags)["item"] for tags in (["bee", "cat"], ["cat"])]
    server.post("revert", entry=entry)
    assert list(map(server.log.labels.label_of, items)) == [Tags.among(["cat"], []), Tags.among(["cat"], TOPICS[:3])]


def test_a_step_whose_effect_has_changed_is_refused(project):
    server = project(TEXTS[:20])
    deleting = server.post("classes/delete", name="bug", preview=True)["effect"]
    renaming = server.rename("billing", "money", preview=True)["effect"]
    server.label(list(range(6)), "bug", "ben"), server.post("classes", "ben", name="Money")
    server.post("classes/delete", status=409, name="bug", effect=deleting)
    server.rename("billing", "money", effect=renaming, status=409)
    assert deleting.startswith("0 documents") and server.log.labels.counts() == [0, 6, 0, 0]
    seen = server.get("classes")["seen"]
    server.rename("bug", "crash"), server.rename("delivery", "bug")
    server.post("classes/delete", status=409, name="bug", seen=seen)


def test_taking_back_one_persons_labels_leaves_everyone_elses(project):
    server = project(TEXTS[:4], "--overlap", "1")
    shared, decided, alone = (server.answer(lambda _: "bug", "gus")["item"] for _ in range(3))
    assert server.answer(lambda _: "billing", "ana")["item"] == shared
    server.label([decided], "delivery", "lead")
    items = server.get("browse/all", annotator="gus")["items"]
    entry = server.post("withdraw", "lead", items=items, person="gus")["entry"]
    for log in (server.log, Workspace.open(Path("w")).log):
        assert list(map(log.labels.label_of, (shared, decided, alone))) == ["billing", "delivery", None]
    server.post("revert", "lead", entry=entry)
    assert server.log.labels.label_of(alone) == "bug"


def test_a_label_that_is_kept_stands_and_the_votes_say_what_each_line_is(project):
    server = project([["ticket_id", "text"], ["T-7", TEXTS[0]], ["T-8", TEXTS[1]]], "--overlap", "1")
    item = server.answer(lambda _: "bug", "ana")["item"]
    assert server.get("next", "ben")["item"] == item
    server.label([item], "bug", "ana")
    server.answer(lambda _: "billing", "ben")
    assert server.log.labels.label_of(item) == "bug"
    assert main(["export", "w", "--votes", "votes.csv"]) == 0
    kinds = [(row["kind"], row["ticket_id"]) for row in read_csv(Path("votes.csv"))]
    assert kinds == [(kind, f"T-{7 + item}") for kind in ("answer", "decision", "second opinion")]


def test_an_added_copy_does_not_change_the_label_of_its_twin(project):
    server = project([["id", "text", "label"], [1, TEXTS[0], "bug"], [2, TEXTS[1], ""]])
    assert "it stays" in server.post("items", rows=[{"id": 3, "text": TEXTS[0], "label": "billing"}])["message"]
    assert server.log.labels.label_of(0) == "bug"


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx"])
def test_an_export_of_tags_keeps_the_unused_ones(project, host, suffix):
    server = project(tagged(9)[0], "--multi-label", classes=",".join(TOPICS))
    for tags in (["ant"], [], ["ant", "bee"]):
        server.answer(lambda _, tags=tags: tags)
    assert main(["export", "w", "--out", f"out.{suffix}"]) == 0
    again = host("label", f"out.{suffix}", "--workspace", "again", "--multi-label", "features=lsa", "logger=none")
    assert again.log.classes == TOPICS and again.log.labels.of_each_item() == server.log.labels.of_each_item()


def test_too_many_tags_are_refused_before_any_row_gets_them(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("aal.io.tags.Tags", None)
    path = write_csv(tmp_path / "in.csv", [["text", "tags"], *([f"row {n}", f"t{n};u{n}"] for n in range(600))])
    assert main(["inspect", str(path), "--multi-label"]) == 2 and "1,200 tags" in capsys.readouterr().err


def test_half_an_emoji_breaks_nothing(project):
    server, headers = project(TEXTS[:3]), {"Content-Type": "application/json"}
    for path, body in {
        "classes/describe": r'{"name": "bug", "description": "d\ud83d"}',
        "classes": r'{"name": "c\ud83d"}',
        "note": r'{"item": 0, "text": "n\ud83d"}',
        "items": r'{"rows": [{"text": "t\ud83d", "label": "l\ud83d"}]}',
    }.items():
        assert server.client.post(f"/api/{path}", content=body, headers=headers).status_code in (200, 422)
    server.answer(lambda _: "bug")
    assert server.get("classes")["classes"][1]["description"] == "d\ud83d"
    files = [
        *(f"export?format={it}" for it in ("csv", "jsonl", "xlsx", "ris")),
        "export?what=model",
        "export?what=votes",
    ]
    for path in ("next", "browse", "progress", "team", *files):
        assert (reply := server.client.get(f"/api/{path}")).status_code == 200, reply.text


def test_review_lists_planted_slips_and_expects_about_as_many(project):
    server = project([["text", "label"], *zip(TEXTS, LABELS, strict=True)])
    assert server.get("browse", only="suspects")["total"] == 0
    server.label(slips := [row for row in range(0, 300, 10) if LABELS[row] != "bug"], "bug")
    listed = server.get("browse", only="suspects", count=300)
    assert {it["item"] for it in listed["documents"]} <= set(slips)
    assert listed["expected_wrong"] == pytest.approx(len(slips), rel=0.2)


def test_review_does_not_take_a_weak_models_mistakes_for_peoples_and_heeds_suggestions(project, host):
    """The texts say nothing of the labels, so only the suggestions can tell."""
    labels = np.random.default_rng(0).permutation(LABELS).tolist()
    server = project([["text", "label", "guess"], *zip(TEXTS, labels, labels, strict=True)], "--label", "label")
    assert server.get("browse", only="suspects")["total"] == 0 < server.get("browse", only="doubts")["total"]
    server.label(slips := [row for row in range(0, 300, 10) if labels[row] != "bug"], "bug")
    server.stop()
    listed = host("label", "--workspace", "w", "--suggest", "guess").get("browse", only="differs", count=300)
    assert sorted(it["item"] for it in listed["documents"]) == slips
