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


def test_it_goes_through_its_stages_and_the_promised_number_of_checks_is_exact():
    learner, stages, promised = finder(), [], set()
    while not learner.done:
        figures = learner.standing().figures
        stages.append(figures["stage"])
        assert not learner.standing().done and figures["recall_at_least"] < 0.95
        promised = {len(stages) - 1 + figures["still_to_read"], *(promised if figures["stage"] == "check" else ())}
        read(learner, 1)
    assert (stages[0], stages[-1], learner.standing().figures["stage"]) == ("search", "check", "done")
    assert promised == {len(stages)}


@pytest.mark.parametrize("unasked", [False, True])
def test_the_claim_is_withdrawn_while_further_hits_come(unasked):
    read(learner := finder(), 400)
    for _ in range(15):
        if unasked:
            learner.teach(learner.labels.index(None), "include")
        else:
            learner.tell(learner.ask(), "include")
        assert not learner.done and "You can stop" not in learner.standing().message


@pytest.mark.parametrize("looks", [1, 2])
def test_cant_tell_counts_as_missed_and_comes_back(looks):
    """A fifth of the hits get "can't tell", at the first look or at every look."""
    learner, hard, shown = finder(), np.flatnonzero(np.array(LABELS) == "include")[::5].tolist(), []
    while not learner.done and (query := learner.ask()):
        shown.append(query.item)
        learner.tell(query, None if query.item in hard and shown.count(query.item) <= looks else LABELS[query.item])
    standing, recall = learner.standing(), learner.labels.count("include") / LABELS.count("include")
    assert {shown.count(item) for item in hard if item in shown} == {2}
    assert standing.figures["recall_at_least"] <= recall
    assert (standing.done, "out of reach" in standing.message) == (looks == 1, looks == 2)


def test_hits_that_look_like_misses_are_not_claimed_away():
    labels = ["include" if topic == "ant" or item % 20 == 0 else "exclude" for item, topic in enumerate(TOPICS)]
    read(learner := finder(), 400, labels)
    assert learner.labels.count("include") >= 0.95 * labels.count("include")


def test_a_check_that_someone_leaves_open_goes_to_another():
    learner = finder()
    while learner.standing().figures["stage"] != "check":
        read(learner, 1)
    left = learner.ask(annotator="gone")
    assert left.item in [query.item for query in read(learner, 400)] and learner.standing().counts["Not read"] > 50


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
