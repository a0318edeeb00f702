"""Class names and descriptions are evidence, for as long as the answers bear them out."""

import numpy as np
import pytest
import torch

import aal
from aal.models.weak_supervision import trust
from tests.helpers import TOPICS, accuracy, topical

TEXTS, LABELS = topical(600)
NEW, TRUTH = topical(400, seed=1)
OWN_PARTS = """
from sklearn.feature_extraction.text import HashingVectorizer
from aal.models import L2Logistic

class Features:
    reads = ("text",)
    def transform(self, items): return HashingVectorizer(n_features=4096).transform(items)
    fit = transform

class Model(L2Logistic):
    def fit(self, features, targets, classes): super().fit(features, targets, classes)
"""


def after(answers, names, overrides=(), wrong=0.0):
    """Return the accuracy when the topics go by these names."""
    called, rng = dict(zip(TOPICS, names, strict=True)), np.random.default_rng(0)
    learner = aal.pool_learner(TEXTS, names, ["batch_size=2", *overrides], seed=0)
    for _ in range(answers):
        query = learner.ask()
        topic = rng.choice([it for it in TOPICS if it != LABELS[query.item]]) if rng.random() < wrong else None
        learner.tell(query, called[topic or LABELS[query.item]])
    return accuracy(learner, NEW, [called[topic] for topic in TRUTH])


@pytest.mark.parametrize("overrides", [[], ["features=ngrams"], ["model=l2_logistic"], ["model=forest"]])
def test_names_predict_before_any_answer(overrides):
    assert after(0, TOPICS, overrides) > 0.6 > 0.35 > after(0, TOPICS, [*overrides, "names=false"])


def test_a_users_signed_features_and_a_model_without_weights_take_names_too(tmp_path):
    (tmp_path / "plain_parts.py").write_text(OWN_PARTS)
    for group in ("features", "model"):
        (tmp_path / group).mkdir()
        (tmp_path / group / "mine.yaml").write_text(f"_target_: plain_parts.{group.title()}")
    learner = aal.pool_learner(TEXTS, TOPICS, ["features=mine", "model=mine"], config_dir=tmp_path)
    assert accuracy(learner, NEW, TRUTH) > 0.4


def test_the_pool_teaches_what_the_names_alone_cannot():
    assert after(0, TOPICS) > after(0, TOPICS, ["polish=none"]) + 0.05


def test_descriptions_stand_in_for_names_that_say_nothing(tmp_path):
    learner = aal.pool_learner(TEXTS, descriptions={number: f"About the {it}" for number, it in enumerate(TOPICS)})
    assert accuracy(learner, NEW, [TOPICS.index(topic) for topic in TRUTH]) > 0.6
    learner.checkpoint(tmp_path / "c.aal")
    assert aal.resume(tmp_path / "c.aal").predict(NEW) == learner.predict(NEW)


@pytest.mark.parametrize(
    "descriptions, cause",
    [({"elk": "Antlers"}, "not one of the classes"), (["ant"], "must map"), ({"ant": 3}, "must map")],
)
def test_wrong_descriptions_are_refused(descriptions, cause):
    with pytest.raises(aal.AalError, match=cause):
        aal.pool_learner(TEXTS[:9], TOPICS, descriptions=descriptions)


def test_the_papers_strategies_take_nothing_from_names():
    assert np.ptp(aal.pool_learner(TEXTS, TOPICS, ["strategy=dynamic_unc"]).predict_proba(NEW)) == 0


@pytest.mark.parametrize(
    "names", [["bee", "cat", "dog", "ant"], ["bee", "ant", "cat", "dog"], ["wxb", "wxc", "p", "q"]]
)
def test_misleading_names_cost_little(names):
    assert after(40, names) > after(40, [0, 1, 2, 3]) - 0.03 > 0.7


def test_wrong_answers_do_not_wear_down_good_names():
    assert after(120, TOPICS, wrong=0.2) > after(0, TOPICS) - 0.01


def test_a_class_of_3_percent_is_neither_lost_nor_inflated():
    shares = (0.03, 0.32, 0.32, 0.33)
    (texts, labels), (new, truth) = topical(1_500, shares=shares), topical(2_000, seed=1, shares=shares)
    learner = aal.pool_learner(texts, TOPICS, ["batch_size=4"], seed=0)
    for _ in range(100):
        query = learner.ask()
        learner.tell(query, labels[query.item])
    said, real = np.array(learner.predict(new)) == "ant", np.array(truth) == "ant"
    assert 2 * (said & real).sum() / (said.sum() + real.sum()) > 0.6


def test_two_swapped_names_lose_only_their_own_trust():
    targets = torch.arange(8).repeat_interleave(5)
    found = trust(3.0 * torch.eye(8)[[1, 0, *range(2, 8)]][targets], torch.eye(8)[targets])
    assert found[:2].max() < 0.1 and found[2:].min() > 0.95
