import pickle

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer, log_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer

import aal
from tests.helpers import TOPICS, accuracy, answer_all, tagged, topical

TEXTS, LABELS = topical(240)
NEW, TRUTH = topical(100, seed=1)
ROWS = np.random.default_rng(0).normal(size=(60, 3))
SIGNS = (ROWS[:, 0] > 0).astype(int)


class NearestMean(ClassifierMixin, BaseEstimator):
    def fit(self, rows, targets):
        self.classes_ = np.unique(targets)
        self.means_ = np.array([rows[targets == target].mean(axis=0) for target in self.classes_])
        return self

    def predict(self, rows):
        return self.classes_[((rows[:, None] - self.means_) ** 2).sum(axis=2).argmin(axis=1)]


def test_the_classifier_under_scikit_learns_tools():
    with pytest.raises(NotFittedError):
        aal.Classifier().predict(NEW)
    assert cross_val_score(aal.Classifier(), TEXTS, LABELS, cv=2, scoring="roc_auc_ovr").min() > 0.9
    pipeline = make_pipeline(FunctionTransformer(np.negative), aal.Classifier())
    grid = {"classifier__overrides": [[], ["strategy=uncertainty"]]}
    search = GridSearchCV(pipeline, grid, cv=2, scoring="f1", error_score="raise").fit(ROWS, SIGNS == 1)
    assert search.best_score_ > 0.85 and search.predict(ROWS).dtype == bool


def test_unlabelled_items_a_frame_of_one_column_and_pickling():
    frame = pd.DataFrame({"text": TEXTS, "label": [*LABELS[:40], *[None] * 200]}, index=range(500, 740))
    fitted = aal.Classifier().fit(frame[["text"]], frame[["label"]])
    assert fitted.classes_.tolist() == TOPICS and fitted.score([*NEW, "?"], [*TRUTH, None]) == accuracy(
        fitted, NEW, TRUTH
    )
    assert get_scorer("neg_log_loss")(fitted, NEW, TRUTH) == -log_loss(TRUTH, fitted.predict_proba(NEW)) > -1
    assert (pickle.loads(pickle.dumps(fitted)).predict(np.array(NEW)[:, None]) == fitted.predict(NEW)).all()


def test_tags_as_a_matrix():
    texts, tags = tagged(200)
    marks = MultiLabelBinarizer().fit_transform(tags)
    assert cross_val_score(aal.Classifier(), texts, marks, cv=2, scoring="f1_micro").min() > 0.8
    with pytest.raises(aal.AalError, match="MultiLabelBinarizer"):
        aal.Classifier().fit(texts, tags)


def test_a_loaded_model_is_a_frozen_classifier(tmp_path):
    names = np.array(["low", "high"])[SIGNS]
    aal.pool_learner(ROWS, ["low", "high"], labels=names).save(tmp_path / "m.aal")
    model = aal.load_model(tmp_path / "m.aal")
    expected, halves = roc_auc_score(names == "low", model.predict_proba(ROWS)[:, 0]), [(range(9), range(60))]
    assert cross_val_score(model, ROWS, names, cv=halves, scoring="roc_auc")[0] == expected > 0.9
    assert make_pipeline(FunctionTransformer(), model).fit(-ROWS, names).score(ROWS, names) == accuracy(
        model, ROWS, names
    )
    with pytest.warns(UserWarning, match="sorted order"):
        get_scorer("roc_auc")(model, ROWS, names)
    clone(model).save(tmp_path / "m.aal")
    assert aal.load_model(tmp_path / "m.aal").predict(ROWS) == model.predict(ROWS)


def test_an_estimator_of_ones_own_is_used_saved_and_resumed(tmp_path):
    learner = aal.pool_learner(ROWS, labels=[*SIGNS[:40], *[None] * 20], estimator=NearestMean())
    scores = (ROWS - ROWS.mean(axis=0)) / ROWS.std(axis=0)
    expected = NearestMean().fit(scores[:40], SIGNS[:40]).predict(scores).tolist()
    learner.save(tmp_path / "m.aal")
    learner.checkpoint(tmp_path / "c.aal")
    assert aal.load_model(tmp_path / "m.aal", [NearestMean]).predict(ROWS) == expected
    assert aal.resume(tmp_path / "c.aal", estimator=NearestMean()).predict(ROWS) == expected
    with pytest.raises(aal.AalError, match=r"trusted=\[NearestMean\]"):
        aal.load_model(tmp_path / "m.aal")
    with pytest.raises(aal.AalError, match="had a NearestMean"):
        aal.resume(tmp_path / "c.aal")
    with pytest.raises(aal.AalError, match="model=mlp would have no effect"):
        aal.pool_learner(ROWS, overrides=["model=mlp"], estimator=NearestMean())


def test_an_estimator_on_documents_and_in_a_stream(tmp_path):
    aal.Classifier(estimator=LogisticRegression()).fit(TEXTS, LABELS).save(tmp_path / "m.aal")
    assert accuracy(aal.load_model(tmp_path / "m.aal"), NEW, TRUTH) > 0.85
    stream = aal.stream_learner(estimator=NearestMean())
    for row, sign in zip(torch.tensor(ROWS), torch.tensor(SIGNS), strict=True):
        stream.tell(row, sign)
    assert isinstance(stream.model.fitted, NearestMean) and accuracy(stream, ROWS, SIGNS) > 0.8


def test_a_sparse_matrix_stays_sparse(tmp_path):
    words = TfidfVectorizer().fit(TEXTS)
    rows, new = (csr_matrix(words.transform(texts)) for texts in (TEXTS, NEW))
    rows.resize(240, 2_000_000), new.resize(100, 2_000_000)
    learner = aal.pool_learner(rows, TOPICS, labels=[*LABELS[:200], *[None] * 40])
    answer_all(learner, LABELS, 1)
    learner.checkpoint(tmp_path / "c.aal")
    assert aal.resume(tmp_path / "c.aal").labels == learner.labels
    theirs = LogisticRegression().fit(words.transform(TEXTS[:200]), LABELS[:200]).score(words.transform(NEW), TRUTH)
    assert accuracy(learner, new, TRUTH) > theirs - 0.1


@pytest.mark.parametrize("form", [lambda rows: rows.bfloat16().requires_grad_(), torch.Tensor.to_sparse])
def test_tensors(form):
    fitted = aal.Classifier().fit(rows := form(torch.tensor(ROWS)), torch.tensor(SIGNS))
    assert fitted.score(rows, SIGNS) > 0.9 and (fitted.predict(rows) == fitted.predict(ROWS)).all()


def test_summaries_for_a_notebook():
    learner = aal.pool_learner(TEXTS, TOPICS, labels=["bee", *[None] * 239])
    learner.tell(learner.ask(), None, 4)
    for part in ("240 documents", "'ant' 0, 'bee' 1", "1 in 4 s", "can't tell: 1", "strategy=recommended"):
        assert part in repr(learner)
    assert "after 0 items" in repr(aal.stream_learner()) and "documents, with the classes 'ant'" in repr(
        learner.predictor()
    )
