"""Several annotators, and the labels that are likeliest to be wrong."""

import krippendorff
import numpy as np
import pandas as pd
import pytest

import aal
from aal.annotations.merging import merge
from tests.helpers import demo

TEXTS, LABELS = demo(300)


def voted(votes):
    learner = aal.pool_learner(np.arange(max(item for item, _, _ in votes) + 1.0)[:, None])
    for item, annotator, label in votes:
        learner.teach(item, label, annotator=annotator)
    return learner


def test_alpha_is_that_of_an_independent_library_on_real_votes(real_data):
    frame = pd.read_csv(real_data("convabuse-votes.csv")).drop_duplicates(["item", "annotator"], keep="last")
    counts = pd.crosstab(frame["item"], frame["label"]).to_numpy()
    expected = krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")
    assert voted(list(frame.itertuples(index=False))).agreement() == pytest.approx(expected)


def test_a_guesser_is_found_and_merging_beats_the_majority():
    rng, rights = np.random.default_rng(0), {"ana": 0.85, "ben": 0.85, "chloe": 0.85, "guesser": 0.25}
    truth = rng.integers(4, size=600)
    given = np.array(
        [np.where(rng.random(600) < it, truth, (truth + rng.integers(1, 4, 600)) % 4) for it in rights.values()]
    )
    learner = voted(
        [(item, name, int(label)) for name, row in zip(rights, given, strict=True) for item, label in enumerate(row)]
    )
    majority = [(np.bincount(votes, minlength=4) + rng.random(4) / 2).argmax() for votes in given.T]
    assert np.mean(learner.labels == truth) > np.mean(majority == truth) + 0.02
    found = {name: it.accuracy for name, it in learner.log.labels.votes.merged.annotators.items()}
    assert found == pytest.approx(rights, abs=0.05)


def test_a_habit_is_learned_so_that_a_vote_for_the_usual_answer_counts_for_little():
    votes = {item: {"ana": "ab"[item % 2], "ben": "ab"[item % 2], "lazy": "a"} for item in range(100)}
    merged = merge(votes | {100: {"ana": "b", "lazy": "a"}}, {})
    assert merged.labels[100] == "b" and merged.annotators["lazy"].skill == pytest.approx(0, abs=0.02)


def test_a_tie_goes_to_the_later_vote_and_a_decision_stands_and_outlives_a_checkpoint(tmp_path):
    learner = voted([(0, "ana", "a"), (0, "ben", "b"), (1, "ana", "a"), (1, "ana", "b"), (2, "ana", "a")])
    assert (learner.labels, learner.agreement()) == (["b", "b", "a"], 0)
    learner.correct(0, "a")
    for name in ("chloe", "dev"):
        learner.teach(0, "b", annotator=name)
    learner.checkpoint(tmp_path / "c")
    assert learner.labels == aal.resume(tmp_path / "c").labels == ["a", "b", "a"]
    assert voted([(0, "ana", "a")]).agreement() is None


def test_several_annotators_answer_one_question_once_each():
    learner = aal.pool_learner(TEXTS[:20])
    query = learner.ask()
    for name, label in (("ana", "bug"), ("ben", "bug"), (3, "billing")):
        learner.tell(query, label, annotator=name)
    with pytest.raises(aal.AalError, match="not waiting"):
        learner.tell(query, "billing", annotator="ana")
    assert learner.labels[query.item] == "bug" and not learner.log.open


def test_suspects_are_the_planted_mistakes_and_a_corrected_one_is_none():
    learner, wrong = aal.pool_learner(TEXTS), list(range(0, 300, 20))
    assert learner.suspects(5) == []
    for item, label in enumerate(LABELS):
        learner.teach(item, min({"bug", "billing"} - {label}) if item in wrong else label)
    first, *rest = learner.suspects(15)
    assert len({first, *rest} & set(wrong)) >= 12
    learner.correct(first, learner.labels[first])
    assert learner.suspects(14) == rest
