"""A live feed with a person on the page."""

import json
import time
from pathlib import Path

import numpy as np
import pytest

import aal
from aal.app import feed
from aal.cli.main import main
from aal.io.following import Follower
from aal.io.table import Hints
from aal.storage.workspace import Workspace
from tests.helpers import accuracy, read_csv, topical

OLD, ALL = (0.5, 0.5, 0, 0), (0.4, 0.4, 0.2, 0)
WORDS = ["--stream", "--workspace", "w", "--classes", "ant,bee"]


def append(path, texts):
    with Path(path).open("a") as file:
        file.writelines(json.dumps({"text": text}) + "\n" for text in texts)


def passed(server, count):
    for _ in range(1_200):
        if (goal := server.get("progress")["goal"])["counts"]["Rows passed"] >= count:
            return goal
        time.sleep(0.05)
    raise AssertionError(goal)


def answer(server, truth):
    if (question := server.get("next"))["query"] is not None:
        if (label := truth[question["text"]]) not in question["classes"]:
            server.post("classes", name=label)
        server.post("answer", query=question["query"], label=label, seconds=1)
    return question["text"]


@pytest.mark.parametrize("strategy", ["stream_recommended", "feedback"])
def test_a_growing_file_is_followed_across_a_restart_and_exports_as_a_pool(host, strategy):
    texts, labels = (one + other for one, other in zip(topical(300, 0, OLD), topical(700, 1, ALL), strict=True))
    truth = dict(zip(texts, labels, strict=True))
    append("in.jsonl", texts[:50])
    server = host("label", "in.jsonl", *WORDS, f"strategy={strategy}", "--out", "out.jsonl")
    for count in range(50, 1_000, 25):
        if count == 500:
            server.stop()
            server = host("label", "in.jsonl", "--stream", "--workspace", "w", "--out", "out.jsonl")
        append("in.jsonl", texts[count : count + 25])
        passed(server, count + 25)
        answer(server, truth), answer(server, truth)
    goal, answers = passed(server, 1_000), len(server.log.answered)
    assert goal["counts"]["Rows passed"] == 1_000 and 30 < goal["counts"]["Rows asked"] == answers
    assert "A new class, 'cat'" in goal["warnings"][0] and len(server.log.items) <= 50 + answers
    written = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert [row["text"] for row in written] == texts
    assert np.mean([row["aal_prediction"] == truth[row["text"]] for row in written[-200:]]) > 0.6
    assert server.get("browse", only="suspects")["total"] >= 0 and server.post("predict", items=texts[:2])["labels"]
    assert server.post("predict", items=[{"text": texts[0]}]) == server.post("predict", items=texts[:1])

    assert main(["export", "w", "--out", "labels.csv", "--model", "m.aal"]) == 0
    given = {row["text"]: row["aal_label"] for row in read_csv(Path("labels.csv")) if row["aal_label"]}
    assert len(given) == answers and given.items() <= truth.items()
    assert accuracy(aal.load_model("m.aal"), texts, labels) > 0.6


def test_posted_rows_get_their_predictions_and_wait_newest_first_until_they_expire(host, monkeypatch):
    server = host("label", *WORDS)
    assert server.get("next")["query"] is None
    for text in ("an ant", "a bee", "the ant", "the ant"):
        assert len(server.post("items", rows=[{"text": text, "id": 7}])["labels"]) == 1
    assert [answer(server, {"the ant": "ant", "a bee": "bee"}) for _ in range(2)] == ["the ant", "a bee"]
    monkeypatch.setattr(feed, "LIFETIME", 0)
    assert server.get("next")["query"] is None
    assert passed(server, 4)["counts"] == {
        "Rows passed": 4,
        "Rows asked": 2,
        "Waiting": 0,
        "Wanted, and dropped for newer ones": 1,
    }
    assert "no column 'text'" in server.post("items", status=400, rows=[{"other": "x"}])["error"]


def test_with_nobody_there_few_rows_are_wanted_and_none_is_stored(host):
    server = host("label", *WORDS)
    for seed in range(4):
        server.post("items", rows=[{"text": text} for text in topical(500, seed)[0]])
    counts = passed(server, 2_000)["counts"]
    assert 0 < counts["Waiting"] + counts["Wanted, and dropped for newer ones"] < 25
    assert not len(Workspace.open(Path("w")).log.items)


def test_a_merge_and_an_undo_reach_the_streams_model(host):
    texts, labels = topical(60, shares=OLD)
    server, truth = host("label", *WORDS), dict(zip(texts, labels, strict=True))
    for text in texts:
        server.post("items", rows=[{"text": text}])
        answer(server, truth)
    server.rename("bee", "wasp")
    assert server.post("predict", items=texts)["labels"].count("wasp") > 15
    server.post("undo")
    server.post("predict", items=texts[:1])
    assert server.service.coach.stream._memory.added == len(server.log.answered)


def test_a_server_that_died_before_its_first_checkpoint_still_knows_its_labels(host):
    texts, labels = topical(60, shares=OLD)
    server, truth = host("label", *WORDS), dict(zip(texts, labels, strict=True))
    for text in texts:
        server.post("items", rows=[{"text": text}])
        answer(server, truth)
    server.stop()
    Path("w/stream.aal").unlink()
    predicted = host("label", *WORDS).post("predict", items=texts)["labels"]
    assert np.mean(np.array(predicted) == labels) > 0.7


def test_rows_of_numbers_and_lines_that_cannot_be_read(host):
    Path("in.csv").write_text("a;b\n" + "".join(f"{n % 7}.5;{n % 3}.25\n" for n in range(40)))
    server = host("label", "in.csv", "--stream", "--workspace", "w", "--classes", "x,y")
    with Path("in.csv").open("a") as file:
        file.write("oops;1\n1;2;3\n4;5\n6;")
    assert passed(server, 41)["counts"]["Lines that could not be read"] == 2
    assert [name for name, _ in server.get("next")["row"]] == ["a", "b"]


def test_a_feed_with_decimal_commas_is_read_to_its_end(host):
    Path("in.csv").write_text("a;b\n" + "".join(f"{n},5;{n}\n" for n in range(20)))
    server = host("label", "in.csv", *WORDS)
    with Path("in.csv").open("a") as file:
        file.write("1.200;0,25\n")
    assert "Lines that could not be read" not in passed(server, 21)["counts"]
    item = server.get("next")["item"]
    assert server.log.items.values[item].tolist() == [1200, 0.25]


def test_a_followed_file_is_decoded_as_any_other_is(tmp_path):
    text = "Le café crème est déjà arrivé, mais la fenêtre était cassée"
    (path := tmp_path / "in.txt").write_text(f"{text}\n" * 5, encoding="cp1252")
    assert next(Follower(path, Hints()).records()).cells == {"text": text}
    path.write_text(f"{text}\n", encoding="utf-16")
    with pytest.raises(aal.AalError, match="written as UTF-8"):
        next(Follower(path, Hints()).records())


def test_a_follower_waits_for_whole_records_and_starts_again_in_a_new_file(tmp_path):
    (path := tmp_path / "in.csv").write_bytes('\ufeffid,text\r\n1,"two\nlines"\r\n\r\n2,half'.encode())
    first, *rest = Follower(path, Hints()).records(waits=False)
    assert (first.cells, rest) == ({"id": "1", "text": "two\nlines"}, [])
    with path.open("a") as file:
        file.write(" é\n")
    records = Follower(path, Hints()).records(first.offset)
    assert next(records).cells == {"id": "2", "text": "half é"}
    path.write_text("id,text\n3,x\n")
    assert next(records).cells == {"id": "3", "text": "x"}
