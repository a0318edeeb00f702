"""The stack and its parts, against scikit-learn and against plain refits."""

import numpy as np
import pytest
import torch
from scipy import sparse
from scipy.special import expit, softmax
from sklearn import naive_bayes
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

import aal
from aal.models import L2Logistic, StackingClassifier, tensors
from aal.models.combiner import LogisticCombiner
from aal.models.kernel import KernelRidge
from aal.models.linear import LinearDiscriminant, MultinomialNB
from aal.models.training_set import Rows, Sigmoid, Softmax
from tests.helpers import TOPICS, accuracy, topical

ROWS, TARGETS = load_digits(return_X_y=True)
ROWS = ((ROWS - ROWS.mean(axis=0)) / 16).astype(np.float32)
TEXTS, LABELS = topical(400)
CPU = torch.device("cpu")


def combined(logits, targets, link, expected=1.0, **options):
    combiner, wanted = LogisticCombiner(**options), torch.tensor(targets).float()
    labels = Rows({}, wanted, torch.ones(len(wanted), 1))
    combiner.fit(torch.tensor(logits).float(), labels, torch.full([len(logits)], expected), link)
    return combiner


def test_the_combiner_finds_the_weights_and_biases_that_made_noisy_answers():
    rng, bias = np.random.default_rng(0), np.array([1, 0, 0, 0, -1])
    logits = rng.normal(size=(3, 6_000, 5))
    targets = np.array([rng.choice(5, p=row) for row in softmax(2 * logits[0] + 0.5 * logits[1] + bias, axis=1)])
    targets = np.where(rng.random(6_000) < 0.2, rng.integers(5, size=6_000), targets)
    combiner = combined(logits, np.eye(5)[targets], Softmax(), spread=3)
    assert combiner.weight[:, 0] == pytest.approx([2, 0.5, 0], abs=0.15)
    assert combiner.bias - combiner.bias.mean() == pytest.approx(bias, abs=0.15)


def test_for_tags_it_is_scikit_learns_logistic_regression_but_for_negative_weights():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(3, 4_000, 2))
    has_it = rng.random((4_000, 2)) < expit(1.5 * logits[0] + 0.5 * logits[1] - logits[2] + [-2, 0])
    columns = np.column_stack([*logits[:2].reshape(2, -1), np.tile(np.eye(2), (4_000, 1))])
    theirs = LogisticRegression(C=1e4, fit_intercept=False).fit(columns, has_it.ravel()).coef_[0]
    combiner = combined(logits, has_it, Sigmoid(), expected=3.0, spread=3, tag_spread=0)
    assert [*combiner.weight[:, 0], *combiner.bias] == pytest.approx([*theirs[:2], 0, *theirs[2:]], abs=0.03)


def counts(rows=60):
    rng = np.random.default_rng(0)
    return sparse.csr_array(rng.poisson(0.5, (rows, 30)).astype(np.float32)), np.arange(rows) % 3


def learned(model, rows, targets, weights, left_out=()):
    given = torch.eye(3)[targets], torch.tensor(weights).float()[:, None], Softmax(), torch.tensor(left_out).long()
    return model.learn(tensors.as_tensor(rows, CPU), *given)


def test_naive_bayes_is_scikit_learns_where_the_classes_have_as_many_words():
    rows, targets = counts()
    weights = 100 / np.bincount(targets, rows.sum(axis=1))[targets]
    learned(ours := MultinomialNB(0.1), rows, targets, weights)
    theirs = naive_bayes.MultinomialNB(alpha=0.1, fit_prior=False).fit(rows, targets, weights).predict_proba(rows)
    assert ours.logits(tensors.as_tensor(rows, CPU)).softmax(dim=1).numpy() == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize(
    "model, within", [(MultinomialNB(), 0.05), (LinearDiscriminant(), 1e-4), (LinearDiscriminant(None), 1e-4)]
)
def test_leaving_a_row_out_equals_a_fit_in_which_it_weighs_nothing(model, within):
    (rows, targets), weights = counts(), np.linspace(0.5, 2, 60)
    rows = rows if isinstance(model, MultinomialNB) else rows.toarray() - 0.5
    for row, logits in zip([0, 31], learned(model, rows, targets, weights, [0, 31]), strict=True):
        learned(model, rows, targets, weights * (np.arange(60) != row))
        refitted = model.logits(tensors.as_tensor(rows[[row]], CPU))[0]
        assert logits - logits.mean() == pytest.approx(refitted - refitted.mean(), abs=within)


