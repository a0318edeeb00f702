"""Themes, like rows, explanations and shares, over HTTP and from the commands."""

import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import adjusted_mutual_info_score

import aal
from aal.cli.main import main
from aal.learners.explanation import weightiest, without
from tests.helpers import TOPICS, orders, read_csv, tagged, topical, write_csv

TEXTS, LABELS = topical(400)
SHORT = [" ".join(sorted(text.split())[:7]) for text in TEXTS]


def test_themes_are_the_topics_and_a_theme_or_like_rows_can_be_labelled(project):
    server = project(SHORT, classes="x,y")
    themes, found = server.get("themes")["themes"], np.zeros(400, int)
    for theme in themes:
        found[items := server.get("browse/all", theme=theme["theme"])["items"]] = theme["theme"]
        topic = LABELS[theme["typical"][0]["item"]]
        assert items[:3] == [it["item"] for it in theme["typical"]] and theme["words"][0].startswith(topic)
    assert sum(it["size"] for it in themes) == 400 and adjusted_mutual_info_score(LABELS, found) > 0.7
    like = server.get("browse/all", like=5, nearest=10)["items"]
    assert (
        like[0] == 5 and like[1:] == aal.open("w").similar(5, 10) and [LABELS[it] for it in like].count(LABELS[5]) > 8
    )
    assert server.label(like, "x")["changed"] == 11
    assert [it["item"] for it in server.get("browse", like=5, nearest=20, label="x")["documents"]] == like
    assert server.client.get("/api/browse?theme=99").status_code == 409


def test_like_rows_go_by_meaning_where_no_word_is_shared(static_encoder):
    texts = [f"{topic}x{n}a {topic}x{n}b" for n in range(30) for topic in TOPICS]
    learner = aal.pool_learner(
        texts, overrides=["features=pretrained", f"features.name='{static_encoder(texts, TOPICS)}'"]
    )
    assert {item % 4 for item in learner.similar(1, 10)} == {1} and 1 not in learner.similar(1, 200)


@pytest.mark.parametrize("rows", [["one"], ["a b", "a b", ""], [["x", "y"], *([n % 3, n % 5] for n in range(40))]])
def test_tiny_files_and_numbers_have_themes_too(project, rows):
    server = project(rows, features=None)
    assert server.get("themes")["themes"] and server.get("why", item=0)["similar"] == []


def test_the_named_words_matter_more_than_random_ones():
    model = aal.pool_learner(TEXTS[:300], labels=LABELS[:300]).predictor()
    rng, falls = np.random.default_rng(0), []
    for text in TEXTS[300:330]:
        words = weightiest(model, text, label := model.predict([text])[0])
        variants = [text, without(text, {*words}), without(text, {*rng.choice(text.split(), len(words), False)})]
        falls.append(-np.diff(model.predict_proba(variants)[[0, 1, 0, 2], model.classes.index(label)])[::2])
    assert np.mean(falls, axis=0)[0] > 0.4 > 3 * np.mean(falls, axis=0)[1]


def test_browse_says_why_and_the_question_screen_does_not(project):
    server = project(
        [["text", "label"], *zip(TEXTS, [*LABELS[:200], *[""] * 200], strict=True)], classes=",".join(TOPICS)
    )
    why = server.get("why", item=300)
    assert why["label"] == why["words"][0][:3] == LABELS[300] and len(why["similar"]) == 3
    assert all(it["label"] == LABELS[it["item"]] and it["item"] < 200 for it in why["similar"])
    assert not {"words", "similar"} & server.get("next").keys()


@pytest.mark.parametrize("kind", ["text", "mixed", "tags"])
def test_predict_explains(tmp_path, monkeypatch, kind):
    monkeypatch.chdir(tmp_path)
    items, labels = {"text": (TEXTS, LABELS), "mixed": orders(200), "tags": tagged(200)}[kind]
    aal.pool_learner(items, labels=labels, multi_label=kind == "tags").save("m.aal")
    rows = [it if kind == "mixed" else {"text": it} for it in items[:12]]
    write_csv(tmp_path / "new.csv", [list(rows[0]), *(row.values() for row in rows)])
    assert main(["predict", "m.aal", "new.csv", "--out", "out.csv", "--explain"]) == 0
    pattern = {
        "text": r"{0}\w*(, \w+)*",
        "mixed": r"((land|amount|placed|note)(, )?)+",
        "tags": r"((\w+): \2[\w, ]+(; )?)*",
    }[kind]
    assert (
        sum(bool(re.fullmatch(pattern.format(it["aal_prediction"]), it["aal_why"])) for it in read_csv(Path("out.csv")))
        > 9
    )


def test_shares_by_group_are_exported_with_what_it_takes_to_redo_the_sums(project, caplog, capsys):
    rows = [["text", "month"], *([text, ["Jan", "Feb"][n % 2]] for n, text in enumerate(TEXTS))]
    server = project(rows, classes=",".join(TOPICS))
    for _ in range(10):
        server.answer(LABELS.__getitem__)
    assert main(["export", "w", "--shares", "s.csv"]) == 2 and "--workspace w goal=share" in capsys.readouterr().err
    server.stop()
    server = project(rows, "goal=share", "goal.by=month", "goal.margin=0.12", classes=",".join(TOPICS))
    while not server.get("progress")["goal"]["done"]:
        server.answer(LABELS.__getitem__)
    assert main(["export", "w", "--shares", "s.csv", "--out", "out.csv"]) == 0 and "Method: " in caplog.text
    shares = read_csv(Path("s.csv"))
    assert list(shares[0]) == ["group", "class", "share", "low", "high"] and len(shares) == 12
    assert server.client.get("/api/export?what=shares").content == Path("s.csv").read_bytes()
    counted = [it for it in read_csv(Path("out.csv")) if it["aal_probability"]]
    assert all(it["aal_label"] for it in counted)
    assert sum(1 / float(it["aal_probability"]) for it in counted) == pytest.approx(400, rel=0.1)
    server.rename("bee", "ant")
    merged = server.get("progress")["goal"]["figures"]["shares"][0]["share"]
    assert merged == pytest.approx(float(shares[0]["share"]) + float(shares[1]["share"]), abs=0.01)
    server.post("items", rows=[{"text": "ant ant", "month": "Mar"}])
    assert not server.get("progress")["goal"]["done"]
