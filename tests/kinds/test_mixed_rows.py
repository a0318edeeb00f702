"""Rows of numbers, categories, dates and text."""

import logging
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

import aal
from aal.cli.main import main
from aal.features.fields import Fields
from aal.io.extract import Wanted, labelled_items
from aal.io.read import read_table
from aal.io.roles import date_in, puts_day_first
from aal.io.source import File
from tests.helpers import accuracy, orders, simulate, write_csv

ROWS, LABELS = orders(400)


def read(tmp_path, rows, **wanted):
    return labelled_items(read_table(write_csv(tmp_path / "in.csv", rows)), Wanted(**wanted))


def as_table(rows, labels=None):
    extra = [[label] for label in labels] if labels else [[]] * len(rows)
    return [
        [*rows[0], *["label"] * bool(labels)],
        *([*row.values(), *more] for row, more in zip(rows, extra, strict=True)),
    ]


@pytest.fixture(scope="module")
def learner():
    return aal.pool_learner(pd.DataFrame(ROWS[:200]), labels=LABELS[:200])


def test_every_kind_of_column_is_learned_from(learner):
    assert accuracy(learner, ROWS[200:], LABELS[200:]) > 0.87
    plain = {"land": "NL", "amount": 20, "placed": "15/03/2023", "note": "a glad customer"}
    changes = [{}, {"land": "DE"}, {"amount": 90}, {"placed": "15/10/2024"}, {"note": "a cross customer"}]
    chances = learner.predict_proba([plain | change for change in changes])[:, learner.classes.index("check")]
    assert (chances[1:] > 3 * chances[0]).all()


def test_a_saved_model_takes_gaps_new_categories_and_columns_in_any_order_from_frames_and_files(learner, tmp_path):
    learner.save(tmp_path / "m.aal")
    odd = [*ROWS[200:205], {"land": "FR", "amount": None, "placed": None, "note": None}]
    frame = pd.DataFrame(odd).iloc[:, ::-1].assign(other=1)
    expected = learner.predict_proba(odd)
    assert np.isfinite(expected).all()
    assert aal.load_model(tmp_path / "m.aal").predict_proba(frame) == pytest.approx(expected)
    frame.rename(columns=str.upper).to_csv(tmp_path / "new.csv", sep=";", decimal=",", index=False)
    assert (
        main(["predict", *(str(tmp_path / name) for name in ("m.aal", "new.csv")), "--out", str(tmp_path / "o.csv")])
        == 0
    )
    found = pd.read_csv(tmp_path / "o.csv", sep=";", decimal=",")["aal_confidence"].tolist()
    assert found == pytest.approx(expected.max(axis=1), abs=1e-5)


def test_a_wrong_column_is_named(learner):
    with pytest.raises(aal.AalError, match="lacks the column 'note'"):
        learner.predict(pd.DataFrame(ROWS[:2]).drop(columns="note"))
    with pytest.raises(aal.AalError, match="'amount' takes a number"):
        learner.predict([ROWS[0] | {"amount": "lots"}])


def test_a_frames_own_types_are_kept_through_a_checkpoint(tmp_path):
    frame = pd.DataFrame(
        {
            "code": pd.Categorical([1, 2, None, 1]),
            "count": pd.array([1, None, 3, 4], "Int64"),
            "new": [True, False, True, False],
            "seen": pd.to_datetime(["2024-01-05 10:00", None, "2024-03-01 00:00", "2024-04-01 00:00"], utc=True),
        }
    )
    learner = aal.pool_learner(frame, labels=["a", "b", None, None])
    assert [column["role"] for column in learner.pool.features.columns.values()] == [
        "category",
        "number",
        "number",
        "date",
    ]
    assert learner.pool.query(1).text == "code: 2\ncount: (missing)\nnew: False\nseen: (missing)"
    learner.checkpoint(tmp_path / "c.aal")
    assert aal.resume(tmp_path / "c.aal").ask() == learner.ask()


