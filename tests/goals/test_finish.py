import re
from itertools import cycle

import numpy as np
import pytest

import aal
from aal.annotations.comparisons import Comparisons
from aal.annotations.event_log import EventLog
from aal.annotations.events import Reviewed, Taught
from aal.goals.audit import Audit, OpenRows
from aal.goals.finish_plan import Plan
from aal.items.kinds import item_set
from tests.helpers import TOPICS, simulate, topical

TEXTS, LABELS = topical(700)


def finisher(*overrides, count=700):
    return aal.pool_learner(TEXTS[:count], TOPICS, overrides=["goal=finish", "batch_size=10", *overrides])


def work(learner, labels, until=lambda learner: learner.done):
    while not until(learner) and (query := learner.ask()):
        learner.tell(query, labels[query.item])
    return learner.standing()


def is_checking(learner):
    return "Random checks" in learner.standing().counts


def error(learner, labels):
    return np.mean(np.array(learner.completed_labels()) != labels)


def test_it_finishes_within_the_bound_and_later_answers_keep_it(tmp_path):
    learner = finisher()
    work(learner, LABELS, is_checking)
    estimate = len(learner.log.answered) + learner.standing().figures["answers_needed"]
    learner.checkpoint(tmp_path / "half.ckpt")
    standing = work(learner, LABELS)
    assert error(learner, LABELS) <= standing.figures["error_at_most"] <= 0.05
    assert 0.6 * estimate < len(learner.log.answered) < min(1.5 * estimate, 350)
    assert standing.message.endswith("You can stop.")
    assert work(aal.resume(tmp_path / "half.ckpt"), LABELS) == standing
    for _ in range(30):
        learner.tell(query := learner.ask(), LABELS[query.item])
        assert learner.done


def test_the_checks_catch_a_model_that_is_sure_and_wrong():
    """Once the checks begin, the person turns out to see one class otherwise."""
    learner = finisher()
    work(learner, LABELS, is_checking)
    labels = [known or label.replace("ant", "bee") for known, label in zip(learner.labels, LABELS, strict=True)]
    assert error(learner, labels) > 0.15
    assert work(learner, labels).done
    assert error(learner, labels) <= 0.05
    assert any("surprise" in review.findings for review in learner.log.reviews)


def test_labels_that_cannot_be_learned_are_said_early_to_take_the_whole_file():
    learner, labels = finisher(count=250), np.random.default_rng(0).choice(TOPICS, 250).tolist()
    standing = work(learner, labels, lambda learner: len(learner.log.answered) == 60)
    assert "nearly every row" in standing.warnings[0]


def test_cant_tell_counts_as_wrong():
    learner, labels = finisher(count=60), [None if item % 6 == 0 else label for item, label in enumerate(LABELS)]
    standing = work(learner, labels)
    assert not standing.done
    assert "out of reach" in standing.warnings[0]


def test_a_simulation_ends_at_the_stop(tmp_path):
    final = simulate(tmp_path, "goal=finish", "dataset=digits", "limit=500", "batch_size=20")["final"]
    assert final["answers_at_stop"] == final["queries"] < [400]
    assert 1 - final["file_accuracy"][0] <= final["error_at_most"][0] <= 0.05


def test_it_says_its_stage_why_it_went_back_and_no_bound_that_says_nothing():
    learner = finisher()
    assert learner.standing().figures["stage"] == "teach"
    first = work(learner, LABELS, is_checking)
    assert first.figures["stage"] == "check" and "model's wrong labels" not in first.message
    labels = [known or label.replace("ant", "bee") for known, label in zip(learner.labels, LABELS, strict=True)]
    back = work(learner, labels, lambda learner: not is_checking(learner))
    assert f"of {back.counts['Checks of earlier attempts']} checks found a mistake" in back.message
    assert back.figures["stage"] == "teach"


def test_cant_tell_comes_back_before_the_end():
    learner, shown = finisher(count=300), set()
    while not learner.done:
        query = learner.ask()
        learner.tell(query, None if query.item % 7 == 0 and query.item not in shown else LABELS[query.item])
        shown.add(query.item)
    assert {item for item, label in enumerate(learner.labels) if label} == shown and len(shown) < 280


