"""What the student must not do: be too sure, leak text, or be thrown by a few odd answers or values."""

import re

import numpy as np
import pandas as pd
import pytest

import aal
from aal.cli.main import main
from aal.experiment.metrics import calibration_error
from aal.features import encoding
from aal.storage.workspace import Workspace
from tests.helpers import TOPICS, accuracy, answer_all, read_csv, tagged, topical, write_csv

SECRETS = ["jane.quixley@example.org", "NL91ABNA0417164300"]


@pytest.fixture(scope="module")
def news(real_data):
    from aal.data.short_texts import AgNews

    dataset = AgNews().load()
    return dataset.items, np.array(dataset.spelled_out or dataset.classes)[dataset.targets]


def test_rows_of_the_pool_are_calibrated_like_new_ones_also_by_a_saved_model(news, tmp_path):
    texts, labels = news[0][:3_000], news[1][:3_000]
    aal.pool_learner(texts[:1_500], labels=[*labels[:200], *[None] * 1_300]).save(tmp_path / "m.aal")
    model = aal.load_model(tmp_path / "m.aal")
    for rows in (slice(200, 1_500), slice(1_500, None)):
        is_right = np.array(model.predict(texts[rows])) == labels[rows]
        assert calibration_error(model.predict_proba(texts[rows]).max(axis=1), is_right) < 0.05


def test_a_rare_class_is_doubted_at_first_and_a_few_answers_put_it_right(news):
    items = np.append(np.flatnonzero(news[1] == "sports")[:20], np.flatnonzero(news[1] == "business")[:780])
    texts, labels = [news[0][item] for item in items], news[1][items]
    learner = aal.pool_learner(texts, ["sports", "business"])
    assert learner.predict_proba(texts).max() <= 0.7
    answer_all(learner, labels, 15)
    assert learner.predict(texts).count("sports") < 60


@pytest.mark.parametrize("seed", range(3))
def test_after_a_few_answers_tags_are_not_inverted(seed):
    texts, _ = tagged(400, seed)
    rng, tags = np.random.default_rng(seed), [f"tag {number}" for number in range(28)]
    given = [rng.choice(tags, rng.integers(1, 3), replace=False).tolist() for _ in range(20)]
    predicted = aal.pool_learner(texts, tags, multi_label=True, labels=[*given, *[None] * 380]).predict(texts[:20])
    pairs = [(tag in guess, tag in own) for guess, own in zip(predicted, given, strict=True) for tag in tags]
    is_predicted, is_given = np.array(pairs).T
    assert is_predicted[is_given].mean() > is_predicted[~is_given].mean()


@pytest.mark.parametrize("light", [False, True])
@pytest.mark.parametrize("kind", ["long", "short", "ngrams", "mixed", "stream"])
def test_a_saved_model_holds_no_text_of_its_documents(tmp_path, kind, light):
    texts, labels = topical(200)
    texts = [
        " ".join([*text.split()[: 8 if kind == "short" else None], *SECRETS * (n < 6)]) for n, text in enumerate(texts)
    ]
    items = [{"note": text, "mail": SECRETS[n < 9]} for n, text in enumerate(texts)] if kind == "mixed" else texts
    if kind == "stream":
        learner = aal.stream_learner()
        for text, label in zip(texts[:40], labels, strict=False):
            learner.tell(text, label)
    else:
        learner = aal.pool_learner(
            items, (), ["features=ngrams"] * (kind == "ngrams"), labels=labels[:40] + [None] * 160
        )
    learner.predictor().save(tmp_path / "m.aal", light)
    content = (tmp_path / "m.aal").read_bytes()
    assert not re.search(rb'(?i)quixl|uixle|abna0|na041|"wx[a-z]+"', content)
    assert aal.load_model(tmp_path / "m.aal").predict_proba(items) == pytest.approx(
        learner.predict_proba(items), abs=0.01
    )


def numbers(count, seed):
    rows = np.random.default_rng(seed).normal(size=(count, 3))
    return pd.DataFrame(rows, columns=["age", "sum", "rate"]), np.where(rows[:, 0] > 0, "old", "young")


