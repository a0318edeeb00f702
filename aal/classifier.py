"""aal's student as a scikit-learn estimator."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import closing
from os import PathLike
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from aal.api import pool_learner
from aal.errors import AalError
from aal.io.leaks import without_label_columns
from aal.items.values import as_label, as_labels, unwrapped, without_marks
from aal.learners.predictor import as_array, in_order
from aal.records import Array, Label

FOR_TAGS = "For several tags an item, pass the matrix that scikit-learn's MultiLabelBinarizer makes."


class Classifier(ClassifierMixin, BaseEstimator):
    """Learns from labelled items, from the unlabelled ones beside them, and from the names of the classes.

    Args:
        overrides: Settings, such as ["features=lsa"], which needs no download.
        seed: For whatever is random in the model.
        descriptions: A sentence on any of the classes, by name.
        estimator: A scikit-learn classifier to fit on the items' features, in place of aal's own model.
        config_dir: A folder with options of your own.

    Attributes:
        classes_: The classes, sorted.
        predictor_: The fitted `aal.Predictor`.

    >>> texts = ["great film", "awful film", "a great cast", "an awful plot"]
    >>> Classifier(["features=lsa"]).fit(texts, ["pos", "neg", None, None]).predict(["just great"]).tolist()
    ['pos']
    """

    def __init__(
        self,
        overrides: Sequence[str] = (),
        seed: int | None = None,
        *,
        descriptions: Mapping[Label, str] | None = None,
        estimator: Any = None,
        config_dir: str | None = None,
    ) -> None:
        self.overrides, self.seed, self.descriptions = overrides, seed, descriptions
        self.estimator, self.config_dir = estimator, config_dir

    def fit(self, items: Any, labels: Any) -> Self:
        """`items` are any that `aal.pool_learner` takes. A label may be None, or -1 as in scikit-learn.

        For several tags an item, `labels` is a matrix of 0 and 1 with a column for each tag, and so is a prediction.
        """
        if labels is None:
            raise AalError("fit needs labels: one for each item, with None where there is none.")
        source, labels = getattr(labels, "name", None), unwrapped(labels)
        if sparse.issparse(labels):
            labels = labels.toarray()
        given: list[Any]
        if multi_label := len(shape := np.shape(np.asarray(labels, object))) == 2 and shape[1] > 1:
            classes, given = list(range(shape[1])), _tags_in(np.asarray(labels))
        else:
            given = list(map(_one_label, np.asarray(as_labels(labels), object).ravel()))
            given = without_marks(given, list(self.descriptions or ()))
            items = without_label_columns(items, given, (), source)
            classes = in_order({*given, *(self.descriptions or ())} - {None})  # type: ignore[assignment]
        if not classes:
            raise AalError("Every label is None. Give at least one, or describe the classes.")
        options: dict[str, Any] = {
            "descriptions": self.descriptions,
            "estimator": self.estimator,
            "config_dir": self.config_dir,
        }
        made = pool_learner(items, classes, self.overrides, self.seed, multi_label=multi_label, labels=given, **options)
        with closing(made) as learner:
            self.predictor_ = learner.predictor()
        self.classes_ = as_array(classes)
        if self.predictor_.width is not None:
            self.n_features_in_ = self.predictor_.width
        return self

    def predict(self, items: Any) -> Array:
        probabilities = self.predict_proba(items)
        if self.predictor_.thresholds is not None:
            return self.predictor_.decisions(probabilities).astype(int)
        return as_array(self.predictor_.labels_from(probabilities))

    def predict_proba(self, items: Any) -> Array:
        check_is_fitted(self)
        probabilities = self.predictor_.predict_proba(items)
        if self.predictor_.thresholds is not None:
            return probabilities
        return probabilities / probabilities.sum(axis=1, keepdims=True)  # scikit-learn checks this to 8 digits.

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on those of the items that have a label."""
        check_is_fitted(self)
        if sample_weight is not None or self.predictor_.thresholds is not None:
            return super().score(X, y, sample_weight)
        return self.predictor_.score(X, y)

    def save(self, path: str | PathLike[str], light: bool = False) -> None:
        """Save the model, for `aal.load_model` and `python -m aal predict`."""
        check_is_fitted(self)
        self.predictor_.save(path, light)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.string = tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_label = True
        return tags


def _one_label(label: Any) -> Label | None:
    if isinstance(label, list | tuple | set):
        raise AalError(FOR_TAGS)
    return as_label(label)


def _tags_in(matrix: Array) -> list[list[int]]:
    if not np.isin(matrix, (0, 1)).all():
        raise AalError(FOR_TAGS)
    return [np.flatnonzero(row).tolist() for row in matrix]
