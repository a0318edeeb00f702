"""Classes, added rows and several people, through the commands and HTTP."""

import base64
import time
from pathlib import Path

import numpy as np
import pytest

from aal.cli.main import main
from aal.storage.workspace import Workspace
from tests.helpers import demo, read_csv, write_csv

TEXTS, LABELS = demo(400)
truth = LABELS.__getitem__


def exported(*options):
    assert main(["export", "w", "--out", "out.csv", *options]) == 0
    return read_csv(Path("out.csv"))


def test_a_renamed_class_stays_renamed_for_a_late_answer_a_new_row_and_the_old_command(project):
    rows = [["text", "label"], *([text, LABELS[row] * (row < 9)] for row, text in enumerate(TEXTS[:30]))]
    server = project(rows)
    question = server.get("next")
    for _ in range(2):
        assert server.rename("bug", "Fault")["classes"] == ["billing", "Fault", "delivery"]
    server.post("answer", query=question["query"], label="bug")
    server.post("items", rows=[{"text": "It crashes", "label": "BUG"}])
    assert server.rename("delivery", "Fault")["classes"] == ["billing", "Fault"]
    server.post("classes", name="extra")
    assert server.rename("extra", "FAULT")["classes"] == ["billing", "Fault"]
    assert "no class 'nope'" in server.rename("nope", "x", status=400)["error"]
    server.stop()
    assert project(rows).log.classes == ["billing", "Fault"]
    out = exported()
    assert [row["aal_label"] for row in out[:9]] == [label if label == "billing" else "Fault" for label in LABELS[:9]]
    assert out[question["item"]]["aal_label"] == out[30]["aal_label"] == "Fault"
    assert {row["aal_prediction"] for row in out} <= {"billing", "Fault"}


def test_a_deleted_class_frees_its_rows_and_the_sought_one_stays(project):
    server = project(TEXTS[:3], "goal=find", "goal.label=bug")
    items = [server.answer(lambda _: "delivery")["item"] for _ in range(3)]
    server.label(items[:1], "billing", "reviewer")
    for name in ("billing", "delivery"):
        server.post("classes/delete", name=name)
        assert server.log.labels.label_of(items[0]) is None
    question = server.get("next")
    assert "deleted" in server.post("answer", status=409, query=question["query"], label="delivery")["error"]
    assert "cannot be deleted" in server.post("classes/delete", status=400, name="bug")["error"]


def test_rows_are_added_while_it_serves_and_known_ones_are_recognised(project, tmp_path, caplog):
    server = project([["id", "text"], *enumerate(TEXTS[:10])])
    answered = [server.answer(truth)["item"] for _ in range(4)]
    more = [[TEXTS[row], "new", row] for row in (12, *range(10), 11)] + [[TEXTS[answered[0]], "copy", 99]]
    write_csv(tmp_path / "more.csv", [["Text", "batch", "ID"], *more])
    for added in (3, 0):
        assert main(["add", "more.csv", "--workspace", "w"]) == 0
        assert f"Added {added} rows, which makes 13" in caplog.text
    content = base64.b64encode((tmp_path / "more.csv").read_bytes()).decode()
    assert server.post("items/file", name="../more.csv", content=content)["known"] == 13
    assert server.post("items", rows=[{"text": TEXTS[13], "id": 13}] * 2)["added"] == 2
    assert "lacks the workspace's column 'text'" in server.post("items", status=400, rows=[{"body": "x"}])["error"]

    while server.get("next")["query"]:
        server.answer(lambda item: truth(TEXTS.index(server.log.items.values[item])))
    out = exported()
    assert [(row["id"], row["batch"]) for row in out[9:13]] == [("9", ""), ("12", "new"), ("11", "new"), ("99", "copy")]
    assert [row["aal_label"] for row in out] == [truth(TEXTS.index(row["text"])) for row in out]
    assert len(server.log.answered) == 13


def test_rows_of_numbers_are_added_by_their_columns_names(project):
    server = project([["a", "b"], [1, 2], [3, ""]], features=None)
    assert server.post("items", rows=[{"b": None, "a": 3}, {"b": 5, "a": "4"}])["added"] == 1
    server.post("items", status=400, rows=[{"a": 1, "b": "many"}])
    np.testing.assert_equal(
        Workspace.open(server.service.workspace.folder).log.items.values, [[1, 2], [3, np.nan], [4, 5]]
    )


@pytest.mark.parametrize(
    "goal", [["goal=find", "goal.label=bug", "goal.recall=0.8"], ["goal=finish", "goal.max_error=0.2"]]
)
def test_new_rows_withdraw_a_claim_that_was_made_without_them(project, goal):
    server = project(TEXTS[:100], *goal)
    while not server.get("progress")["goal"]["done"]:
        server.answer(truth)
    server.post("items", rows=[{"text": text} for text in TEXTS[100:]])
    assert not server.get("progress")["goal"]["done"]
    server.service.coach.wait(60)
    assert max(server.answer(truth)["item"] for _ in range(8)) >= 100


