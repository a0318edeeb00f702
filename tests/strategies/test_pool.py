import numpy as np
import pytest
import torch

import aal
from aal.costs.fixed import TableCost
from aal.features.ngrams import Ngrams
from aal.features.pool import Pool
from aal.features.views import First
from aal.items.kinds import item_set
from aal.models.neutrality import AlwaysAnswers
from aal.strategies.pool.annotator import AnnotatorModel
from aal.strategies.pool.anytime import Anytime
from aal.strategies.pool.state import PoolState
from tests.helpers import answer_all, demo


class Student:
    """Is 90%, 60% and 70% sure of documents with 1, 2 and 3 features."""

    def predict_proba(self, rows):
        sure = torch.tensor([0.0, 0.9, 0.6, 0.7])[(rows.sum(axis=1)).astype(int)]
        return torch.stack([sure, 1 - sure], dim=1)


class ByWords(AlwaysAnswers):
    def forward(self, features, sizes):
        return torch.where(sizes == 2, 0.3, 0.9)


@pytest.mark.parametrize("seconds, size", [({2: 1.0, 4: 2.0}, 4), ({2: 1.0, 4: 4.0}, 2)])
def test_equation_3_on_a_worked_example(seconds, size):
    # The doubts are .1, .4 and .3. Two words give .3 answers a second; four give .45, or .225 at the higher price.
    pool = Pool(item_set(["a a a a a", "b c b c b", "d e f d e"]), Ngrams(longest=1))
    state = PoolState(pool, Student(), 2, {}, [], np.arange(3), np.arange(0))
    strategy = Anytime(
        "uncertainty", AnnotatorModel(TableCost(seconds), ByWords()), First(), np.random.default_rng(0), sizes=[2, 4]
    )
    assert [(query.item, query.size) for query in strategy.select(state, 2)] == [(1, size), (2, size)]


@pytest.mark.parametrize(
    "strategy", ["static_const", "dynamic_unc", "uncertainty", "comb", "exploration", "recommended"]
)
@pytest.mark.parametrize("label", [None, "only"])
def test_a_tiny_pool_of_one_class_or_no_answers_runs_out(strategy, label):
    learner = aal.pool_learner(
        ["short", *demo()[0][:5], "", "short"], overrides=[f"strategy={strategy}", "batch_size=20"]
    )
    asked = []
    while (query := learner.ask()) and len(asked) < 50:
        asked.append(query.item)
        learner.tell(query, label)
    assert set(asked) == set(range(6)) and len(asked) <= (6 if label else 12)


def late_sizes(answer, seconds=lambda size: 5 + size / 8, overrides=(), questions=150, annotators=3):
    """Return the median size of the last 30 questions, over several annotators who behave alike."""
    texts, labels = demo(900)
    sizes = []
    for seed in range(annotators):
        learner, rng = (
            aal.pool_learner(texts, overrides=["batch_size=3", *overrides], seed=seed),
            np.random.default_rng(seed),
        )
        for _ in range(questions):
            query = learner.ask()
            learner.tell(query, answer(query, labels[query.item], rng), seconds(query.size))
        sizes += [query.size for query, _ in learner.state().history[-30:]]
    return np.median(sizes)


def test_recommended_keeps_to_snippets_while_they_pay():
    assert late_sizes(lambda query, truth, rng: truth) <= 25


def test_recommended_drifts_to_longer_text_when_snippets_get_no_answer():
    assert late_sizes(lambda query, truth, rng: truth if query.size > 60 else None) > 60


def test_recommended_drifts_to_longer_text_when_snippets_get_guesses():
    classes = sorted(set(demo()[1]))
    assert late_sizes(lambda query, truth, rng: truth if query.size > 60 else rng.choice(classes), annotators=6) > 60


def test_recommended_drifts_to_longer_text_when_length_costs_nothing():
    assert late_sizes(lambda query, truth, rng: truth, seconds=lambda size: 20) > 60


@pytest.mark.parametrize("strategy", ["recommended", "dynamic_const"])
def test_either_strategy_goes_by_the_cost_that_it_is_given(strategy):
    def answer(query, truth, rng):
        return truth if rng.random() < 0.5 + query.size / 250 else None

    def sizes(cost):
        overrides = [f"strategy={strategy}", "neutrality=size_curve", f"cost={cost}", "strategy.subsample=20"]
        return late_sizes(answer, lambda size: 60, overrides, questions=60)

    assert 1.5 * sizes("reading") < sizes("learned")


def test_recommended_goes_by_the_neutrality_model_that_it_is_given():
    def answer(query, truth, rng):
        return truth if query.size > 60 else None

    assert late_sizes(answer, overrides=["neutrality=none"], questions=75) <= 25


def test_recommended_finds_the_end_that_tells():
    rng = np.random.default_rng(0)
    labels = ["up", "down"] * 200
    filler = [" ".join(f"w{word}" for word in rng.integers(300, size=150)) for _ in labels]
    texts = [
        f"{start} {' '.join(f'{label}{n}' for n in rng.integers(30, size=25))}"
        for start, label in zip(filler, labels, strict=True)
    ]
    learner = aal.pool_learner(texts, overrides=["view=any"])
    answer_all(learner, labels, 40)
    assert {query.view for query, _ in learner.state().history[-20:]} <= {"last", "ends", "whole"}
    assert learner.state().history[0][0].view == "first"


def test_recommended_starts_by_covering_the_pool():
    rng = np.random.default_rng(0)
    topics = np.repeat(np.arange(6), [150, 30, 30, 30, 30, 30])
    texts = [" ".join(f"t{topic}w{word}" for word in rng.integers(25, size=20)) for topic in topics]
    learner = aal.pool_learner(texts)
    answer_all(learner, topics, 7)
    assert len(learner.classes) == 6


def test_a_batch_holds_no_near_duplicates():
    texts, labels = demo(60)
    copies = [f"{text} Ref {copy}" for copy in range(5) for text in texts]
    learner = aal.pool_learner(copies, labels=[*labels[:9], *[None] * 291])
    assert len({query.item % 60 for query in learner.ask_many(15)} - set(range(9))) == 15
