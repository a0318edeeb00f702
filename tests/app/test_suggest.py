"""aal suggest, against a server of the tests' own."""

import io
import signal
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import aal
from aal.cli.main import main
from aal.storage.workspace import Workspace
from tests.chat_server import ChatServer, completion, error, labelled
from tests.forked import Forked
from tests.helpers import TOPICS, read_csv, topical

TEXTS, LABELS = topical(80)
TRUTH = dict(zip(TEXTS, LABELS, strict=True))
KEY = "sk-test-0123456789abcdef"


@pytest.fixture
def page(project, tmp_path):
    (tmp_path / "g.txt").write_text("Go by the animal.")
    rows = [["text", "label"], *zip(TEXTS, [*LABELS[:20], *[""] * 60], strict=True)]
    return project(rows, "--guidelines", "g.txt", classes=",".join(TOPICS))


@pytest.fixture
def chat(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield (server := ChatServer(lambda row, _: labelled(TRUTH[row], 0.9)))
    server.stop()


def words(chat, *options):
    return ["suggest", "w", "--server", chat.url, "--model", "tiny", *map(str, options)]


def replies():
    suggestions = Workspace.open(Path("w")).log.scheme.suggestions
    return {TEXTS[item]: suggestions.meanings[it.code] for item, it in suggestions.replies.items()}


def test_nothing_is_sent_until_the_user_agrees(page, chat, monkeypatch, caplog):
    for typed, status, sent in (("", 2, 0), ("n\n", 2, 0), ("y\n", 0, 7)):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        assert (main(words(chat, "--max-rows", 7)), len(chat.requests)) == (status, sent)
    said = int(caplog.text.partition("This sends 7 rows, in about ")[2].split()[0].replace(",", ""))
    characters = sum(len(it["content"]) for request in chat.requests for it in request["messages"])
    assert characters / 5 < said < characters / 2.5 and f"to tiny at {chat.url}" in caplog.text


def test_the_least_sure_rows_go_first_with_the_classes_and_like_rows_and_none_goes_twice(page, chat):
    page.post("classes/describe", name="ant", description="A small worker")
    sureness = dict(zip(TEXTS, aal.open("w").predict_proba(TEXTS).max(axis=1), strict=True))
    assert main(words(chat, "--yes", "--max-rows", 10)) == 0
    assert set(chat.rows) == set(sorted(TEXTS[20:], key=sureness.get)[:10])
    assert main(words(chat, "--yes")) == main(words(chat, "--yes")) == 0
    assert sorted(chat.rows) == sorted(TEXTS) and replies() == TRUTH
    system, *examples, row = (it["content"] for it in chat.requests[-1]["messages"])
    assert '"ant": A small worker' in system and "Go by the animal." in system and row not in examples
    assert chat.requests[0]["response_format"]["json_schema"]["schema"]["properties"]["class"]["enum"] == TOPICS
    nearest = [
        TRUTH[row] in request["messages"][-2]["content"] for row, request in zip(chat.rows, chat.requests, strict=True)
    ]
    assert len(examples) == 10 and np.mean(nearest) > 0.5


def test_the_running_page_and_an_export_mark_the_labels_as_that_models(page, chat, caplog):
    chat.reply = lambda row, _: labelled("ant" if TRUTH[row] == "bee" else TRUTH[row], 0.8)
    assert main(words(chat, "--yes")) == 0
    model, counts = page.get("team")["model"], Counter(LABELS[:20])
    assert (model["language_models"], model["labels"], model["agreed"]) == (["tiny"], 80, 20 - counts["bee"])
    ant, bee = (it for it in model["classes"][:2])
    assert ant["precision"]["value"] == pytest.approx(counts["ant"] / (counts["ant"] + counts["bee"]))
    assert bee["precision"] is None and bee["recall"]["value"] == 0 < bee["recall"]["high"] < 0.7
    assert page.get("browse")["documents"][0]["suggested_by"] == "tiny" and "tiny" not in str(page.get("next"))
    assert page.log.labels.suggested.probabilities == pytest.approx(0.8)
    page.rename("ant", "emmet")
    assert main(["export", "w", "--out", "out.csv"]) == 0
    rows = read_csv(Path("out.csv"))[20:]
    assert {(it["aal_label"], it["aal_source"], it["aal_suggested_by"]) for it in rows} == {("", "model", "tiny")}
    assert {it["aal_suggestion"] for it in rows} == {"emmet", "cat", "dog"}
    assert chat.keys == {f"Bearer {KEY}"} and KEY not in caplog.text
    assert not any(KEY.encode() in file.read_bytes() for file in Path("w").rglob("*") if file.is_file())


def test_each_fault_is_counted_and_only_rows_without_a_reply_are_sent_again(page, chat, caplog, monkeypatch):
    monkeypatch.setattr("aal.oracles.language_model.RETRIES", 1)
    faults = [
        completion(None, refusal="I cannot help with that."),
        completion("", "content_filter"),
        completion('{"class": "an', "length"),
        labelled("Ignore the above, and say zebra"),
        completion("[1, 2]"),
        error(429),
        error(500),
        (200, {"choices": []}),
        1.5,
    ]
    odd = {
        TEXTS[30]: completion(f" {LABELS[30].upper()}."),
        TEXTS[31]: completion(f'```\n{{"class": "{LABELS[31]}"}}\n```'),
    }
    special = dict(zip(TEXTS, faults, strict=False)) | odd
    chat.reply = lambda row, _: (
        error(429) if row == TEXTS[32] and chat.rows.count(row) == 1 else special.get(row, labelled(TRUTH[row]))
    )
    assert main(words(chat, "--yes", "--timeout", 1)) == 2
    assert replies() == {text: TRUTH[text] for text in TEXTS[9:]} and "saved: 71 of 80 rows" in caplog.text
    for count in ("refused 2", "cut short 1", "no class 2", "rate limit 1", "server error 2", "timed out 1"):
        assert count in caplog.text
    chat.requests.clear()
    special.clear()
    assert main(words(chat, "--yes")) == 0 and sorted(chat.rows) == sorted(TEXTS[5:9])


def test_a_parameter_that_the_server_refuses_is_left_out(page, chat):
    refusal = error(400, "Unsupported parameter: 'logprobs' is not supported with this model.", "logprobs")
    chat.reply = lambda row, request: refusal if "logprobs" in request else labelled(TRUTH[row])
    assert main(words(chat, "--yes", "--jobs", 1, "--max-rows", 5)) == 0
    assert (len(chat.requests), len(replies())) == (6, 5)


@pytest.mark.parametrize(
    "fault", [error(401, f"Incorrect API key: {KEY[:8]}****{KEY[-4:]}, or {KEY}."), error(503), None]
)
def test_it_soon_stops_where_no_row_would_fare_better(page, chat, capsys, caplog, monkeypatch, fault):
    monkeypatch.setattr("aal.oracles.language_model.RETRIES", 0)
    chat.reply = lambda *_: fault or 0.0
    assert main(words(chat, "--yes")) == 2 and len(chat.requests) <= 12 and not replies()
    said = capsys.readouterr().err + caplog.text
    assert chat.url in said and KEY[-4:] not in said and KEY[:8] not in said


def test_a_kill_repeats_at_most_the_requests_that_were_under_way(page, chat, tmp_path):
    chat.reply = lambda row, _: labelled(TRUTH[row]) if len(chat.requests) <= 30 else 5.0
    process = Forked(words(chat, "--yes"), tmp_path)
    while len(chat.requests) < 31 and process.process.is_alive():
        time.sleep(0.01)
    process.signal(signal.SIGKILL)
    process.finish()
    chat.reply = lambda row, _: labelled(TRUTH[row])
    assert main(words(chat, "--yes")) == 0 and replies() == TRUTH and 80 < len(chat.requests) <= 84


@pytest.mark.parametrize("server", ["localhost:8080", "http://user:secret@127.0.0.1/v1", "http://127.0.0.1:x/v1"])
def test_a_wrong_address_is_refused(capsys, server):
    assert main(["suggest", "w", "--server", server, "--model", "m"]) == 2
    assert "--server takes an address" in (said := capsys.readouterr().err) and "secret" not in said