@pytest.mark.parametrize("wild", [999_999, -1e300])
@pytest.mark.parametrize("more", [{}, {"land": "NL"}], ids=["numbers", "mixed"])
def test_one_wild_number_changes_nothing_for_the_other_rows(wild, more):
    (rows, labels), (new, truth) = numbers(400, 0), numbers(400, 1)
    rows.loc[7, "age"] = wild
    assert accuracy(aal.pool_learner(rows.assign(**more), labels=labels), new.assign(**more), truth) > 0.96


@pytest.mark.parametrize("name", ["customer_id", "CustomerID", "order no"])
@pytest.mark.parametrize("shops", [400, 8])
def test_an_id_is_no_quantity(tmp_path, name, shops):
    rows, labels = numbers(400, 0)
    order = np.argsort(labels)  # As in a file that is sorted by class.
    rows, labels = rows.iloc[order].assign(**{name: 1_000 + np.arange(400) * shops // 400}), labels[order]
    aal.pool_learner(rows, labels=labels).save(tmp_path / "script.aal")
    rows.assign(label=labels).to_csv(tmp_path / "in.csv", index=False)
    run = ["dataset=file", f"dataset.path={tmp_path}/in.csv", "strategy=recommended", "trials=1", "budget=20"]
    assert main([*run, "logger=none", f"hydra.run.dir={tmp_path}/run"]) == 0
    for model in map(aal.load_model, [tmp_path / "script.aal", tmp_path / "run/model.aal"]):
        low, high = (model.predict_proba(rows.assign(**{name: number})) for number in (1, 9_000))
        assert np.array_equal(low, high) and (name in model.columns) == (shops < 400)


@pytest.mark.parametrize("most", [None, 100])
def test_an_export_waits_for_the_encoder_and_so_repeats(static_encoder, tmp_path, monkeypatch, most):
    texts, labels = topical(300)
    if most:
        monkeypatch.setattr(encoding, "MOST", most)
        monkeypatch.setattr(encoding, "MOST_DOCUMENTS", most)
    file = write_csv(tmp_path / "in.csv", [["text", "label"], *zip(texts, labels[:12] + [""] * 288, strict=True)])
    monkeypatch.setattr("aal.app.server.serve", lambda service, *_: service.close())
    encoder = f"features.name='{static_encoder([*texts, *TOPICS], TOPICS, seed=most or 1)}'"
    assert main(["label", str(file), "--workspace", str(tmp_path / "w"), "--port", "0", encoder, "logger=none"]) == 0

    def exported(name):
        assert (
            main(["export", str(tmp_path / "w"), "--out", str(tmp_path / name), "--model", str(tmp_path / "m.aal")])
            == 0
        )
        return read_csv(tmp_path / name)

    first, model = exported("first.csv"), aal.load_model(tmp_path / "m.aal")
    by_encoder = model.predict_proba(texts).max(axis=1)  # Which fills the cache.
    assert exported("second.csv") == first and len(Workspace.open(tmp_path / "w").log.items) == 300
    is_encoded = np.isclose([float(row["aal_confidence"]) for row in first], by_encoder, atol=1e-5)
    assert 100 <= is_encoded.sum() <= 115 if most else is_encoded.all()


def test_ctrl_c_while_an_export_waits_writes_the_labels(static_encoder, tmp_path, monkeypatch, caplog):
    texts, labels = topical(100)
    file = write_csv(tmp_path / "in.csv", [["text", "label"], *zip(texts, labels, strict=True)])
    monkeypatch.setattr("aal.app.server.serve", lambda service, *_: service.close())
    encoder = f"features.name='{static_encoder(texts)}'"
    assert main(["label", str(file), "--workspace", str(tmp_path / "w"), "--port", "0", encoder, "logger=none"]) == 0

    def interrupted(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(encoding.Encoding, "wait", lambda *_: False)
    monkeypatch.setattr(encoding.Encoding, "largest", interrupted)
    assert main(["export", str(tmp_path / "w"), "--out", str(tmp_path / "out.csv")]) == 0
    assert [(row["aal_label"], row["aal_prediction"]) for row in read_csv(tmp_path / "out.csv")] == [
        (label, "") for label in labels
    ]
    assert "Ctrl-C writes the labels" in caplog.text and "no predictions" in caplog.text
