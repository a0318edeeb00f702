"""Several tags an item, in Python and in a simulation."""

import krippendorff
import numpy as np
import pytest
import torch
from sklearn import metrics

import aal
from aal.annotations.events import ClassDeleted, ClassRenamed, Labelled, Reverted
from aal.experiment.metrics import score
from aal.experiment.session import Predictions
from aal.goals.quality import checks_of
from aal.models.calibration import Thresholds
from aal.records import Tags
from tests.helpers import TOPICS, answer_all, orders, simulate, tagged, write_csv

TEXTS, TAGS = tagged(500)


def learner_on(count, classes=TOPICS, overrides=(), **options):
    return aal.pool_learner(TEXTS[:count], classes, overrides, multi_label=True, **options)


def as_table(lists):
    return np.array([[topic in own for topic in TOPICS] for own in lists])


def f1(model, topics=slice(None)):
    return metrics.f1_score(*(as_table(it)[:, topics].ravel() for it in (TAGS[300:], model.predict(TEXTS[300:]))))


def test_it_learns_each_tag_and_is_saved_and_resumed(tmp_path):
    learner = learner_on(300)
    answer_all(learner, TAGS, 40)
    assert f1(learner) > 0.9
    learner.save(tmp_path / "m.aal")
    assert aal.load_model(tmp_path / "m.aal").predict(TEXTS) == learner.predict(TEXTS)
    learner.checkpoint(tmp_path / "c.aal")
    resumed = aal.resume(tmp_path / "c.aal")
    assert (resumed.labels, resumed.ask()) == (learner.labels, learner.ask())


def test_none_applies_is_an_answer_and_cant_tell_is_not():
    learner = learner_on(9)
    first, second, third = learner.ask_many(3)
    learner.tell(first, [])
    learner.tell(second, None)
    assert (learner.labels[first.item], learner.labels[second.item]) == ([], None)
    with pytest.raises(aal.AalError, match="a label is a list"):
        learner.tell(third, "ant")


def test_a_later_tag_is_unknown_on_earlier_answers_and_so_is_learned_from_few():
    learner = learner_on(
        300, TOPICS[:3], labels=[[it for it in own if it != "dog"] for own in TAGS[:250]] + [None] * 50
    )
    learner.add_class("dog")
    for item in range(250, 280):
        learner.teach(item, TAGS[item])
    assert "dog" not in learner.log.labels.label_of(0).mentioned
    assert f1(learner, 3) > 0.85


def test_a_snippet_is_weak_evidence_that_a_tag_is_absent():
    def chances(overrides):
        learner = learner_on(
            200, overrides=["model=kernel", "features=lsa", *overrides], labels=TAGS[:30] + [None] * 170
        )
        for query in learner.ask_many(60):
            learner.tell(query, [])
        return learner.predict_proba(TEXTS[300:])[as_table(TAGS[300:])].mean()

    assert chances(["strategy=static_const", "strategy.k=2"]) > 1.3 * chances(["strategy=random"])


def test_each_threshold_is_near_the_one_with_the_best_f1():
    rng = np.random.default_rng(0)
    chances = rng.beta([0.1, 0.5, 2], [3, 2, 1], (20_000, 3))
    has_it = np.repeat([True, False], len(chances))
    (thresholds := Thresholds()).fit(torch.tensor(chances))
    for own, threshold in zip(chances.T, thresholds.cuts.tolist(), strict=True):
        both, weights = np.tile(own, 2), np.append(own, 1 - own)  # Each item counts on both sides, by its chance.
        precision, recall, _ = metrics.precision_recall_curve(has_it, both, sample_weight=weights)
        best = (2 * precision * recall / (precision + recall + 1e-9)).max()
        assert metrics.f1_score(has_it, both > threshold, sample_weight=weights) == pytest.approx(best, abs=1e-3)


def test_scores_and_estimates_are_scikit_learns():
    rng = np.random.default_rng(0)
    chances, thresholds = rng.random((50, 4)), np.array([0.3, 0.5, 0.6, 0.9])
    truth, predicted = rng.random((50, 4)) < chances, chances > thresholds
    found = score(Predictions(chances, truth, thresholds))
    for mean in ("micro", "macro"):
        assert found[f"{mean}_f1"] == pytest.approx(metrics.f1_score(truth, predicted, average=mean))
    assert (found["auc"], found["accuracy"]) == pytest.approx(
        (metrics.roc_auc_score(truth, chances), metrics.accuracy_score(truth, predicted))
    )
    checks = checks_of(truth.astype(int), predicted, np.ones(50))
    assert checks.accuracy().value == pytest.approx(found["micro_f1"])
    assert checks.recall(2).value == pytest.approx(metrics.recall_score(truth[:, 2], predicted[:, 2]))


