import numpy as np
import pytest

import aal
from aal.cli.report import run as report
from aal.errors import AalError
from tests.helpers import read_csv, simulate, topical, write_csv

TEXTS, TOPICS = topical(400, shares=(0.15, 0.25, 0.3, 0.3), named=False)
LABELS = ["include" if topic == "ant" else "exclude" for topic in TOPICS]


def finder(*overrides, items=TEXTS):
    return aal.pool_learner(items, ["include", "exclude"], overrides=["goal=find", "goal.label=include", *overrides])


def read(learner, count, labels=LABELS):
    queries = []
    while len(queries) < count and not learner.done:
        queries.append(query := learner.ask())
        learner.tell(query, labels[query.item])
    return queries


def hits_among(queries):
    return sum(LABELS[query.item] == "include" for query in queries)


def test_it_stops_with_the_hits_found_and_much_unread():
    learner = finder()
    queries = read(learner, 400)
    assert hits_among(queries) >= 0.95 * LABELS.count("include")
    assert len(queries) < 330
    assert {query.view for query in queries} == {"whole"}
    standing = learner.standing()
    assert standing.message.endswith("found, with 95% confidence. You can stop.")
    records, *parts = standing.counts.values()
    assert records == sum(parts) == 400
    assert learner.ask() is not None


def test_done_agrees_with_the_standing_and_with_the_test_after_every_answer():
    learner, verdicts = finder(), set()
    for _ in range(330):
        learner.tell(query := learner.ask(), LABELS[query.item])
        reading = learner.goal.reading(learner.log)
        passes = reading.found > 0 and reading.rules_out(reading.too_many(0.95), 0.05)
        verdicts.add((learner.done, learner.standing().done, passes or (True,) * 3 in verdicts))
    assert verdicts == {(False,) * 3, (True,) * 3}


def test_it_starts_from_a_description_or_from_known_hits():
    described, taught = finder(), finder()
    described.describe({"include": " ".join(word for word in TEXTS[TOPICS.index("ant")].split() if "ant" in word)})
    for item in np.flatnonzero(np.array(TOPICS) == "ant")[:4]:
        taught.teach(item, "include")
    assert hits_among(described.ask_many(10)) >= 7
    assert hits_among(taught.ask_many(10)) >= 5
    assert hits_among(finder().ask_many(10)) <= 4
    assert taught.standing().figures["read"] == 0


def test_a_title_that_does_not_tell_brings_the_whole_record():
    learner = finder("goal.title_first=true", items=[f"A title {n}\n\n{text}" for n, text in enumerate(TEXTS[:30])])
    learner.tell(title := learner.ask(), None)
    assert title.text == f"A title {title.item}"
    assert learner.standing().figures["read"] == 0
    learner.tell(whole := learner.ask(), None)
    assert (whole.item, whole.view) == (title.item, "whole")
    assert learner.ask().item != title.item
    assert learner.standing().counts["Undecided"] == 1


def test_with_few_hits_it_says_early_that_nearly_all_must_be_read_and_with_none_it_claims_nothing():
    learner, labels = finder(items=TEXTS[:60]), ["exclude"] * 60
    read(learner, 58, labels)
    assert not learner.done
    learner.correct(learner.labels.index("exclude"), "include")
    learner.correct(next(item for item, label in enumerate(learner.labels) if label == "include"), "exclude")
    assert "nothing can be said" in learner.standing().message
    other = finder()
    other.teach(LABELS.index("include"), "include")
    assert "reading 95% of the items" in other.standing().warnings[0]


def test_it_ranks_the_rows_of_a_table():
    rng = np.random.default_rng(0)
    rows, is_fault = rng.normal(size=(300, 4)), np.arange(300) % 10 == 0
    rows[is_fault] += 3
    learner = aal.pool_learner(rows, [0, 1], overrides=["goal=find", "goal.label=1", "batch_size=5"])
    assert sum(is_fault[query.item] for query in read(learner, 70, is_fault.astype(int).tolist())) >= 27


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (["goal=find"], "goal.label=include"),
        (["goal=find", "goal.label=Include"], "not one of the classes"),
        (["goal=find", "goal.label=include", "goal.recall=95"], "goal.recall"),
        (["goal=finish", "goal.confidence=1"], "goal.confidence"),
    ],
)
def test_a_mistake_is_named(overrides, cause):
    with pytest.raises(AalError, match=cause):
        aal.pool_learner(TEXTS[:20], ["include", "exclude"], overrides=overrides)


def test_a_simulation_reports_the_loss_and_the_stop(tmp_path):
    path = write_csv(tmp_path / "review.csv", [("text", "label"), *zip(TEXTS[:200], LABELS, strict=False)])
    overrides = ["dataset=file", f"dataset.path={path}", "goal=find", "goal.label=include"]
    ranked = simulate(tmp_path / "runs" / "0", *overrides)["final"]
    random = simulate(tmp_path / "runs" / "1", *overrides, "goal.ranking=random", plots=True)["final"]
    assert ranked["loss"][0] < 0.15 < 0.35 < random["loss"][0]
    is_hit = np.array([row["answer"] == "include" for row in read_csv(tmp_path / "runs" / "0" / "queries.csv")])
    found = (1 + is_hit.cumsum()) / LABELS[:200].count("include")
    assert ranked["share_read_at_95"] == [pytest.approx((np.argmax(found >= 0.95) + 1) / 198)]
    assert ranked["recall_at_stop"] == [pytest.approx(found[round(198 * ranked["share_read_at_stop"][0]) - 1])]
    report([str(tmp_path / "runs"), "--out", str(tmp_path / "report")])
    assert "Recall at stop" in (tmp_path / "report" / "report.md").read_text()
