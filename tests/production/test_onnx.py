"""An ONNX file gives what the model gives, with nothing but ONNX Runtime."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

import aal
from aal.utils.runtime import onnxruntime, session
from tests.helpers import TOPICS, demo, orders, tagged, topical

ODD = ["", "  ", "ÉCHEC: Refunded!! 今天好 😀 naïve", "CHARGED\ttwice\n\nand crashing", "x" * 100, "word " * 3_000]


def outputs(learner, path, feed, **options):
    learner.save(path, **options)
    opened = session(str(path))
    assert json.loads(opened.get_modelmeta().custom_metadata_map["classes"]) == learner.classes
    assert {it.name for it in opened.get_inputs()} == feed.keys()
    return opened.run(["label", "probabilities"], feed)


def as_text(texts):
    return {"text": np.array(texts, object)}


@pytest.mark.parametrize(
    "words, cut", [([], None), ([], 8), (["strategy=uncertainty"], None), (["features.stemmer=none"], None)]
)
def test_documents(tmp_path, words, cut):
    """Short ones have runs of characters among their terms, and the pool's own are scored as if left out."""
    texts, labels = demo(300)
    texts = [" ".join(text.split()[10:][:cut]) for text in texts]
    learner = aal.pool_learner([*texts[:200], ODD[2]], overrides=words, labels=[*labels[:40], *[None] * 161])
    label, probabilities = outputs(learner, tmp_path / "m.onnx", as_text([*texts, *ODD]))
    assert probabilities == pytest.approx(learner.predict_proba([*texts, *ODD]), abs=2e-3)
    assert label[:300].tolist() == learner.predict(texts)
    assert b"refund" not in (tmp_path / "m.onnx").read_bytes()


def test_a_form_of_a_word_that_the_pool_lacks_has_its_stem(tmp_path):
    texts = ["parcel crashed", "parcel crashing", "parcel charged", "parcel charged twice"] * 3
    learner = aal.pool_learner(texts, overrides=["strategy=random", "model.C=100"], labels=[0, 0, 1, 1] * 3)
    _, probabilities = outputs(learner, tmp_path / "m.onnx", as_text(["charging", "nothing"]))
    assert probabilities == pytest.approx(learner.predict_proba(["charging", "nothing"]), abs=1e-4)
    assert probabilities[0, 1] > probabilities[1, 1] + 0.1


def test_a_file_opens_without_a_warning(tmp_path, capfd):
    texts, labels = demo(100)
    aal.pool_learner(texts, labels=labels).save(tmp_path / "m.onnx")
    capfd.readouterr()
    onnxruntime().InferenceSession(tmp_path / "m.onnx")
    assert not capfd.readouterr().err


def test_tags(tmp_path):
    texts, tags = tagged(200)
    learner = aal.pool_learner(texts[:150], TOPICS, multi_label=True, labels=[*tags[:100], *[None] * 50])
    label, probabilities = outputs(learner, tmp_path / "m.onnx", as_text(texts))
    assert probabilities == pytest.approx(learner.predict_proba(texts), abs=1e-3)
    assert [list(filter(None, row)) for row in label] == learner.predict(texts)


@pytest.mark.parametrize("model", ["l2_logistic", "kernel", "stacking", "naive_bayes", "forest"])
def test_numbers(tmp_path, model):
    rows, targets = load_wine(return_X_y=True)
    learner = aal.pool_learner(rows, [0, 1, 2, 7], [f"model={model}"], labels=targets)
    rows[0, 0], rows[1, 1], rows[2, 2] = np.nan, 999_999, np.inf
    label, probabilities = outputs(learner, tmp_path / "m.onnx", {"rows": rows})
    assert probabilities == pytest.approx(learner.predict_proba(rows), abs=1e-3)
    assert label.tolist() == list(map(str, learner.predict(rows)))


@pytest.mark.parametrize("multi_label", [False, True])
def test_mixed_rows_come_by_column(tmp_path, multi_label):
    rows, labels = orders(300)
    rows[0] |= {"amount": None, "land": None, "placed": None}
    rows[250] |= {"land": " nl ", "placed": "2024-02-29 13:30", "note": ""}
    rows[251] |= {"land": "FR"}
    labels = (
        [[it] * (it == "check") + ["DE"] * (row["land"] == "DE") for it, row in zip(labels, rows, strict=True)]
        if multi_label
        else labels
    )
    learner, frame = aal.pool_learner(rows[:200], labels=labels[:200], multi_label=multi_label), pd.DataFrame(rows)
    feed = {
        name: it.to_numpy(float) if name == "amount" else it.fillna("").to_numpy(object) for name, it in frame.items()
    }
    assert outputs(learner, tmp_path / "m.onnx", feed)[1] == pytest.approx(learner.predict_proba(rows), abs=1e-3)


def test_a_streams_model(tmp_path):
    texts, labels = topical(200)
    stream = aal.stream_learner()
    for text, label in zip(texts[:128], labels, strict=False):
        stream.tell(text, label)
    assert outputs(stream, tmp_path / "m.onnx", as_text(texts))[1] == pytest.approx(
        stream.predict_proba(texts), abs=1e-3
    )


def test_the_default_encoder_is_quick_and_goes_into_the_file(tmp_path, default_encoder):
    texts, labels = demo(100)
    learner = aal.pool_learner(texts[:70], overrides=["features.max_tokens=40"], labels=[*labels[:30], *[None] * 40])
    model, some = learner.pool.encoding.encoder().model, [*texts[60:70], *ODD[2:]]
    exact = model.network.encode(model.prompted(some), prompt="")
    assert model.quantised and (model.encode(some) * exact).sum(axis=1).min() > 0.99
    assert model.vectors.path != type(model)(model.network, model.prefix, 40).vectors.path
    assert outputs(learner, tmp_path / "m.onnx", as_text(some))[1] == pytest.approx(
        learner.predict_proba(some), abs=0.01
    )

    learner.save(tmp_path / "light.aal", light=True)
    light = outputs(learner, tmp_path / "light.onnx", as_text(texts), light=True)[1]
    assert light == pytest.approx(aal.load_model(tmp_path / "light.aal").predict_proba(texts), abs=1e-3)
    assert (tmp_path / "light.onnx").stat().st_size < 1e6


def test_what_cannot_be_written_is_refused_and_leaves_no_file(tmp_path):
    rows, targets = load_wine(return_X_y=True)
    learner = aal.pool_learner(rows, overrides=["model=mlp", "model.steps=2"], labels=targets)
    for name, reason in {"m.onnx": "cannot be written as ONNX", "m.pkl": "writes no model as .pkl"}.items():
        with pytest.raises(aal.AalError, match=reason):
            learner.save(tmp_path / name)
    assert not list(tmp_path.iterdir())
    aal.pool_learner(rows, labels=targets).save(tmp_path / "m.onnx")
    with pytest.raises(aal.AalError, match="is for ONNX Runtime"):
        aal.load_model(tmp_path / "m.onnx")
