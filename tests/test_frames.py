"""Python reads what it was given."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import aal
from tests.helpers import accuracy, demo, orders

TEXTS, LABELS = demo(60)
NUMBERS = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["age", "income"])
IS_OLD = (NUMBERS["age"] > 0).astype(int).rename("is_old")


def taught_stream(rows, labels):
    stream = aal.stream_learner()
    for row, label in zip(rows, labels, strict=True):
        stream.tell(row, label)
    return stream


@pytest.mark.parametrize("kind", ["pool", "stream", "classifier"])
def test_columns_go_by_their_names(kind):
    model = {
        "pool": lambda: aal.pool_learner(NUMBERS, labels=IS_OLD),
        "stream": lambda: taught_stream((row for _, row in NUMBERS.iterrows()), IS_OLD),
        "classifier": lambda: aal.Classifier().fit(NUMBERS, IS_OLD),
    }[kind]()
    turned, expected = NUMBERS[["income", "age"]], list(model.predict(NUMBERS.to_numpy()))
    for same in (turned.assign(more=1), [row for _, row in turned.iterrows()], pd.DataFrame(NUMBERS.to_numpy())):
        assert list(model.predict(same)) == expected
    with pytest.raises(aal.AalError, match="lacks the column 'age'"):
        model.predict(turned.rename(columns={"age": "Age (years)"}))


@pytest.mark.parametrize("name", ["label", "is_old", "target", "copy", "aal_label"])
def test_a_column_of_labels_is_no_feature(name, caplog):
    frame = NUMBERS.assign(**{name: IS_OLD})
    assert aal.pool_learner(frame, labels=IS_OLD).log.items.columns == ("age", "income")
    assert aal.Classifier().fit(frame, IS_OLD).predictor_.columns == ("age", "income")
    assert repr(name) in caplog.text


def test_labels_beside_documents_are_not_shown_and_a_feature_that_looks_like_them_stays():
    frame = pd.DataFrame({"text": TEXTS, "topic": LABELS})
    assert aal.pool_learner(frame, sorted(set(LABELS))).log.items.values == TEXTS
    assert "topic" not in aal.pool_learner(frame.to_dict("records"), sorted(set(LABELS))).ask().text
    flagged = NUMBERS.assign(member=np.arange(60) % 2, y=np.arange(60.0))
    assert aal.pool_learner(flagged, [0, 1], labels=IS_OLD).log.items.columns == tuple(flagged)


def test_minus_one_is_no_label_unless_it_is_a_class():
    masked = np.where(np.arange(60) < 20, IS_OLD, -1)
    learner = aal.pool_learner(NUMBERS, labels=masked)
    assert sorted(learner.classes) == [0, 1] and learner.labels[20:] == [None] * 40
    model = aal.Classifier().fit(NUMBERS, masked)
    assert model.classes_.tolist() == [0, 1] and model.score(NUMBERS, masked) == model.score(NUMBERS[:20], masked[:20])
    assert aal.pool_learner(NUMBERS, [-1, 0, 1], labels=masked).labels == masked.tolist()
    assert aal.Classifier().fit(NUMBERS, 2 * IS_OLD - 1).classes_.tolist() == [-1, 1]
    (learner := aal.pool_learner(NUMBERS, [0, 1])).tell(learner.ask(), -1)
    assert learner.classes == [0, 1] and learner.labels == [None] * 60


@pytest.mark.parametrize("typo", ["biling", "Bug", "bgu", "bill", "bug ", "1", "bag", "bugs"])
def test_a_typo_is_refused_also_after_a_checkpoint(typo, tmp_path):
    classes = ["billing", "bug", 1]
    pool, stream = aal.pool_learner(TEXTS, classes), aal.stream_learner(classes=classes)
    stream.tell(TEXTS[1], "bug")
    for learner, asked in ((pool, pool.ask()), (stream, TEXTS[0])):
        learner.checkpoint(tmp_path / "c")
        with pytest.raises(aal.AalError, match="Did you mean"):
            (learner := aal.resume(tmp_path / "c")).tell(asked, typo)
        assert learner.classes == classes
        learner.add_class(typo)
        learner.tell(asked, typo)
        assert learner.predict_proba(TEXTS[:1]).shape == (1, 4)


@pytest.mark.parametrize(
    "held",
    [
        pa.array,
        lambda values: pa.chunked_array([values]),
        lambda values: pa.table({"text": values}),
        lambda values: pd.Series(values, dtype=pd.ArrowDtype(pa.string())),
        lambda values: pd.DataFrame({"text": values}, dtype="string[pyarrow]"),
    ],
)
def test_pyarrow_strings_are_strings(held):
    learner = aal.pool_learner(held([*TEXTS, None]), labels=held([*LABELS, None]))
    assert (learner.log.items.values, learner.labels) == ([*TEXTS, ""], [*LABELS, None])
    assert learner.predict(held(TEXTS)) == learner.predict(TEXTS)


@pytest.mark.parametrize("early", [{}, {"amount": None}])
def test_a_stream_learns_from_a_key_that_comes_after_its_warm_up(early, tmp_path):
    rows = orders(260)[0]
    labels = ["high" if row["amount"] > 50 else "low" for row in rows]
    stream = aal.stream_learner(["stream.warm_up=16"])
    for place, (row, label) in enumerate(zip(rows[:160], labels, strict=False)):
        stream.tell({"land": row["land"], "label": label} | (early if place < 30 else {"amount": row["amount"]}), label)
        if place == 35:
            stream.checkpoint(tmp_path / "c")
            stream = aal.resume(tmp_path / "c")
    assert stream.columns == ("land", "amount") and accuracy(stream, rows[160:], labels[160:]) > 0.85