def test_votes_are_merged_tag_by_tag():
    learner, rng = learner_on(30), np.random.default_rng(0)
    votes = {name: as_table(TAGS[:30]) for name in "abc"}
    for item, tag in np.ndindex(30, 4):  # On each item, another person errs on each of three tags.
        if tag < 3 and rng.random() < 0.4:
            votes["abc"[tag - item % 3]][item, tag] ^= True
    for name, table in votes.items():
        for item, row in enumerate(table):
            learner.teach(item, np.array(TOPICS)[row], annotator=name)
    assert learner.labels == TAGS[:30]
    cells = np.array([table.ravel() for table in votes.values()], int)
    assert learner.agreement() == pytest.approx(krippendorff.alpha(cells, level_of_measurement="nominal"))


@pytest.mark.parametrize(
    "change, expected",
    [
        (ClassRenamed("a", "z"), [["z", "c"], ["b"], [], ["c"]]),
        (ClassRenamed("a", "b"), [["b", "c"], ["b"], [], ["c"]]),
        (ClassDeleted("a", []), [["c"], ["b"], [], ["c"]]),
    ],
)
def test_a_change_to_one_tag_leaves_the_others_and_can_be_undone(change, expected):
    learner = learner_on(4, list("abc"), labels=[["a", "c"], ["a", "b"], ["a"], ["c"]])
    learner.record(Labelled([1, 2], Tags.among([], ["a"])), "reviewer")
    before = learner.log.labels.of_each_item()
    learner.record(change)
    assert learner.labels == expected and learner.log.labels.is_complete.all()
    learner.record(Reverted(learner.log.entries[-1].id))
    assert (learner.log.labels.of_each_item(), learner.classes) == (before, list("abc"))


def test_wrong_tags_are_the_first_suspects():
    labels = [sorted({*own} ^ {"bee"}) if item < 5 else own for item, own in enumerate(TAGS[:150])]
    assert len(set(learner_on(150, labels=labels).suspects(7)) & set(range(5))) >= 4


def test_find_reads_again_what_was_answered_before_its_tag_existed():
    earlier = [[it for it in own if it != "dog"] for own in TAGS[:100]]
    learner = learner_on(150, ["ant"], ["goal=find", "goal.label=dog", "batch_size=3"])
    for item, label in enumerate(earlier):
        learner.teach(item, label)
    learner.add_class("dog")
    assert learner.standing().counts["Not read"] == 150
    while not learner.done:
        answer_all(learner, TAGS, 1)
    counts, hits = learner.standing().counts, sum("dog" in own for own in TAGS[:150])
    assert counts["Found"] >= 0.95 * hits and counts["Not read"] > 0


def test_finish_vouches_for_whole_sets_of_tags_until_a_tag_is_added():
    learner = learner_on(400, overrides=["goal=finish", "goal.max_error=0.1", "batch_size=5"])
    while not learner.done:
        answer_all(learner, TAGS, 1)
    assert len(learner.log.answered) < 200
    assert np.mean([ours != true for ours, true in zip(learner.completed_labels(), TAGS, strict=False)]) <= 0.1
    learner.add_class("eel")
    assert not learner.done and learner.ask() is not None


def test_mixed_rows_can_have_tags():
    rows, _ = orders(200)
    tags = [["big"] * (row["amount"] > 60) + ["far"] * (row["land"] == "DE") for row in rows]
    learner = aal.pool_learner(rows[:100], ["big", "far"], multi_label=True, labels=tags[:100])
    assert np.mean([ours == true for ours, true in zip(learner.predict(rows[100:]), tags[100:], strict=True)]) > 0.8


@pytest.fixture
def data(tmp_path):
    rows = ([text, "|".join(own) or "[]"] for text, own in zip(TEXTS[:300], TAGS, strict=False))
    path = write_csv(tmp_path / "in.csv", [["text", "tags"], *rows])
    return "dataset=file", f"dataset.path={path}", "dataset.multi_label=true", "cost=unit"


@pytest.mark.parametrize(
    "settings", [["strategy=recommended", "goal=model", "check_share=0.3"], ["strategy=uncertainty"]]
)
def test_a_simulation_reports_f1(tmp_path, data, settings):
    final = simulate(tmp_path, *data, *settings, "budget=40", "batch_size=5")["final"]
    assert min(final["micro_f1"] + final["macro_f1"]) > 0.75
    assert "estimate" not in final or final["estimate_low"] < final["micro_f1"]


@pytest.mark.parametrize(
    "setting, remedy", [("strategy=stream_random", "strategy=recommended"), ("oracle=noisy", "oracle=perfect")]
)
def test_a_senseless_pairing_names_a_good_one(tmp_path, data, setting, remedy):
    with pytest.raises(aal.AalError, match=remedy):
        simulate(tmp_path, *data, setting)