def test_the_operations_on_sparse_rows_are_scipys():
    (rows, targets), some = counts(), torch.tensor([5, 0, 5, 59])
    own, wanted = tensors.as_tensor(rows, CPU), torch.arange(30) % 4 > 0
    for ours, theirs in [
        (tensors.take(own, some), rows[some.numpy()]),
        (tensors.joined([own, tensors.take(own, some[:0]), own]), sparse.vstack([rows, rows])),
        (tensors.transposed(own), rows.T),
        (tensors.some_columns(own, wanted), rows[:, wanted.numpy()]),
        (tensors.products(own, own), rows @ rows.T),
        (
            tensors.class_sums(own, torch.tensor(targets), torch.ones(60), 3),
            rows.T @ sparse.csr_array(np.eye(3)[targets]),
        ),
    ]:
        assert np.array_equal(ours.to_dense(), theirs.toarray())
    assert tensors.signatures(own).equal(tensors.signatures(own.to_dense()))
    assert len(tensors.signatures(own).unique()) == 60


@pytest.mark.parametrize("base", [None, {"linear": L2Logistic(), "kernel": KernelRidge(), "left out": None}])
def test_a_useless_view_loses_its_weight_and_the_state_dict_is_the_whole_model(base):
    views = {"pixels": ROWS, "noise": np.random.default_rng(0).normal(size=ROWS.shape)}
    (model := StackingClassifier(base)).fit({name: rows[:300] for name, rows in views.items()}, TARGETS[:300], 10)
    weights = model.diagnostics()
    assert weights["weight/kernel/noise"] < weights["weight/kernel/pixels"] / 3
    (loaded := StackingClassifier()).load_state_dict(model.state_dict())
    assert loaded(views).equal(model(views)) and (loaded(views).argmax(dim=1).numpy() == TARGETS).mean() > 0.85


def test_tags_are_a_matrix_of_targets():
    has_it = np.column_stack([TARGETS % 2, TARGETS > 4])
    (model := StackingClassifier()).fit(ROWS[:600], torch.tensor(has_it[:600]), 2)
    assert ((model(ROWS[600:]) > model.thresholds.cuts).numpy() == has_it[600:]).mean() > 0.85


@pytest.mark.parametrize(
    "setting",
    [
        "model.base.names=null",
        "~model.base.kernel",
        "polish.base.naive_bayes=null",
        "polish.views.discriminant.words=null",
        "polish.zero_shot_rounds=0",
        "polish.pseudo_labels.rare_boost=0",
        "model.base.kernel.landmarks=20",
        "model.combiner.noise=0",
        "model.C=1",
        "model.balanced=true",
        "+model.base.linear={_target_: aal.models.L2Logistic}",
    ],
)
def test_each_part_can_be_changed_by_a_setting(setting):
    known = [*LABELS[:50], *[None] * 350]
    usual, changed = (aal.pool_learner(TEXTS, TOPICS, words, labels=known) for words in ([], [setting]))
    assert accuracy(changed, TEXTS, LABELS) > 0.7
    assert not np.allclose(usual.predict_proba(TEXTS), changed.predict_proba(TEXTS), atol=1e-4)


@pytest.mark.parametrize(
    "settings, cause",
    [
        ("model.base.kernel.landmarks=0", "landmarks"),
        ("model.base.kernel=3", "must be a classifier"),
        ("model.views.kernel.words=-1", "views.kernel.words"),
        ("+model.views.kernel.wrods=1", "wrods"),
        ("model.base.kernel=null names=false", "No base model"),
    ],
)
def test_a_wrong_setting_is_named(settings, cause):
    with pytest.raises(aal.AalError, match=cause):
        aal.pool_learner(TEXTS[:20], TOPICS, settings.split()).ask()
