import numpy as np
import pytest

import aal
from aal import AalError

STRATEGIES = ["feedback", "low_likelihood", "qbc_entropy", "minimal_variance", "low_lik_qbc", "stream_random"]
LABELS = np.random.default_rng(0).integers(3, size=3_000)
ROWS = np.random.default_rng(1).normal(size=(3_000, 4)) + LABELS[:, None]


def learner(strategy, *overrides, rate=0.05):
    model = ["model.estimator.n_estimators=5"] if strategy == "stream_recommended" else []
    return aal.stream_learner([f"strategy={strategy}", *model, *overrides], rate=rate, seed=0)


def asked_by(stream, rows=ROWS):
    asked = []
    for place, row in enumerate(rows):
        if stream.wants(row):
            stream.tell(row, LABELS[place])
            asked.append(place)
    return asked


@pytest.mark.parametrize("strategy", [*STRATEGIES, "stream_recommended"])
def test_keeps_to_its_rate_and_scanning_decides_as_row_by_row_does(strategy):
    stream, place, scanned = learner(strategy), 0, []
    while place < len(ROWS):
        looked_at, wanted = stream.scan(ROWS[place:])
        place += looked_at
        if wanted:
            stream.tell(ROWS[place - 1], LABELS[place - 1])
            scanned.append(place - 1)
    assert scanned == asked_by(learner(strategy))
    assert 135 <= len(scanned) <= 165


def test_a_decision_does_not_depend_on_later_rows():
    changed = np.concatenate([ROWS[:200], 1_000 * ROWS[200:400]])
    first, second = (asked_by(learner("feedback", rate=0.2), rows) for rows in (ROWS[:400], changed))
    assert [place for place in first if place < 200] == [place for place in second if place < 200]


def test_stops_at_its_budget():
    assert len(asked_by(learner("low_likelihood", "budget=17", rate=None))) == 17


def test_what_it_holds_does_not_grow():
    import pickle

    stream, sizes = learner("feedback", "stream.memory=20", "stream.warm_up=50"), []
    for _ in range(2):
        asked_by(stream)
        held = {name: value for name, value in vars(stream).items() if name != "manager"}
        sizes.append(len(pickle.dumps(held)) + len(stream.manager._ranked))
    assert sizes[1] <= sizes[0] + 16


@pytest.mark.parametrize("strategy", [*STRATEGIES, "stream_recommended"])
def test_awkward_values_give_finite_scores(strategy):
    stream = learner(strategy, rate=0.5)
    rows = np.column_stack([ROWS[:80], np.ones(80)])
    rows[::7, 0], rows[40, 1], rows[50] = np.nan, 1e300, np.nan
    asked_by(stream, rows)
    stream.tell([1, None, 2, 3, 1], "rare")
    assert np.isfinite(stream.strategy.scores(stream.features.transform(rows))).all()
    assert stream.predict_proba(rows).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    "row, message", [([1, 2, 3], "3 values, but 4"), ([1, "two", 3, 4], "'two' in column 1"), ("1234", "sequence")]
)
def test_a_bad_row_is_named_and_changes_nothing(row, message):
    spoiled, clean = learner("feedback"), learner("feedback")
    for stream in (spoiled, clean):
        asked_by(stream, ROWS[:100])
    for call in (spoiled.wants, lambda row: spoiled.tell(row, "new")):
        with pytest.raises(AalError, match=message):
            call(row)
    assert (asked_by(spoiled, ROWS[:500]), spoiled.classes) == (asked_by(clean, ROWS[:500]), clean.classes)