@pytest.mark.parametrize("people", [["ana", "guesser", "ben"], ["guesser", "guesser", "ana", "ben"]])
def test_a_guesser_is_found_with_no_overlap_asked_for_and_their_labels_are_asked_again(people):
    """By luck, one may stay unnamed. Then someone else has seen every item that they answered."""
    named = 0
    for seed in range(2):
        learner, rng = finisher(f"seed={seed}", count=300), np.random.default_rng(0)
        for name in cycle(people):
            if learner.done:
                break
            if query := learner.ask(annotator=name):
                label = str(rng.choice(TOPICS)) if name == "guesser" else LABELS[query.item]
                learner.tell(query, label, annotator=name)
        assert all(label in (None, truth) for label, truth in zip(learner.labels, LABELS, strict=False))
        assert error(learner, LABELS[:300]) <= 0.05 and not Comparisons(learner.log.labels).lone["guesser"]
        named += "“guesser”" in "".join(learner.standing().warnings)
    assert named


def test_two_people_who_agree_only_by_chance_get_no_claim_until_someone_decides():
    learner, rng = finisher(count=150), np.random.default_rng(0)
    for name in ["ana", "guesser"] * 150:
        if query := learner.ask(annotator=name):
            learner.tell(query, str(rng.choice(TOPICS)) if name == "guesser" else LABELS[query.item], annotator=name)
    assert None not in learner.labels and not learner.done and "in Review" in learner.standing().warnings[0]
    for item in list(learner.log.labels.votes.disputed)[:10]:
        learner.correct(item, LABELS[item])
    while not learner.done:
        learner.tell(query := learner.ask(annotator="ana"), LABELS[query.item], annotator="ana")
    assert error(learner, LABELS[:150]) <= 0.05


def test_it_ends_when_each_item_can_only_be_answered_by_one_person():
    learner = finisher(count=120)
    while not learner.done:
        learner.tell(query := learner.ask(), LABELS[query.item], annotator=["ana", "ben"][query.item % 2])
    assert error(learner, LABELS[:120]) <= 0.05


def test_checks_that_will_not_get_there_give_way_to_doubtful_rows_and_still_count(tmp_path, monkeypatch):
    """The checks begin too early. One row in eight says nothing, and the model knows which."""
    texts = [text if item % 8 else re.sub(r"\b[a-d]\w+", "", text) for item, text in enumerate(TEXTS)]
    learner = aal.pool_learner(texts, TOPICS, ["goal=finish", "batch_size=10"])
    with monkeypatch.context() as patch:
        patch.setattr("aal.goals.finish.cheapest", lambda *_: Plan(0, 600))
        work(learner, LABELS, is_checking)
    monkeypatch.setattr("aal.goals.finish.FAR_OFF", 20)  # Or so few checks would rather be given up.
    back = work(learner, LABELS, lambda learner: learner.standing().figures["stage"] != "check")
    assert "The checks still count" in back.message and 0 < back.counts["Random checks"] <= 50
    learner.checkpoint(tmp_path / "back.ckpt")
    end = work(learner, LABELS)
    assert sum("rows" in review.findings for review in learner.log.reviews) == 1
    assert error(learner, LABELS) <= end.figures["error_at_most"] <= 0.05 and len(learner.log.answered) < 350
    assert work(aal.resume(tmp_path / "back.ckpt"), LABELS) == end


def test_the_bound_holds_when_rows_are_set_aside_by_what_the_checks_found():
    """Mistakes cluster, and each one that is found has its neighbours answered, which is as adaptive as it gets."""
    rng, texts, failures = np.random.default_rng(0), [f"row {number}" for number in range(300)], 0
    is_wrong = np.arange(300) // 5 % 4 == 0
    for _ in range(150):
        log, weights = EventLog(item_set(texts)), rng.choice([1.0, 2.0], 300)
        log.scheme.add("right")
        log.scheme.add("wrong")
        rows = np.argsort(rng.exponential(1 / weights))
        frozen = {"rows": rows.tolist(), "targets": [0] * 300, "weights": weights[rows].tolist()}
        log.record(Reviewed("finish", 0, frozen))
        for place, row in enumerate(rows[:100].tolist()):
            if log.labels.is_untouched(row):
                log.record(Taught(row, "wrong" if is_wrong[row] else "right"))
                near = [it for it in range(place + 1, 300) if is_wrong[row] and abs(rows[it] - row) <= 1]
                log.record(Reviewed("finish", 0, {"aside": near, "reached": place + 1}))
                for other in rows[near].tolist():
                    log.record(Taught(other, "wrong" if is_wrong[other] else "right"))
        audit = Audit(log, log.reviews[0], log.reviews[1:], 0.3, OpenRows.of(log))
        left = (is_wrong & ~log.labels.is_complete).sum()
        failures += audit.most_wrong < left
        assert audit.most_wrong < left + 60
    assert 0 < failures <= 0.3 * 150
