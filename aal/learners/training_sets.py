"""From a pool and its labels to the tensors that a stacked model is fitted on."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np
import torch
from torch import Tensor

from aal.annotations.labels import TrainingLabels
from aal.annotations.tag_labels import ABSENT, PRESENT, UNSEEN, cells_of
from aal.errors import AalError
from aal.features.pool import Pool
from aal.learners.names import placed
from aal.models import tensors
from aal.models.stacking import StackingClassifier
from aal.models.tensors import as_tensor
from aal.models.training_set import Rows, TrainingSet, Views, link_for, one_hot
from aal.records import ENCODER, SHOWN, SUGGESTIONS, TERMS, UNLABELLED, WORDS, Array

MOST_SUGGESTIONS = 2_500


def training_set(pool: Pool, labels: TrainingLabels, model: StackingClassifier) -> TrainingSet:
    device, classes, wanted = model.device, len(labels.classes), views_for(pool, labels, model)
    items, (targets, weights) = np.fromiter(labels.targets, np.int64), targets_of(labels, model)
    sample, taught = sample_of(pool, labels)[: model.sample], suggested_items(pool, labels)
    sample = np.concatenate([taught, sample[~np.isin(sample, taught)]])
    views = views_of(pool, labels, sample, wanted, device)
    suggested = views.get(SUGGESTIONS, targets.new_zeros(len(sample), classes)).sign()
    say = model.row_weights.suggestion * (torch.arange(len(sample), device=device) < len(taught))[:, None]
    labelled = views_of(pool, labels, items, wanted, device)
    if TERMS in wanted:
        labelled[SHOWN] = _shown(pool, labels, labelled[TERMS])
    return TrainingSet(
        link_for(labels.tag_sets is not None),
        labels=Rows(labelled, targets, weights),
        names=_names(pool, labels.texts or ("",) * classes, wanted, device),
        pool=Rows(views, suggested, say),
        is_unlabelled=torch.as_tensor(~np.isin(sample, items), device=device),
        held_out=model.held_out_labels,
    )


def targets_of(labels: TrainingLabels, model: StackingClassifier) -> tuple[Tensor, Tensor]:
    """Return the labelled rows' targets and weights."""
    given, device = np.fromiter(labels.targets.values(), np.int64), model.device
    if labels.tag_sets is None:
        return one_hot(as_tensor(given, device), len(labels.classes)), torch.ones(len(given), 1, device=device)
    cells = as_tensor(cells_of(labels.tag_sets, labels.classes)[given], device)
    return (cells == PRESENT).float(), (cells >= ABSENT) + model.row_weights.unseen * (cells == UNSEEN)


def views_for(pool: Pool, labels: TrainingLabels, model: StackingClassifier) -> list[str]:
    """Return the feature views that are to be had. The terms are slow to gather, so only if they are read."""
    for view in {view for views in model.views.values() for view in views} - {WORDS, TERMS, ENCODER}:
        raise AalError(f"There is no feature view {view!r}. Choose from: {WORDS}, {TERMS}, {ENCODER}.")
    has_terms = pool.terms is not None and any(TERMS in model.views.get(name, ()) for name in model.base)
    return [WORDS, *[TERMS] * has_terms, *[ENCODER] * bool(labels.encoded), *[SUGGESTIONS] * bool(labels.suggested)]


def views_of(pool: Pool, labels: TrainingLabels, items: Array, wanted: Collection[str], device: torch.device) -> Views:
    views = {name: as_tensor(rows, device) for name, rows in pool.views(items, {*wanted} - {SUGGESTIONS}).items()}
    if SUGGESTIONS in wanted and labels.suggested:
        targets, strengths = (
            as_tensor(it[items], device) for it in (labels.suggested.targets, labels.suggested.strengths)
        )
        views[SUGGESTIONS] = one_hot(targets, len(labels.classes)) * strengths[:, None]
    return views


def sample_of(pool: Pool, labels: TrainingLabels) -> Array:
    """Return random items that have every feature view."""
    return (
        pool.encoding.order[: labels.encoded] if labels.encoded and pool.encoding else pool.sample(len(labels.targets))
    )


def suggested_items(pool: Pool, labels: TrainingLabels) -> Array:
    """Return the unlabelled items whose suggestions are learned from."""
    if labels.suggested is None:
        return np.zeros(0, np.int64)
    order = pool.encoding.order if pool.encoding else pool.sample(len(labels.targets))
    items = order[labels.suggested.targets[order] != UNLABELLED][:MOST_SUGGESTIONS]
    return items[~np.isin(items, list(labels.targets))]


def _shown(pool: Pool, labels: TrainingLabels, whole: Tensor) -> Tensor:
    cut = {place: labels.snippets[item] for place, item in enumerate(labels.targets) if item in labels.snippets}
    if not cut:
        return whole
    places = torch.arange(whole.shape[0])
    places[list(cut)] = len(places) + torch.arange(len(cut))
    return tensors.take(tensors.joined([whole, as_tensor(pool.terms_of([*cut.values()]), whole.device)]), places)


def _names(pool: Pool, texts: Sequence[str], wanted: Collection[str], device: torch.device) -> Rows:
    targets = torch.eye(len(texts), device=device)
    if not any(texts):
        return Rows({}, targets, 0 * targets[:, :1])
    found = {name: placed(rows) for name, rows in pool.read_texts((*texts, ""), ENCODER in wanted).items()}
    is_known = np.any([known for name, (_, known) in found.items() if name in wanted], axis=0)
    views = {name: as_tensor(rows, device) for name, (rows, _) in found.items()}
    return Rows(views, targets, as_tensor(is_known[:, None], device))