def test_overlap_is_its_share_and_blind_and_the_votes_are_exported(project):
    classes = ",".join(["billing", "bug", "delivery", *"abcdefghi"])
    server, shown = project(TEXTS[:200], "--overlap", "0.5", "batch_size=20", classes=classes), {}
    rng = np.random.default_rng(0)
    for turn in range(160):
        who = ["ana", "ben", "chloe", "dev"][turn % 4]
        card = server.answer((lambda _: str(rng.choice(LABELS))) if who == "dev" else truth, who, seconds=turn % 4 + 1)
        if card["item"] in shown and not server.log.labels.guessers:
            assert (card["text"], card["suggestions"]) == (shown[card["item"]], [])
        shown[card["item"]] = card["text"]
        if turn == 60:  # Before the guesser is found, and their items are asked again.
            shared_then, shown_then = server.get("team")["shared"], len(shown)
    team = server.get("team")
    assert shared_then == pytest.approx(0.5 * shown_then, abs=3)
    assert [(it["name"], it["answers"], it["seconds"], it["is_guessing"]) for it in team["people"]][2:] == [
        ("chloe", 40, 3, False),
        ("dev", 40, 4, True),
    ]
    out = exported("--votes", "votes.csv")
    assert all(out[item]["aal_label"] == truth(item) for item in server.log.labels.votes.shared)
    votes = read_csv(Path("votes.csv"))
    assert len(votes) == 160 and votes[0] == {
        "row": str(next(iter(shown))),
        "annotator": "ana",
        "label": truth(next(iter(shown))),
        "seconds": "1",
        "kind": "answer",
    }


def test_a_document_on_an_open_page_goes_to_nobody_else(project, monkeypatch):
    server, now = project(TEXTS[:1]), time.time
    assert server.get("next", "ana")["query"]
    monkeypatch.setattr(time, "time", lambda: now() + 3_600)
    server.get("progress", "ana")
    assert server.get("next", "ben")["open_elsewhere"] == 1
    monkeypatch.setattr(time, "time", lambda: now() + 7_200)
    assert server.get("next", "ben")["query"]


def test_a_change_to_either_answer_takes_effect_and_nobody_is_overruled_unseen(project):
    server = project(TEXTS[:1], "--check-share=0", "strategy.sizes=[10]", "strategy.whole=false")
    first = server.answer(lambda _: None, "ana")
    server.answer(lambda _: "bug", "ana")
    seen = server.get("browse")["seen"]
    server.post("change", "ana", query=first["query"], label="billing")
    assert [(it["label"], it["by"]) for it in server.get("browse")["documents"]] == [("billing", ["ana"])]
    assert "meanwhile" in server.post("label", "ben", 409, items=[0], label="delivery", seen=seen)["error"]

    def sent(label):
        body = {"items": [0], "label": label, "seen": 99}
        return server.client.post("/api/label", json=body, headers={"X-Annotator": "ben", "X-Request": label}).json()

    assert [sent(label) for label in ("delivery", "bug", "delivery")][::2] == [sent("delivery")] * 2
    assert (exported()[0]["aal_label"], exported()[0]["aal_annotator"]) == ("bug", "ben")


def test_browsing_filters(project):
    rows = [[text, LABELS[row] * (row < 60)] for row, text in enumerate(TEXTS[:70])] + [["Die STRASSE", ""]] * 2
    server = project([["text", "label"], *rows])
    server.label([3, 65], wrong := min({"bug", "billing"} - {LABELS[3], LABELS[65]} or {"delivery"}), "ana")
    server.post("note", "ben", item=71, text="Foreign", flagged=True)

    def found(**wanted):
        return sorted(it["item"] for it in server.get("browse", count=99, **wanted)["documents"])

    assert found(text="straße die") == found(text="foreign") == found(only="flagged") == [70]
    assert found(annotator="ana") == found(source="person", label=wrong) == [3, 65]
    assert {3, 65} <= set(found(only="differs")) and found(text='"strasse die"') == []
    assert [(row["aal_flag"], row["aal_note"]) for row in exported()[70:]] == [("flagged", "ben: Foreign")] * 2


def test_a_models_column_is_corrected_by_people_and_never_exported_as_theirs(project, caplog):
    """It takes every bug for billing in half of the rows, which only people's answers can show."""
    guesses = ["billing" if label == "bug" and row % 2 else label for row, label in enumerate(LABELS)]
    rows = [["text", "label"], *zip(TEXTS, ["I cannot say", *guesses[1:]], strict=True)]
    server = project(rows, "--suggest", "label", "--check-share=0", "names=false")
    assert "Passed over 1 label" in caplog.text and not server.log.labels.targets
    asked = [server.answer(truth)["item"] for _ in range(40)]
    is_wrong = np.array(guesses) != LABELS
    assert is_wrong[asked].mean() > 1.5 * is_wrong.mean()
    out = exported("--votes", "votes.csv")
    rest = [row for row in range(400) if row not in asked]
    assert np.mean([out[row]["aal_prediction"] != truth(row) for row in rest]) < is_wrong[rest].mean() / 2
    assert {(out[row]["aal_label"], out[row]["aal_source"], out[row]["aal_annotator"]) for row in rest} == {
        ("", "model", "")
    }
    assert len(read_csv(Path("votes.csv"))) == server.get("team")["model"]["compared"] + (0 in asked) == 40
    assert "do not tell when to stop" in server.get("progress")["goal"]["message"]


def test_a_file_of_numbers_is_finished_with_a_models_column_in_far_fewer_answers_than_it_has_rows(project):
    """The numbers say nothing of the class, so only the column can label the rest."""
    numbers = np.random.default_rng(0).random((400, 2)).round(3).tolist()
    rows = [["x", "y", "guess"], *([*row, label] for row, label in zip(numbers, LABELS, strict=True))]
    server = project(rows, "--suggest", "guess", "goal=finish", "goal.max_error=0.1", features=None)
    while not server.get("progress")["goal"]["done"]:
        server.answer(truth)
    assert len(server.log.answered) < 200 and not server.get("browse", only="suspects")["total"]
    # The threads' timing decides when the model is frozen. With few labels, noise can outweigh the column on a row.
    assert np.mean(np.array([row["aal_label"] for row in exported()]) == LABELS) > 0.98
