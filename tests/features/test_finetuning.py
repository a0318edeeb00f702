"""Training the encoder, on a model of word vectors that starts with no idea of the classes."""

import logging

import numpy as np
import pytest

import aal
from tests.helpers import TOPICS, accuracy, tagged, topical

TEXTS, LABELS = topical(500, named=False)
NEW, TRUTH = topical(300, seed=1, named=False)
ENCODER_ALONE = ["model.views.kernel.words=null", "model.base.keywords=null", "polish=none", "names=false"]


@pytest.fixture(scope="module")
def encoder(static_encoder):
    return ["features=pretrained", f"features.name='{static_encoder([*TEXTS, *NEW, *tagged(300)[0]])}'"]


@pytest.fixture(autouse=True)
def everything_logged(caplog):
    caplog.set_level(logging.INFO, "aal")


def tuned(encoder, labels, rate=0.1, texts=TEXTS, **options):
    words = [*encoder, "model=finetuned", f"model.finetuning.learning_rate={rate}", *ENCODER_ALONE]
    return aal.pool_learner(texts, TOPICS, words, labels=labels, **options)


def test_it_is_kept_where_it_helps_and_is_saved_and_repeats(encoder, tmp_path, caplog):
    frozen, learner = aal.pool_learner(TEXTS, TOPICS, [*encoder, *ENCODER_ALONE], labels=LABELS), tuned(encoder, LABELS)
    before = learner.pool.encoding.encoder().model.network.encode(NEW[:3])
    assert accuracy(learner, NEW, TRUTH) > accuracy(frozen, NEW, TRUTH) + 0.2
    assert "On 75 held-out labels" in caplog.text and "so it is kept" in caplog.text
    assert np.array_equal(learner.pool.encoding.encoder().model.network.encode(NEW[:3]), before)
    learner.save(tmp_path / "m.aal")
    for other in (aal.load_model(tmp_path / "m.aal"), tuned(encoder, LABELS)):
        assert other.predict_proba(NEW) == pytest.approx(learner.predict_proba(NEW), abs=1e-4)


def test_labels_learned_by_heart_make_it_no_surer(encoder):
    labels = np.random.default_rng(0).choice(TOPICS, 500).tolist()
    assert tuned(encoder, labels).predict_proba(NEW).max(axis=1).mean() < 0.4


def test_it_is_dropped_where_it_harms(static_encoder, caplog, monkeypatch):
    apt = ["features=pretrained", f"features.name='{static_encoder([*TEXTS, *NEW], TOPICS)}'"]
    spoiled = aal.pool_learner(TEXTS, TOPICS, ["features=pretrained", f"features.name='{static_encoder(TEXTS)}'"])
    monkeypatch.setattr("aal.learners.finetuning.Finetuning._trained", lambda *_: spoiled.pool.encoding.encoder().model)
    frozen = aal.pool_learner(TEXTS, TOPICS, [*apt, *ENCODER_ALONE], labels=LABELS)
    assert tuned(apt, LABELS).predict_proba(NEW) == pytest.approx(frozen.predict_proba(NEW))
    assert "so it is not kept" in caplog.text


def test_it_learns_tags(encoder, caplog):
    texts, tags = tagged(300)
    assert accuracy(tuned(encoder, tags, texts=texts, multi_label=True), texts, tags) > 0.8
    assert "so it is kept" in caplog.text


def test_too_few_labels_or_no_encoder_is_said(encoder, caplog):
    tuned(encoder, [*LABELS[:126], *[None] * 374]).predict(NEW[:1])
    aal.pool_learner(TEXTS, TOPICS, ["model=finetuned", "features=lsa"], labels=LABELS).predict(NEW[:1])
    assert "That takes 127 labels" in caplog.text and "there is no text encoder" in caplog.text
