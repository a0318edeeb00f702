import csv
import io
import sqlite3

import numpy as np
import pytest

import aal
from aal.storage.workspace import Workspace
from tests.helpers import answer_all, demo

TEXTS, LABELS = demo(600)
CLASSES = ["billing", "bug", "delivery"]


def answer(client, label=lambda item: LABELS[item], **headers):
    question = client.get("/api/next", headers=headers).json()
    body = {"query": question["query"], "label": label(question["item"]), "seconds": 5 + question["size"] / 8}
    client.post("/api/answer", json=body, headers=headers).raise_for_status()
    return question, body


def exported(client):
    return list(csv.DictReader(io.StringIO(client.get("/api/export").text)))


def test_a_retry_stores_one_answer_and_a_stale_one_none(open_service):
    client, service = open_service(TEXTS[:30], CLASSES)
    assert client.get("/api/next").json() == client.get("/api/next").json()
    question, body = answer(client, lambda _: "bug")
    assert client.post("/api/answer", json=body).json() == {"new": False}
    assert client.post("/api/answer", json={**body, "label": "billing"}).status_code == 409
    assert len(service.log.answered) == 1

    client.get("/api/next")
    client.post("/api/undo", json={})
    assert client.get("/api/next").json()["text"] == question["text"]
    assert client.post("/api/answer", json=body).status_code == 409
    assert not Workspace.open(service.workspace.folder).log.answered


def test_twenty_of_one_class_bring_a_twenty_first_question(open_service):
    client, _ = open_service(TEXTS[:60], CLASSES)
    assert len({answer(client, lambda _: "bug")[0]["item"] for _ in range(21)}) == 21


def test_nothing_but_cant_tell_ends_with_every_document_seen_whole(open_service):
    client, _ = open_service(TEXTS[:20], CLASSES)
    shown = []
    while client.get("/api/next").json()["query"] and len(shown) < 50:
        shown.append(answer(client, lambda _: None)[0])
    assert sorted(question["item"] for question in shown if question["view"] == "whole") == list(range(20))


def test_people_get_different_documents_and_undo_their_own(open_service):
    client, service = open_service(TEXTS[:12], CLASSES)
    people = [{"X-Annotator": name} for name in ("one", "two", "three")]
    assert len({client.get("/api/next", headers=person).json()["item"] for person in people}) == 3
    shown = [answer(client, **person)[0]["text"] for person in people]
    client.post("/api/undo", json={}, headers=people[1])
    stored = Workspace.open(service.workspace.folder).log.answered.values()
    saw = [(question.annotator, service.log.items.display(question.query)) for question in stored]
    assert saw == [("one", shown[0]), ("three", shown[2])]


def test_the_learner_is_told_that_a_snippet_was_too_short(open_service):
    client, service = open_service(TEXTS[:30], CLASSES)
    short = client.get("/api/next").json()
    more = {"query": short["query"], "seconds": 4, "size": short["size"]}
    longer = client.post("/api/more", json=more).json()
    assert client.post("/api/more", json=more).json() == longer
    client.post("/api/answer", json={"query": short["query"], "label": "bug", "seconds": 10})
    heard = [(query.text, answer.label, answer.seconds) for query, answer in service.interview.state().history]
    assert heard == [(short["text"], None, 4), (longer["text"], "bug", 6)]


def test_a_full_disk_is_reported_and_the_retry_is_stored(open_service):
    client, service = open_service(TEXTS[:30], [*CLASSES, "x" * 9_000], check_share=0)
    body = {"query": client.get("/api/next").json()["query"], "label": "x" * 9_000, "seconds": 1}
    service.workspace.journal._writer.execute("PRAGMA max_page_count = 1")  # SQLite's own "disk is full".
    reply = client.post("/api/answer", json=body)
    assert (reply.status_code, "full" in reply.json()["error"], service.log.answered) == (507, True, {})
    assert client.post("/api/answer", json=body).json() == {"new": True}


def test_the_journal_is_append_only(open_service):
    database = sqlite3.connect(open_service(TEXTS[:5], CLASSES)[1].workspace.journal.path)
    for statement in ("DELETE FROM events", "UPDATE events SET kind = ''"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            database.execute(statement)


@pytest.mark.parametrize(
    "change, status",
    [
        ({"headers": {"Host": "elsewhere.test"}}, 403),
        ({"headers": {"Origin": "http://elsewhere.test"}}, 403),
        ({"headers": {"Origin": "null"}}, 403),
        ({"headers": {"Content-Type": "text/plain"}}, 415),
        ({"headers": {"X-Workspace": "another"}}, 507),
        ({"label": "x" * 70_000}, 413),
        ({"label": "no such class"}, 400),
        ({"seconds": -1}, 422),
        ({"query": 999}, 409),
    ],
)
def test_refusals_store_nothing(open_service, change, status):
    client, service = open_service(TEXTS[:5], CLASSES)
    body = {"query": client.get("/api/next").json()["query"], "label": "bug", "seconds": 1, **change}
    reply = client.post("/api/answer", json=body, headers=change.get("headers"))
    assert (reply.status_code, service.log.answered) == (status, {})
    assert "default-src 'none'" in reply.headers["content-security-policy"]


@pytest.mark.parametrize("path", ["next", "export", "browse", "progress"])
def test_even_loopback_needs_the_token(open_service, path):
    client, _ = open_service(TEXTS[:5], CLASSES)
    offers = ["", "Bearer wrong", "Bearer secret"]
    assert [client.get(f"/api/{path}", headers={"Authorization": it}).status_code for it in offers] == [401, 401, 200]


def test_a_script_over_http_does_as_well_as_through_python(open_service):
    client, service = open_service(TEXTS, CLASSES)
    for _ in range(80):
        answer(client)
    over_http = np.mean([row["aal_prediction"] == label for row, label in zip(exported(client), LABELS, strict=True)])
    answer_all(learner := aal.pool_learner(TEXTS, CLASSES), LABELS, 80)
    assert over_http >= np.mean(np.array(learner.predict(TEXTS)) == LABELS) - 0.04 > 0.85

    checks = [question for question in service.log.answered.values() if question.purpose == "check"]
    assert len(checks) == 8 and {question.query.view for question in checks} == {"whole"}
