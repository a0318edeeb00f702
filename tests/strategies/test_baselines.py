"""The pool baselines and the default's choice of item, each against its definition worked out the long way."""

from dataclasses import dataclass

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from scipy.stats import entropy
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

import aal
from aal.costs.fixed import UnitCost
from aal.features.numeric import Numeric
from aal.features.pool import Pool
from aal.features.views import First
from aal.items.kinds import item_set
from aal.models.neutrality import AlwaysAnswers
from aal.strategies.pool.annotator import AnnotatorModel
from aal.strategies.pool.posterior import covariance
from aal.strategies.pool.recommended import Recommended
from aal.strategies.pool.state import PoolState
from aal.strategies.pool.whole import Badge, Bald, CoreSet, TypiClust, Uncertainty
from tests.helpers import TOPICS, accuracy, answer_all, tagged, topical

RNG = np.random.default_rng(0)
ROWS, CHANCES = RNG.normal(size=(60, 4)) / 2, RNG.dirichlet([1] * 3, 60)


@dataclass
class Given:
    rows: np.ndarray
    chances: np.ndarray
    encoded, named = None, np.zeros(0, int)

    def embeddings(self, items):
        return torch.tensor(self.rows[items]).float()

    def probabilities(self, items):
        return torch.tensor(self.chances[items]).float()


def state_of(rows=ROWS, chances=CHANCES, labelled=(0, 1, 2)):
    pool, unasked = Pool(item_set(rows), Numeric()), np.setdiff1d(np.arange(len(rows)), labelled)
    targets = {item: item % chances.shape[1] for item in labelled}
    return PoolState(pool, None, chances.shape[1], targets, [], unasked, unasked[:0], Given(rows, chances))


def chosen(kind, state, count, seed=0, **options):
    return [query.item for query in kind(rng=np.random.default_rng(seed), **options).select(state, count)]


def gaussian_process(labelled, noise):
    process = GaussianProcessRegressor(RBF(1.5**-0.5), alpha=noise, optimizer=None)
    return process.fit(ROWS[labelled], np.zeros(len(labelled))).predict(ROWS, return_cov=True)[1]


def test_margin_is_the_lead_over_the_second_class():
    state = state_of(ROWS[:3], np.array([[0.4, 0.3, 0.3], [0.5, 0.49, 0.01], [0.9, 0.05, 0.05]]), ())
    assert chosen(Uncertainty, state, 3, measure="margin") == [1, 0, 2]
    assert chosen(Uncertainty, state, 3, measure="least_confident") == [0, 1, 2]


def test_coreset_is_greedy_k_centres():
    centres = [0, 1, 2]
    for _ in range(8):
        centres.append(int(cdist(ROWS, ROWS[centres]).min(axis=1).argmax()))
    assert chosen(CoreSet, state_of(), 8) == centres[3:]


def test_badge_draws_by_the_squared_distance_between_gradients():
    layers = torch.zeros(8, 4, 3, dtype=torch.double, requires_grad=True)  # A last layer for each item.
    logits = torch.tensor(CHANCES[:8]).log() + (torch.tensor(ROWS[:8, None]) @ layers)[:, 0]
    torch.nn.functional.cross_entropy(logits, logits.argmax(dim=1), reduction="sum").backward()
    gradients, state = layers.grad.flatten(1).numpy(), state_of(ROWS[:8], CHANCES[:8], ())
    first, second = np.array([chosen(Badge, state, 2, seed) for seed in range(1_000)]).T
    assert set(first) == {np.linalg.norm(gradients, axis=1).argmax()}
    gaps = ((gradients - gradients[first[0]]) ** 2).sum(axis=1)
    assert np.bincount(second, minlength=8) / 1_000 == pytest.approx(gaps / gaps.sum(), abs=0.04)


def test_bald_is_the_information_that_an_answer_gives_about_the_model(monkeypatch):
    drawn = RNG.dirichlet([0.5] * 3, (20, 60))
    monkeypatch.setattr(PoolState, "samples", lambda self, items, count, rng: torch.tensor(drawn[:, items]))
    information = entropy(drawn, drawn.mean(axis=0), axis=2).mean(axis=0)
    assert chosen(Bald, state_of(labelled=()), 5) == np.argsort(-information)[:5].tolist()


def test_samples_vary_most_far_from_any_label():
    rows = np.array([[0.0, 0.0], [0.01, 0.0], [2.0, 2.0]])
    state = state_of(rows, np.full((3, 2), 0.5), labelled=(0,))
    near, far = state.samples(np.array([1, 2]), 400, RNG)[..., 0].logit().std(dim=0)
    assert far / near == pytest.approx(11**0.5, rel=0.15) and chosen(Bald, state, 1) == [2]


def test_typiclust_takes_the_densest_item_of_the_largest_clusters_without_a_label():
    groups = np.repeat([0, 1, 2], [25, 20, 15])
    rows, wanted = ROWS / 20 + 3 * np.eye(4)[groups], []
    for members in (np.flatnonzero(groups == group) for group in (1, 2)):
        wanted.append(members[np.sort(cdist(rows[members], rows[members]))[:, 1:6].mean(axis=1).argmin()])
    assert chosen(TypiClust, state_of(rows, labelled=(0,)), 2, neighbours=5) == wanted


def test_the_covariance_is_scikit_learns():
    rows = torch.tensor(ROWS).float()
    assert covariance(rows, rows[:20], 30).numpy() == pytest.approx(gaussian_process(range(20), 0.1)[:30], abs=1e-4)


def test_recommended_takes_what_a_refit_shows_to_reduce_the_doubtful_items_variance_most(monkeypatch):
    monkeypatch.setattr("aal.strategies.pool.recommended.OWN", 1.0)
    labelled, doubt = [0, 1, 2], 1 - np.diff(np.sort(CHANCES))[:, -1]
    for _ in range(4):
        before = gaussian_process(labelled, 0.3).diagonal()
        gains = [doubt[3:] @ (before - gaussian_process([*labelled, it], 0.3).diagonal())[3:] for it in range(60)]
        labelled.append(int((doubt * gains * ~np.isin(range(60), labelled)).argmax()))
    options = {"view": First(), "annotator_model": AnnotatorModel(UnitCost(), AlwaysAnswers())}
    assert chosen(Recommended, state_of(), 4, start=0, explore=0, balance=0, **options) == labelled[3:]


@pytest.mark.parametrize("strategy", ["margin", "coreset", "badge", "bald", "typiclust"])
def test_each_baseline_runs_on_sparse_features_on_tags_and_to_the_end_of_a_pool(strategy):
    texts, labels = topical(30)
    for options, answers in [({}, labels), ({"multi_label": True}, tagged(30)[1])]:
        learner = aal.pool_learner(texts, TOPICS, [f"strategy={strategy}", "batch_size=7"], **options)
        answer_all(learner, answers, 30)
        assert learner.ask() is None and learner.labels == answers


def test_recommended_beats_random_questions_where_classes_are_unequal():
    shares = (0.85, 0.05, 0.05, 0.05)
    (texts, labels), (new, truth) = topical(500, shares=shares, named=False), topical(300, seed=1, named=False)

    def reached(strategy, seed):
        words = ["experiment=one_student", f"strategy={strategy}", "cost=unit", "batch_size=5"]
        answer_all(learner := aal.pool_learner(texts, TOPICS, words, seed=seed), labels, 50)
        return accuracy(learner, new, truth)

    assert np.mean([reached("recommended", seed) - reached("random", seed) for seed in range(3)]) > 0.05