@pytest.mark.parametrize(
    "cells, second",
    [
        (["2024-01-13", "2024-02-03"], datetime(2024, 2, 3)),
        (["13/01/2024", "03/02/2024"], datetime(2024, 2, 3)),
        (["01/13/2024", "02/03/2024 2:30 PM"], datetime(2024, 2, 3, 14, 30)),
        (["01.01.2024", "03.02.2024"], datetime(2024, 2, 3)),
        (["13/01/2024", "2024/02/03"], datetime(2024, 2, 3)),
        (["13 Jan 2024", "February 3, 2024"], datetime(2024, 2, 3)),
    ],
)
def test_a_date_is_read_as_its_column_is_written(cells, second):
    assert date_in(cells[1], puts_day_first(cells)) == second
    (fields := Fields()).fit([{"day": cell} for cell in cells])
    assert fields.columns["day"]["role"] == "date"


def test_the_reader_uses_word_columns_and_says_what_it_leaves_out(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    rows = [[f"R{n}", 500 + n, "NL" if n % 3 else "NA", n % 2 == 0, "" if n == 4 else f"{n},5"] for n in range(12)]
    found = read(tmp_path, [["ref", "OrderId", "land", "is_new", "amount"], *rows], classes=["pass", "fail"])
    assert found.items.values[3:5] == [
        {"land": None, "is_new": 0, "amount": 3.5},
        {"land": "NL", "is_new": 1, "amount": None},
    ]
    assert "numbers in 'is_new', 'amount'; categories in 'land'" in caplog.text
    assert "Not learned from: 'ref', 'OrderId'" in caplog.text


def test_named_columns_are_all_used(tmp_path):
    path = str(write_csv(tmp_path / "in.csv", as_table(ROWS[:30], LABELS[:30])))
    assert File(path, text="note", numeric=["amount"]).load().items[0].keys() == {"note", "amount"}
    assert [File(path, use=use).load().kind for use in (["note"], ["amount"], ["land"])] == ["text", "table", "mixed"]


@pytest.mark.parametrize(
    "name, values, used",
    [("label", [0, 1], ("x",)), ("died", [0, 1], ("x",)), ("class", ["a", "b"], ("x",)), ("y", range(20), ("x", "y"))],
)
def test_with_label_none_a_column_of_labels_is_neither_shown_nor_learned(tmp_path, name, values, used):
    rows = [["x", name], *([n / 7, values[n % len(values)]] for n in range(20))]
    found = read(tmp_path, rows, label="none", classes=["0", "1"])
    assert (found.items.columns, set(found.labels)) == (used, {None})


def test_a_stream_takes_them_too():
    stream = aal.stream_learner(["model=l2_logistic"], rate=0.3)
    for row, label in zip(ROWS[:300], LABELS, strict=False):
        if stream.wants(row):
            stream.tell(row, label)
    assert accuracy(stream, pd.DataFrame(ROWS[300:]), LABELS[300:]) > 0.8


@pytest.mark.parametrize(
    "setting, remedy", [("strategy=dynamic_unc", "strategy=uncertainty"), ("features=pretrained", "features=fields")]
)
def test_a_senseless_pairing_names_a_good_one(setting, remedy):
    with pytest.raises(aal.AalError, match=remedy):
        aal.pool_learner(ROWS[:9], overrides=[setting])


def test_titanic_needs_no_preparation(real_data, tmp_path):
    data = "dataset=file", f"dataset.path={real_data('titanic.csv')}", "dataset.label=Survived"
    final = simulate(tmp_path, *data, "strategy=recommended", "budget=100", "batch_size=4", "trials=3")["final"]
    assert np.mean(final["accuracy"]) >= 0.77
    assert len(aal.load_model(tmp_path / "model.aal").predict(pd.read_csv(real_data("titanic.csv")))) == 891
